"""Weights that let patients who were followed up stand in for those who were lost."""

import numpy as np

from eroc.arrays import Array
from eroc.errors import ErocError
from eroc.metrics.discrimination import weight_by_score
from eroc.reading.outcomes import Outcomes


def follow_up_too_short(outcomes: Outcomes) -> bool:
    """Whether those followed longest were lost before the horizon, which leaves nobody to stand in for them."""
    if outcomes.days is None or not outcomes.lost.any():
        return False
    return bool(outcomes.days[outcomes.lost].max() == outcomes.days.max())


def censoring_weights(outcomes: Outcomes, counts: Array | None = None) -> Array:
    """Inverse probability of censoring weights (Graf et al. 1999), by reverse Kaplan-Meier.

    A patient lost before the horizon weighs 0. On a tied day, events come before losses, so the weighted rate equals
    the Aalen-Johansen estimate. `counts` gives each patient's copies, with a row per resample.
    """
    if counts is None and follow_up_too_short(outcomes):
        raise ErocError(
            f"No patient was followed for {outcomes.horizon:g} days, so the risk by then cannot be estimated. "
            "Check that follow-up is in days, or add patients with longer follow-up."
        )
    counts = np.ones(len(outcomes)) if counts is None else counts
    if outcomes.days is None or not outcomes.lost.any():
        return counts
    days = np.minimum(outcomes.days, outcomes.horizon)
    lost, ended = weight_by_score(outcomes.lost, days, counts)
    at_risk = (lost + ended)[..., ::-1].cumsum(axis=-1)[..., ::-1] - ended
    kept = (1 - np.divide(lost, at_risk, out=np.zeros(lost.shape), where=at_risk > 0)).cumprod(axis=-1)
    kept_before = np.concatenate([np.ones_like(kept[..., :1]), kept[..., :-1]], axis=-1)
    chance = kept_before[..., np.unique(days, return_inverse=True)[1]]
    weights: Array = np.divide(counts, chance, out=np.zeros(chance.shape), where=~outcomes.lost & (chance > 1e-12))
    return weights
