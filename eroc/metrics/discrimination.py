"""The ROC curve and the area under it."""

import numpy as np

from eroc.arrays import Z95, Array
from eroc.results.estimate import UNDEFINED, Estimate


def weight_by_score(outcome: Array, score: Array, weight: Array) -> tuple[Array, Array]:
    """The weight of events, and of non-events, at each distinct score from the lowest up."""
    order = np.argsort(score, kind="stable")
    starts = np.unique(score[order], return_index=True)[1]
    ranked = weight[..., order]
    events = ranked * outcome[order]
    if len(starts) == len(score):
        return events, ranked - events
    return np.add.reduceat(events, starts, axis=-1), np.add.reduceat(ranked - events, starts, axis=-1)


def auc(outcome: Array, score: Array, weight: Array) -> Array:
    """The chance that an event outscores a non-event, a tie counting half. NaN without both."""
    events, others = weight_by_score(outcome, score, weight)
    outscored = others.cumsum(axis=-1) - others / 2
    with np.errstate(invalid="ignore", divide="ignore"):
        area: Array = (events * outscored).sum(axis=-1) / (events.sum(axis=-1) * others.sum(axis=-1))
    return area


def delong(outcome: Array, score: Array, other_score: Array | None = None) -> Estimate:
    """The AUC, or the paired difference of two, with the interval of DeLong, DeLong and Clarke-Pearson (1988)."""
    if min(outcome.sum(), (1 - outcome).sum()) < 2:
        return UNDEFINED
    placements = _placements(outcome, score)
    if other_score is not None:
        placements -= _placements(outcome, other_score)
    events = placements[outcome == 1]
    others = placements[outcome == 0]
    error = np.sqrt(events.var(ddof=1) / len(events) + others.var(ddof=1) / len(others))
    return Estimate.normal(events.mean(), error, 0 if other_score is None else -1, 1)


def separates(outcome: Array, score: Array, weight: Array) -> bool:
    """Whether the two outcomes' scores do not overlap, among patients who count in any row of `weight`."""
    counted = np.atleast_2d(weight).any(axis=0)
    events, others = (score[counted & (outcome == each)] for each in (1, 0))
    if not (len(events) and len(others)) or np.ptp(score[counted]) == 0:
        return False
    return bool(events.min() >= others.max() or events.max() <= others.min())


def score_interval(area: float, events: int, others: int) -> Estimate:
    """Newcombe's (2006) interval, which keeps a width at an AUC of 0 or 1: every t with (area - t)² <= z² V(t).

    V(t) = t (1 - t) [1 + (N - 1) ((1 - t) / (2 - t) + t / (1 + t))] / (events × others), N being their mean.
    """
    t = np.r_[np.linspace(0, 1, 100_001), area]
    shape = (1 - t) / (2 - t) + t / (1 + t)
    variance = t * (1 - t) * (1 + ((events + others) / 2 - 1) * shape) / (events * others)
    plausible = t[(area - t) ** 2 <= Z95**2 * variance]
    return Estimate(area, float(plausible.min()), float(plausible.max()))


def _placements(outcome: Array, score: Array) -> Array:
    """For each patient, the share of the other class that is ranked correctly against them."""
    events, others = weight_by_score(outcome, score, np.ones(len(score)))
    rank = np.unique(score, return_inverse=True)[1]
    others_below = (others.cumsum() - others / 2) / others.sum()
    events_above = 1 - (events.cumsum() - events / 2) / events.sum()
    placements: Array = np.where(outcome == 1, others_below[rank], events_above[rank])
    return placements


def sensitivities(outcome: Array, score: Array, weight: Array, false_positive_rates: Array) -> Array:
    """The ROC curve at fixed points, a row per row of `weight`."""
    curves = np.full((len(weight), len(false_positive_rates)), np.nan)
    for curve, events, others in zip(curves, *weight_by_score(outcome, -score, weight), strict=True):
        if events.any() and others.any():
            false, true = (np.r_[0, each.cumsum()] / each.sum() for each in (others, events))
            curve[:] = np.interp(false_positive_rates, false, true)
    return curves
