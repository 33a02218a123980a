"""The figures of a training report. All are aggregates: none describes a single patient."""

from typing import Any

import numpy as np

from eroc.arrays import Array, logit
from eroc.fitting.names import COMPARED, ENSEMBLE, LOGISTIC, UNSCALED
from eroc.fitting.resampling import MEASURES, Resample, measure
from eroc.metrics.calibration import calibration_curve, hosmer_lemeshow
from eroc.metrics.censoring import censoring_weights
from eroc.metrics.description import table_one
from eroc.metrics.estimate import Estimate
from eroc.metrics.performance import auc_estimate, performance, point_632, roc_band
from eroc.metrics.scores import weighted_mean
from eroc.metrics.sufficiency import measurable
from eroc.reading.cohort import Cohort


def by_outcome(cohort: Cohort) -> dict[str, Any]:
    event = cohort.outcomes.event == 1
    return table_one(cohort.study, cohort.values[event], cohort.values[~event & ~cohort.outcomes.lost])


def cross_validated(cohort: Cohort, risk: Array, seed: int) -> dict[str, Any]:
    event, weight = cohort.outcomes.event, censoring_weights(cohort.outcomes)
    return {
        "measures": performance(cohort.outcomes, risk, seed),
        "roc": roc_band(cohort.outcomes, risk, seed),
        "calibration": calibration_curve(event, risk, weight),
        "hosmer_lemeshow": hosmer_lemeshow(event, risk, weight),
    }


def gain_over_logistic(cohort: Cohort, risks: Array, seed: int) -> Estimate:
    return auc_estimate(cohort.outcomes, risks[COMPARED.index(ENSEMBLE)], seed, risks[COMPARED.index(LOGISTIC)])


def bootstrap_estimates(cohort: Cohort, apparent_risks: Array, resamples: list[Resample]) -> dict[str, Any]:
    event, weight = cohort.outcomes.event, censoring_weights(cohort.outcomes)
    rate = weighted_mean(event, weight)
    apparent, out_of_bag = measure(event, apparent_risks, weight), np.nanmean([r.out_of_bag for r in resamples], axis=0)
    estimates: dict[str, Any] = {}
    for name, risk, own, unseen in zip(COMPARED, apparent_risks, apparent, out_of_bag, strict=True):
        # What each measure would be if these risks were dealt to patients at random.
        brier = weighted_mean(rate * (1 - risk) ** 2 + (1 - rate) * risk**2, weight)
        log_loss = -weighted_mean(rate * logit(risk) + np.log1p(-risk), weight)
        estimates[name] = {}
        for key, sign, values in zip(MEASURES, (-1, 1, 1), np.c_[own, unseen, [0.5, brier, log_loss]], strict=True):
            plain, plus = (sign * each for each in point_632(*(sign * value for value in values)))
            estimates[name][key] = {"apparent": values[0], "out_of_bag": values[1], "632": plain, "632_plus": plus}
    return estimates


def by_centre(cohort: Cohort, names: list[str], group: Array, risks: Array, seed: int) -> dict[str, Any]:
    centres: list[dict[str, Any]] = []
    for number, name in enumerate(names):
        held = cohort.take(group == number)
        testable = measurable(held.outcomes)
        own = {model: risk[group == number] for model, risk in zip(COMPARED, risks, strict=True) if model != UNSCALED}
        centres.append(
            {
                "name": name,
                "patients": len(held),
                "events": held.events,
                "auc": {model: auc_estimate(held.outcomes, risk, seed) for model, risk in own.items() if testable},
                "measures": performance(held.outcomes, own[ENSEMBLE], seed) if testable else {},
            }
        )
    tested = [centre for centre in centres if centre["auc"]]
    models = tested[0]["auc"] if tested else []
    sizes = np.array([centre["patients"] for centre in tested])
    return {"centres": centres, "mean": {model: _mean([c["auc"][model] for c in tested], sizes) for model in models}}


def _mean(estimates: list[Estimate], sizes: Array) -> Estimate:
    """Weighted by patients. The interval is for these centres, not for a new one."""
    values, shares = np.array(estimates), sizes / sizes.sum()
    below, above = (np.sqrt(shares**2 @ (values[:, side] - values[:, 0]) ** 2) for side in (1, 2))
    mean = shares @ values[:, 0]
    return Estimate(mean, mean - below, mean + above)
