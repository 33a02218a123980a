"""How the trained models did in patients that they had not seen: by fold, by bootstrap and by centre."""

import numpy as np

from eroc.arrays import Array, logit
from eroc.fitting.resampling import Resample, measure
from eroc.metrics.calibration import calibration_curve, hosmer_lemeshow
from eroc.metrics.censoring import censoring_weights
from eroc.metrics.performance import auc_estimate, performance, point_632, roc_band
from eroc.metrics.scores import weighted_mean
from eroc.metrics.sufficiency import measurable
from eroc.reading.cohort import Cohort
from eroc.results.estimate import Estimate
from eroc.results.names import COMPARED, ENSEMBLE, LOGISTIC, UNSCALED
from eroc.results.summary import Bootstrapped, ByCentre, Centre, HeldOut, Optimism


def cross_validated(cohort: Cohort, risk: Array, seed: int) -> HeldOut:
    event = cohort.outcomes.event
    weight = censoring_weights(cohort.outcomes)
    return HeldOut(
        measures=performance(cohort.outcomes, risk, seed),
        roc=roc_band(cohort.outcomes, risk, seed),
        calibration=calibration_curve(event, risk, weight),
        hosmer_lemeshow=hosmer_lemeshow(event, risk, weight),
    )


def gain_over_logistic(cohort: Cohort, risks: Array, seed: int) -> Estimate:
    return auc_estimate(cohort.outcomes, risks[COMPARED.index(ENSEMBLE)], seed, risks[COMPARED.index(LOGISTIC)])


def bootstrap_estimates(cohort: Cohort, apparent_risks: Array, resamples: list[Resample]) -> dict[str, Bootstrapped]:
    event = cohort.outcomes.event
    weight = censoring_weights(cohort.outcomes)
    rate = weighted_mean(event, weight)
    apparent = measure(event, apparent_risks, weight)
    out_of_bag = np.nanmean([each.out_of_bag for each in resamples], axis=0)
    estimates = {}
    for name, risk, own, unseen in zip(COMPARED, apparent_risks, apparent, out_of_bag, strict=True):
        # What each measure would be if these risks were dealt to patients at random.
        brier = float(weighted_mean(rate * (1 - risk) ** 2 + (1 - rate) * risk**2, weight))
        log_loss = -float(weighted_mean(rate * logit(risk) + np.log1p(-risk), weight))
        estimates[name] = Bootstrapped(
            auc=_optimism(own[0], unseen[0], 0.5, sign=-1),
            brier=_optimism(own[1], unseen[1], brier),
            log_loss=_optimism(own[2], unseen[2], log_loss),
        )
    return estimates


def _optimism(apparent: float, out_of_bag: float, no_information: float, sign: int = 1) -> Optimism:
    """`sign` turns the measure into a loss."""
    plain, plus = point_632(sign * apparent, sign * out_of_bag, sign * no_information)
    return Optimism(apparent, out_of_bag, sign * plain, sign * plus)


def by_centre(cohort: Cohort, names: list[str], group: Array, risks: Array, seed: int) -> ByCentre:
    centres = [
        _centre(name, cohort.take(group == number), risks[:, group == number], seed)
        for number, name in enumerate(names)
    ]
    tested = [centre for centre in centres if centre.auc]
    models = tested[0].auc if tested else {}
    sizes = np.array([centre.patients for centre in tested])
    return ByCentre(centres, {model: _mean([centre.auc[model] for centre in tested], sizes) for model in models})


def _centre(name: str, held: Cohort, risks: Array, seed: int) -> Centre:
    if not measurable(held.outcomes):
        return Centre(name, len(held), held.events, {}, None)
    by_model = {model: risk for model, risk in zip(COMPARED, risks, strict=True) if model != UNSCALED}
    areas = {model: auc_estimate(held.outcomes, risk, seed) for model, risk in by_model.items()}
    return Centre(name, len(held), held.events, areas, performance(held.outcomes, by_model[ENSEMBLE], seed))


def _mean(estimates: list[Estimate], sizes: Array) -> Estimate:
    """Weighted by patients. The interval is for these centres, not for a new one."""
    values = np.array(estimates)
    shares = sizes / sizes.sum()
    below, above = (np.sqrt(shares**2 @ (values[:, side] - values[:, 0]) ** 2) for side in (1, 2))
    mean = shares @ values[:, 0]
    return Estimate(mean, mean - below, mean + above)
