"""A cohort's fields in aggregate, and Table 1."""

from dataclasses import replace

import numpy as np

from eroc.arrays import Array
from eroc.metrics.censoring import censoring_weights
from eroc.metrics.scores import weighted_mean
from eroc.reading.cohort import Cohort
from eroc.reading.outcomes import COMPETING
from eroc.results.cohort import Description, Fields, Flow, TableOne
from eroc.results.disclosure import FEWEST_SHOWN, is_small
from eroc.study.definition import Predictor, Study


def cohort_flow(cohort: Cohort) -> Flow:
    return Flow(
        rows=len(cohort) + sum(cohort.exclusions.values()),
        exclusions=list(cohort.exclusions.items()),
        patients=len(cohort),
        events=cohort.events,
        non_events=cohort.non_events,
        lost=int(cohort.outcomes.lost.sum()),
        rate=float(weighted_mean(cohort.outcomes.event, censoring_weights(cohort.outcomes))),
        competing=int((cohort.outcomes.status == COMPETING).sum()),
        timed=cohort.outcomes.days is not None,
    )


def _describe(predictor: Predictor, column: Array) -> Description:
    known = column[~np.isnan(column)]
    description = Description(len(known), len(column) - len(known))
    if predictor.levels:
        return replace(description, counts=np.bincount(known.astype(int), minlength=len(predictor.levels)).tolist())
    if len(known) < FEWEST_SHOWN:  # their quartiles would be their values
        return description
    return replace(description, quartiles=np.quantile(known, [0.25, 0.5, 0.75]).tolist())


def describe_fields(study: Study, values: Array) -> Fields:
    return {p.name: _describe(p, column) for p, column in zip(study.predictors, values.T, strict=True)}


def nearly_the_same(cohort: Cohort, patients: int, fields: Fields) -> bool:
    """Whether it agrees with a described cohort far more closely than other patients would: as after editing a few."""
    changed = abs(patients - len(cohort))
    own = describe_fields(cohort.study, cohort.values)
    differences = [
        np.array(each.counts, float) - np.array(own[name].counts, float) for name, each in fields.items() if each.counts
    ]
    gaps = [np.nansum(np.abs(each)) for each in differences if np.isfinite(each).sum() >= 2]  # NaN is withheld
    return len(gaps) >= 3 and changed <= 0.03 * patients and bool(np.mean(gaps) <= changed + 2)


def difference_p_value(predictor: Predictor, first: Array, second: Array) -> float:
    """Chi-square for levels and Mann-Whitney for numbers, with R's continuity corrections."""
    from scipy import stats  # 40 MB that the web server, which also uses this module, does not need

    first = first[~np.isnan(first)]
    second = second[~np.isnan(second)]
    if not (len(first) and len(second)) or np.ptp(np.r_[first, second]) == 0:
        return np.nan
    if not predictor.levels:
        return float(stats.mannwhitneyu(first, second, method="asymptotic").pvalue)
    counts = np.array([_describe(predictor, group).counts for group in (first, second)])
    return float(stats.chi2_contingency(counts[:, counts.any(axis=0)]).pvalue)


def table_one(cohort: Cohort) -> TableOne:
    """If few were lost, they are counted with those without the outcome, or subtraction would describe them."""
    study = cohort.study
    lost = cohort.outcomes.lost
    event = cohort.outcomes.event == 1
    without = ~event if is_small(lost.sum()) else ~event & ~lost
    columns = zip(study.predictors, cohort.values[event].T, cohort.values[without].T, strict=True)
    return TableOne(
        with_event=describe_fields(study, cohort.values[event]),
        without_event=describe_fields(study, cohort.values[without]),
        p_values={predictor.name: difference_p_value(predictor, *groups) for predictor, *groups in columns},
    )
