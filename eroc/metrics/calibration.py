"""Whether risks match what happened."""

import numpy as np
from scipy.special import chdtrc

from eroc.arrays import Z95, Array, expit, logit
from eroc.metrics.discrimination import separates
from eroc.metrics.logistic import fit_logistic, robust_covariance, with_intercept
from eroc.results.measures import Band, HosmerLemeshow


def observed_expected(outcome: Array, risk: Array, weight: Array) -> Array:
    ratio: Array = (weight @ outcome) / (weight @ risk)
    return ratio


def calibration_intercept(outcome: Array, risk: Array, weight: Array) -> Array:
    """Calibration in the large: the slope is held at 1, unlike the intercept of rms::val.prob."""
    if not _varies(outcome, weight):
        return np.full(weight.shape[:-1], np.nan)
    return fit_logistic(np.ones((len(risk), 1)), outcome, weight, offset=logit(risk))[..., 0]


def calibration_slope(outcome: Array, risk: Array, weight: Array) -> Array:
    """Cox (1958). NaN if every patient has the same risk or the same outcome, or if separation makes it infinite."""
    if not (_varies(risk, weight) and _varies(outcome, weight)) or separates(outcome, risk, weight):
        return np.full(weight.shape[:-1], np.nan)
    return fit_logistic(with_intercept(logit(risk)), outcome, weight)[..., 1]


def _varies(values: Array, weight: Array) -> bool:
    """Over all rows of `weight`: a lone resample without events must still widen the interval."""
    counted = values[np.atleast_2d(weight).any(axis=0)]
    return bool((counted != counted[:1]).any())


def hosmer_lemeshow(outcome: Array, risk: Array, weight: Array, groups: int = 10) -> HosmerLemeshow:
    """By tenths of risk, with two degrees of freedom fewer than groups, as ResourceSelection::hoslem.test."""
    inner_limits = np.unique(np.quantile(risk[weight > 0], np.linspace(0, 1, groups + 1)))[1:-1]
    group = np.searchsorted(inner_limits, risk)
    size, observed, expected = (np.bincount(group, weight * x) for x in (1, outcome, risk))
    size, observed, expected = (each[size > 0] for each in (size, observed, expected))
    rate = expected / size
    # Censoring inflates each outcome's squared residual by its typical weight. Events come earlier, so weigh less.
    event_weight, other_weight = (w @ w / w.sum() if w.any() else 1 for w in (weight * outcome, weight * (1 - outcome)))
    variance = expected * (1 - rate) * ((1 - rate) * event_weight + rate * other_weight)
    statistic = float(((observed - expected) ** 2 / variance).sum())
    freedom = len(size) - 2
    return HosmerLemeshow(statistic, freedom, float(chdtrc(freedom, statistic)) if freedom > 0 else np.nan)


def calibration_curve(outcome: Array, risk: Array, weight: Array) -> Band:
    """Observed against predicted risk, by a restricted cubic spline in the log-odds (Harrell 2015, section 2.4.5)."""
    log_odds = logit(risk)
    knots = np.unique(np.quantile(log_odds, [0.05, 0.35, 0.65, 0.95] if outcome.sum() >= 100 else [0.1, 0.5, 0.9]))
    grid = np.linspace(np.quantile(risk, 0.01), np.quantile(risk, 0.99), 50)
    if separates(outcome, risk, weight):
        return Band(grid, *np.full((3, len(grid)), np.nan))
    design = _spline(log_odds, knots)
    grid_design = _spline(logit(grid), knots)
    coefficients = fit_logistic(design, outcome, weight)
    covariance = robust_covariance(design, outcome, weight, expit((design @ coefficients).clip(-30, 30)))
    centre = grid_design @ coefficients
    reach = Z95 * np.sqrt(np.abs(((grid_design @ covariance) * grid_design).sum(axis=1)))
    return Band(grid, *(expit(each.clip(-30, 30)) for each in (centre, centre - reach, centre + reach)))


def _spline(x: Array, knots: Array) -> Array:
    if len(knots) < 3:
        return with_intercept(x)
    cubes = np.maximum(x[:, None] - knots, 0) ** 3
    slopes = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return with_intercept(x, slopes[:, :-1] - slopes[:, -1:])
