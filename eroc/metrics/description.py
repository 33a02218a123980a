"""A cohort's fields in aggregate, and Table 1."""

from typing import Any

import numpy as np

from eroc.arrays import Array
from eroc.metrics.censoring import censoring_weights
from eroc.metrics.scores import weighted_mean
from eroc.reading.cohort import Cohort
from eroc.reading.outcomes import COMPETING
from eroc.study.definition import Predictor, Study

FEWEST_DESCRIBED = 5  # the quartiles of fewer patients would be their values


def cohort_flow(cohort: Cohort) -> dict[str, Any]:
    return {
        "rows": len(cohort) + sum(cohort.exclusions.values()),
        "exclusions": [[reason, count] for reason, count in cohort.exclusions.items()],
        "patients": len(cohort),
        "events": cohort.events,
        "non_events": cohort.non_events,
        "lost": int(cohort.outcomes.lost.sum()),
        "rate": weighted_mean(cohort.outcomes.event, censoring_weights(cohort.outcomes)),
        "competing": int((cohort.outcomes.status == COMPETING).sum()),
        "timed": cohort.outcomes.days is not None,
    }


def _describe(predictor: Predictor, column: Array) -> dict[str, Any]:
    known = column[~np.isnan(column)]
    description: dict[str, Any] = {"known": len(known), "missing": len(column) - len(known)}
    if predictor.levels:
        description["counts"] = np.bincount(known.astype(int), minlength=len(predictor.levels))
    elif len(known) >= FEWEST_DESCRIBED:
        description["quartiles"] = np.quantile(known, [0.25, 0.5, 0.75])
    return description


def describe_fields(study: Study, values: Array) -> dict[str, dict[str, Any]]:
    return {p.name: _describe(p, column) for p, column in zip(study.predictors, values.T, strict=True)}


def nearly_the_same(first: dict[str, dict[str, Any]], second: dict[str, dict[str, Any]]) -> bool:
    """Whether two cohorts' fields agree far more closely than separate patients' would: as after editing a few rows."""
    sizes = [next(each["known"] + each["missing"] for each in fields.values()) for fields in (first, second)]
    changed = abs(sizes[0] - sizes[1])
    gaps = [
        np.abs(np.subtract(each["counts"], second[name]["counts"])).sum()
        for name, each in first.items()
        if "counts" in each
    ]
    return len(gaps) >= 3 and changed <= 0.03 * sizes[0] and bool(np.mean(gaps) <= changed + 2)


def difference_p_value(predictor: Predictor, first: Array, second: Array) -> float:
    """Chi-square for levels and Mann-Whitney for numbers, with R's continuity corrections."""
    from scipy import stats  # 40 MB that the web server, which also uses this module, does not need

    first, second = first[~np.isnan(first)], second[~np.isnan(second)]
    if not (len(first) and len(second)) or np.ptp(np.r_[first, second]) == 0:
        return np.nan
    if not predictor.levels:
        return float(stats.mannwhitneyu(first, second, method="asymptotic").pvalue)
    counts = np.array([_describe(predictor, group)["counts"] for group in (first, second)])
    return float(stats.chi2_contingency(counts[:, counts.any(axis=0)]).pvalue)


def table_one(study: Study, with_event: Array, without_event: Array) -> dict[str, Any]:
    columns = zip(study.predictors, with_event.T, without_event.T, strict=True)
    return {
        "with": describe_fields(study, with_event),
        "without": describe_fields(study, without_event),
        "p_values": {predictor.name: difference_p_value(predictor, *groups) for predictor, *groups in columns},
    }
