"""The standard measures of a set of risks, each with a 95% interval."""

from collections.abc import Callable

import numpy as np

from eroc.arrays import Array, logit
from eroc.metrics.calibration import calibration_intercept, calibration_slope, observed_expected
from eroc.metrics.censoring import censoring_weights, follow_up_too_short
from eroc.metrics.discrimination import auc, delong, score_interval, sensitivities, separates
from eroc.metrics.scores import brier, log_losses, weighted_mean
from eroc.metrics.selection import independent_sum
from eroc.reading.outcomes import Outcomes
from eroc.results.estimate import Estimate
from eroc.results.measures import Band, Measures

BOOTSTRAPS = 1000
_CELLS_PER_BATCH = 50_000  # stays in the processor's cache


def bootstrap(statistic: Callable[[Array], Array], outcomes: Outcomes, seed: int, resamples: int = BOOTSTRAPS) -> Array:
    """`statistic` of the patients' weights: first for the cohort itself, then for each resample of it.

    It is given a row of weights per resample and returns a row for each. Weights for censoring are refitted each time.
    All is NaN if follow-up is too short, as it may be in one centre or subgroup.
    """
    random = np.random.default_rng(seed)
    count = len(outcomes)
    size = max(1, _CELLS_PER_BATCH // count)
    with np.errstate(invalid="ignore", divide="ignore"):  # a resample may lack events
        rows = [statistic(censoring_weights(outcomes, np.ones((1, count))))]
        if follow_up_too_short(outcomes):
            return np.full((resamples + 1, *rows[0].shape[1:]), np.nan)
        for done in range(0, resamples, size):
            batch = min(size, resamples - done)
            picks = random.integers(count, size=(batch, count)) + count * np.arange(batch)[:, None]
            counts = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape).astype(float)
            rows.append(statistic(censoring_weights(outcomes, counts)))
    return np.concatenate(rows)


def auc_estimate(outcomes: Outcomes, score: Array, seed: int, other_score: Array | None = None) -> Estimate:
    """The AUC, or its paired difference from that of `other_score`.

    The usual intervals have no width when the ranking is perfect, so a score interval then takes over.
    """
    area = _usual_auc(outcomes, score, seed, other_score)
    if not area.high - area.low < 1e-9:
        return area
    if other_score is None:
        return score_interval(min(area.estimate, 1.0), outcomes.events, outcomes.non_events)
    ranks, other_ranks = (np.unique(each, return_inverse=True)[1] for each in (score, other_score))
    if np.array_equal(ranks, other_ranks):
        return area  # one ranking cannot differ from itself
    own, other = (auc_estimate(outcomes, each, seed) for each in (score, other_score))
    return independent_sum(own, Estimate(-other.estimate, -other.high, -other.low))


def _usual_auc(outcomes: Outcomes, score: Array, seed: int, other_score: Array | None) -> Estimate:
    """By DeLong unless somebody was lost."""
    if not outcomes.lost.any():
        return delong(outcomes.event, score, other_score)

    def statistic(weight: Array) -> Array:
        area = auc(outcomes.event, score, weight)
        return area if other_score is None else np.asarray(area - auc(outcomes.event, other_score, weight))

    return Estimate.percentile(bootstrap(statistic, outcomes, seed))


def performance(outcomes: Outcomes, risk: Array, seed: int, resamples: int = BOOTSTRAPS) -> Measures:
    event = outcomes.event
    losses = log_losses(event, logit(risk))

    def scaled_brier(weight: Array) -> Array:
        rate = weighted_mean(event, weight)
        return np.asarray(1 - brier(event, risk, weight) / (rate * (1 - rate)))

    measures: dict[str, Callable[[Array], Array]] = {
        "brier": lambda weight: brier(event, risk, weight),
        "scaled_brier": scaled_brier,
        "log_loss": lambda weight: weighted_mean(losses, weight),
        "observed": lambda weight: weighted_mean(event, weight),
        "expected": lambda weight: weighted_mean(risk, weight),
        "observed_expected": lambda weight: observed_expected(event, risk, weight),
        "calibration_intercept": lambda weight: calibration_intercept(event, risk, weight),
        "calibration_slope": lambda weight: calibration_slope(event, risk, weight),
    }
    values = bootstrap(
        lambda w: np.column_stack([measure(w) for measure in measures.values()]), outcomes, seed, resamples
    )
    estimates = {name: Estimate.percentile(column) for name, column in zip(measures, values.T, strict=True)}
    return Measures(auc=auc_estimate(outcomes, risk, seed), **estimates)


def roc_band(outcomes: Outcomes, score: Array, seed: int) -> Band:
    grid = np.linspace(0, 1, 51)
    curves = bootstrap(lambda weight: sensitivities(outcomes.event, score, weight, grid), outcomes, seed)
    if separates(outcomes.event, score, ~outcomes.lost):  # every resample would agree
        return Band(grid, curves[0], *np.full((2, len(grid)), np.nan))
    return Band(grid, curves[0], *np.nanquantile(curves[1:], [0.025, 0.975], axis=0))


def point_632(apparent: float, out_of_bag: float, no_information: float) -> tuple[float, float]:
    """The .632 and .632+ estimates of Efron and Tibshirani (1997), for a loss: lower is better."""
    plain = 0.368 * apparent + 0.632 * out_of_bag
    capped = min(out_of_bag, no_information)
    overfit = (capped - apparent) / (no_information - apparent) if capped > apparent else 0.0
    return plain, plain + (capped - apparent) * 0.368 * 0.632 * overfit / (1 - 0.368 * overfit)
