"""Elastic-net logistic regression with limits on the coefficients, which keep it monotone.

The objective and scaling are those of glmnet (Friedman, Hastie and Tibshirani 2010): on standardised columns, minimise

    mean log-loss + strength * (mix * sum of |b| + (1 - mix) / 2 * sum of b^2), subject to sign * b >= 0.

scikit-learn's solvers take no limits.
"""

import numpy as np

from eroc.arrays import Array
from eroc.fitting.descent import descend_path
from eroc.fitting.halving import clearly_better
from eroc.fitting.sample import Sample
from eroc.metrics.folds import splits
from eroc.metrics.scores import log_losses
from eroc.results.settings import NetSettings

MIXES = np.linspace(0, 1, 11)
STRENGTHS = np.geomspace(1, 1e-4, 33)  # wider than the paper's 0.001 to 0.1, to suit small and large cohorts
_USUAL_TOTAL_PENALTY = 8.0  # a fixed prior, so its strength per patient falls as the cohort grows
_ROUGH = 1e-7  # the tolerance while searching
_FINE = 1e-13


def net_path(
    design: Array, outcome: Array, weight: Array, signs: Array, mix: float, strengths: Array, tolerance: float = _FINE
) -> Array:
    """(strengths, 1 + columns): the intercept, then the coefficients on the original scale.

    `design` is (patients, columns). `signs` (columns) is 1 or -1 to limit a coefficient, and 0 to leave it free.
    """
    share = weight / weight.sum()
    centre = share @ design
    scale = np.sqrt(share @ (design - centre) ** 2)
    scale[scale <= 1e-12 * np.abs(centre)] = np.inf  # a constant column gets no coefficient
    columns = np.ascontiguousarray(((design - centre) / scale).T)
    path = descend_path(columns, outcome.astype(float), share, signs.astype(float), float(mix), strengths, tolerance)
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
        for seen, held in splits(fold):
            path = net_path(design[seen], outcome[seen], weight[seen], signs, mix, strengths, _ROUGH)
            unseen[:, held] = path[:, :1] + path[:, 1:] @ design[held].T
        losses = log_losses(outcome, unseen) @ weight
        step = losses.argmin()
        if best is None or losses[step] < best[0]:
            settings = NetSettings(round(float(mix), 1), float(strengths[step]))
            best = losses[step], settings, unseen[step]
    assert best
    return best[1:]


def tune_net(sample: Sample, fold: Array) -> NetSettings:
    """The best settings of the search if they clearly beat the usual ones, which otherwise stand."""
    data = sample.design, sample.outcome, sample.weight, sample.encoding.signs, fold
    best, unseen = search_net(*data)
    usual, usual_unseen = search_net(*data, np.array([0.5]), np.array([_USUAL_TOTAL_PENALTY / len(fold)]))
    losses, usual_losses = (log_losses(sample.outcome, each, sample.weight) for each in (unseen, usual_unseen))
    return best if clearly_better(losses, usual_losses) else usual
