"""Elastic-net logistic regression with limits on the coefficients, which keep it monotone.

Coordinate descent along a warm path, with the objective and scaling of glmnet (Friedman, Hastie and Tibshirani 2010).
scikit-learn's solvers take no limits.
"""

import numpy as np

from eroc.arrays import Array, kernel
from eroc.fitting.halving import clearly_better
from eroc.fitting.sample import Sample
from eroc.metrics.scores import log_losses
from eroc.results.settings import NetSettings

MIXES = np.linspace(0, 1, 11)
STRENGTHS = np.geomspace(1, 1e-4, 33)  # wider than the paper's 0.001 to 0.1, to suit small and large cohorts
_USUAL_TOTAL_PENALTY = 8.0  # a fixed prior, so its strength per patient falls as the cohort grows
_ROUGH, _FINE = 1e-7, 1e-13


def net_path(
    design: Array, outcome: Array, weight: Array, signs: Array, mix: float, strengths: Array, tolerance: float = _FINE
) -> Array:
    """A row per strength: the intercept, then the coefficients on the original scale."""
    share = weight / weight.sum()
    centre = share @ design
    scale = np.sqrt(share @ (design - centre) ** 2)
    scale[scale <= 1e-12 * np.abs(centre)] = np.inf  # a constant column gets no coefficient
    columns = np.ascontiguousarray(((design - centre) / scale).T)
    path = _descend(columns, outcome.astype(float), share, signs.astype(float), float(mix), strengths, tolerance)
    path[:, 1:] /= scale
    path[:, 0] -= path[:, 1:] @ centre
    return path


def fit_net(sample: Sample, settings: NetSettings) -> Array:
    strengths = np.array([settings.strength])
    net: Array = net_path(sample.design, sample.outcome, sample.weight, sample.encoding.signs, settings.mix, strengths)
    return net.reshape(-1)


def linear_predictor(net: Array, design: Array) -> Array:
    log_odds: Array = net[0] + design @ net[1:]
    return log_odds


def search_net(
    design: Array,
    outcome: Array,
    weight: Array,
    signs: Array,
    fold: Array,
    mixes: Array = MIXES,
    strengths: Array = STRENGTHS,
) -> tuple[NetSettings, Array]:
    """The settings with the least held-out log-loss, and the held-out log-odds that they gave."""
    best: tuple[float, NetSettings, Array] | None = None
    for mix in mixes:
        unseen = np.empty((len(strengths), len(outcome)))
        for held in (fold == number for number in np.unique(fold)):
            path = net_path(design[~held], outcome[~held], weight[~held], signs, mix, strengths, _ROUGH)
            unseen[:, held] = path[:, :1] + path[:, 1:] @ design[held].T
        losses = log_losses(outcome, unseen) @ weight
        if best is None or losses.min() < best[0]:
            best = (
                losses.min(),
                NetSettings(round(float(mix), 1), float(strengths[losses.argmin()])),
                unseen[losses.argmin()],
            )
    assert best
    return best[1:]


def tune_net(sample: Sample, fold: Array) -> NetSettings:
    data = sample.design, sample.outcome, sample.weight, sample.encoding.signs, fold
    best, unseen = search_net(*data)
    usual, usual_unseen = search_net(*data, np.array([0.5]), np.array([_USUAL_TOTAL_PENALTY / len(fold)]))
    losses, usual_losses = (log_losses(sample.outcome, each, sample.weight) for each in (unseen, usual_unseen))
    return best if clearly_better(losses, usual_losses) else usual


@kernel
def _descend(
    columns: Array, outcome: Array, share: Array, signs: Array, mix: float, strengths: Array, tolerance: float
) -> Array:
    path = np.zeros((len(strengths), len(columns) + 1))
    coefficients = np.zeros(len(columns))
    rate = min(max((share * outcome).sum(), 1e-6), 1 - 1e-6)
    intercept = np.log(rate / (1 - rate))
    log_odds = np.full(len(outcome), intercept)
    for step, strength in enumerate(strengths):
        for _ in range(50):
            risk = 1 / (1 + np.exp(-log_odds))
            curvature = share * np.maximum(risk * (1 - risk), 1e-5)
            gradient = share * (outcome - risk)
            remaining, before = gradient.copy(), coefficients.copy()
            shift, sweeps = _sweeps(columns, curvature, remaining, coefficients, signs, mix, strength, tolerance)
            move = (gradient - remaining) / np.maximum(curvature, 1e-300)
            # A long Newton step can overshoot and diverge; one of under 1 in every log-odds always descends.
            while np.abs(move).max() > 1 and (
                _objective(log_odds + move, outcome, share, coefficients, mix, strength)
                > _objective(log_odds, outcome, share, before, mix, strength)
            ):
                move, shift, coefficients = move / 2, shift / 2, (coefficients + before) / 2
            intercept += shift
            log_odds += move
            if sweeps == 1:
                break
        path[step, 0] = intercept
        for column in range(len(columns)):
            path[step, column + 1] = coefficients[column]
    return path


@kernel
def _objective(log_odds: Array, outcome: Array, share: Array, slopes: Array, mix: float, strength: float) -> float:
    penalty = mix * np.abs(slopes).sum() + (1 - mix) / 2 * (slopes * slopes).sum()
    return float((share * (np.logaddexp(0.0, log_odds) - outcome * log_odds)).sum() + strength * penalty)


@kernel
def _sweeps(
    columns: Array,
    curvature: Array,
    gradient: Array,
    coefficients: Array,
    signs: Array,
    mix: float,
    strength: float,
    tolerance: float,
) -> tuple[float, int]:
    """Minimise the penalised quadratic approximation. Between full sweeps, only non-zero coefficients are visited."""
    patients, total, shift, full = len(gradient), curvature.sum(), 0.0, True
    for sweep in range(1, 10_000):
        move = gradient.sum() / total
        shift += move
        for patient in range(patients):
            gradient[patient] -= move * curvature[patient]
        largest = total * move * move
        for column in range(len(columns)):
            if not full and coefficients[column] == 0:
                continue
            x, slope, bend = columns[column], 0.0, 0.0
            for patient in range(patients):
                slope += x[patient] * gradient[patient]
                bend += x[patient] * x[patient] * curvature[patient]
            pull = slope + bend * coefficients[column]
            updated = 0.0
            if abs(pull) > strength * mix and pull * signs[column] >= 0:
                updated = (pull - np.sign(pull) * strength * mix) / (bend + strength * (1 - mix))
            move = updated - coefficients[column]
            if move != 0:
                coefficients[column] = updated
                largest = max(largest, bend * move * move)
                for patient in range(patients):
                    gradient[patient] -= move * x[patient] * curvature[patient]
        if full and largest < tolerance:
            return shift, sweep
        full = largest < tolerance
    return shift, sweep
