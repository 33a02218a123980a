"""XGBoost's accelerated failure time model (Barnwal, Cho and Hocking 2022)."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import stats
from scipy.optimize import minimize

from eroc.arrays import Array
from eroc.fitting.booster import Boosting, best_rounds, best_with_rounds, matrix_of, tree_parameters
from eroc.fitting.halving import draw_candidates
from eroc.fitting.sample import Sample
from eroc.fitting.survival.intervals import SHORTEST_DAYS, Intervals
from eroc.results.settings import BoosterSettings, FailureTimeSettings
from eroc.risk.curves import FailureTimes

_NOISE = {"normal": stats.norm, "logistic": stats.logistic, "extreme": stats.gumbel_l}
_SPACE: dict[str, list[Any]] = {
    "distribution": list(_NOISE),
    "stretch": [0.8, 0.9, 1.0],
    "max_depth": [1, 2, 3, 4],
    "min_child_weight": [3, 10],
}


def _losses(settings: FailureTimeSettings, predicted: Array | float, log_days: Array, happened: Array) -> Array:
    z, noise = ((log_days - predicted) / settings.scale).clip(-30, 30), _NOISE[settings.distribution]
    losses = np.empty(len(z))
    losses[happened], losses[~happened] = np.log(settings.scale) - noise.logpdf(z[happened]), -noise.logsf(z[~happened])
    return losses


def _start(sample: Sample, days: Array, happened: Array, settings: FailureTimeSettings, seed: int) -> Boosting:
    matrix = matrix_of(sample)
    matrix.set_info(label_lower_bound=days, label_upper_bound=np.where(happened, days, np.inf))
    objective = {
        "objective": "survival:aft",
        "aft_loss_distribution": settings.distribution,
        "aft_loss_distribution_scale": settings.scale,
        "base_score": np.exp(settings.centre),
        "max_delta_step": 2,  # a censored patient has almost no curvature, so plain steps can be huge
    }
    # What raises the risk shortens the time.
    return Boosting(matrix, objective | tree_parameters(settings.trees, -sample.encoding.signs, seed))


def _candidates(log_days: Array, happened: Array, seed: int) -> list[FailureTimeSettings]:
    """Scales are fractions of the one that fits without predictors, since predictors can only narrow it."""
    trees = BoosterSettings(eta=0.1, max_depth=1, gamma=0, colsample_bytree=0.8, min_child_weight=1, subsample=0.75)
    unadjusted = {}
    for name in _NOISE:
        start = [log_days.mean(), 0.0]
        found = minimize(
            lambda at, name=name: _losses(
                FailureTimeSettings(name, np.exp(at[1]), 0, trees), at[0], log_days, happened
            ).mean(),
            start,
            bounds=[(-5, 20), (-2.5, 2.5)],
        )
        unadjusted[name] = float(np.exp(found.x[1])), float(found.x[0])
    candidates = []
    for keys in draw_candidates(_SPACE, 12, np.random.default_rng(seed)):
        (scale, centre), name = unadjusted[keys["distribution"]], keys.pop("distribution")
        candidates.append(FailureTimeSettings(name, scale * keys.pop("stretch"), centre, replace(trees, **keys)))
    return candidates


def fit_failure_times(
    sample: Sample, times: Intervals, fold: Array, seed: int
) -> tuple[FailureTimes, Array, FailureTimeSettings]:
    """The tuned model, each patient's out-of-fold log hazards, and the settings."""
    days, happened = times.days + SHORTEST_DAYS, times.happened
    log_days, folds = np.log(days), [fold == number for number in np.unique(fold)]
    held_matrices = [matrix_of(sample.take(held)) for held in folds]

    def runs(settings: FailureTimeSettings, count: int) -> list[Boosting]:
        return [_start(sample.take(~held), days[~held], happened[~held], settings, seed) for held in folds[:count]]

    def tuned(settings: FailureTimeSettings, count: int) -> tuple[Array, int]:
        boostings, rows = runs(settings, count), np.concatenate([held.nonzero()[0] for held in folds[:count]])

        def loss_after(rounds: int) -> Array:
            predicted = [run.grow(rounds).margin(matrix) for run, matrix in zip(boostings, held_matrices, strict=False)]
            return _losses(settings, np.concatenate(predicted), log_days[rows], happened[rows])

        return best_rounds(loss_after)

    best, rounds = best_with_rounds(_candidates(log_days, happened, seed), tuned, budgets=(1, len(folds)))
    best, unseen = replace(best, trees=replace(best.trees, rounds=rounds)), np.empty(len(days))
    for run, held, matrix in zip(runs(best, len(folds)), folds, held_matrices, strict=True):
        unseen[held] = run.grow(rounds).margin(matrix)
    trees = _start(sample, days, happened, best, seed).grow(rounds).flattened(sample, best.centre)
    model = FailureTimes(trees, best.distribution, best.scale)
    return model, model.log_hazards(unseen, times.grid), best
