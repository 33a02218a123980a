"""Elastic net, forest and stochastic gradient boosting on any numeric table, blended as in the main model.

`seen` is training samples by columns, and `asked` is other samples by the same columns.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import xgboost

from eroc.arrays import Array, logit
from eroc.fitting.blend import fit_blend
from eroc.fitting.booster import Boosting, best_rounds, logistic_objective, tree_parameters
from eroc.fitting.ensemble import draw_seed
from eroc.fitting.forest import bagged_trees
from eroc.fitting.net import linear_predictor, net_path, search_net
from eroc.metrics.folds import splits, stratified_folds
from eroc.metrics.scores import log_loss, log_losses, weighted_mean
from eroc.results.settings import BoosterSettings, ForestSettings
from eroc.risk.ensemble import MOST_LOG_ODDS, Calibration, forest_log_odds

WIDE_LEARNERS = ("Blend", "Elastic net", "Random forest", "Gradient boosting")
TREES = 500
_INNER_FOLDS = 3
_MIXES = np.array([0.1, 0.5, 1])
_STRENGTHS = np.geomspace(1, 0.01, 12)
_BOOSTER = BoosterSettings(eta=0.1, max_depth=2, gamma=0, colsample_bytree=0.3, min_child_weight=2, subsample=0.5)
_FEW_COLUMNS = 30


class Targets(NamedTuple):
    outcome: Array
    weight: Array  # 0 for a patient lost early


class Scored(NamedTuple):
    """Log-odds for the training samples, each from fits that did not see it, and for the samples asked about."""

    unseen: Array
    asked: Array


@dataclass(frozen=True, eq=False)
class WideFit:
    scores: list[Scored]  # for each of WIDE_LEARNERS
    importance: Array  # by learner other than the blend, and column


def blended(scores: list[Scored], training: Targets) -> Scored:
    """Log-odds = a + b Σ w_k s_k, with w ≥ 0 fitted to the out-of-fold scores s (stacking: Breiman 1996).

    A blend that does no better out of fold than the average risk gives everyone that average.
    """
    unseen, asked = (np.clip(part, -MOST_LOG_ODDS, MOST_LOG_ODDS) for part in zip(*scores, strict=True))
    outcome, weight = training
    blend, calibration = fit_blend(unseen, *training)
    average = logit(weighted_mean(outcome, weight))
    if log_loss(outcome, calibration.apply(blend @ unseen), weight) >= log_loss(outcome, average, weight):
        calibration = Calibration(float(average), slope=0)
    return Scored(calibration.apply(blend @ unseen), calibration.apply(blend @ asked))


def fit_wide(seen: Array, asked: Array, training: Targets, random: np.random.Generator) -> WideFit:
    if not seen.shape[1]:  # the filters left nothing, so every learner can only give the average
        seen = np.zeros((len(seen), 1))
        asked = np.zeros((len(asked), 1))
    fold = stratified_folds(training.outcome - (training.weight == 0), _INNER_FOLDS, random)
    seed = draw_seed(random)
    scores, importance = zip(
        *(learn(seen, asked, training, fold, seed) for learn in (_net, _forest, _booster)), strict=True
    )
    return WideFit([blended(list(scores), training), *scores], np.array(importance))


def _net(seen: Array, asked: Array, training: Targets, fold: Array, _seed: int) -> tuple[Scored, Array]:
    """Least log-loss + λ (mix ‖β‖₁ + (1 - mix) ‖β‖² / 2) (Zou and Hastie 2005). Importance is |β| × SD."""
    free = np.zeros(seen.shape[1])
    settings, unseen = search_net(seen, *training, free, fold, _MIXES, _STRENGTHS)
    net = net_path(seen, *training, free, settings.mix, _STRENGTHS[settings.strength <= _STRENGTHS], 1e-7)[-1]
    return Scored(unseen, linear_predictor(net, asked)), np.abs(net[1:]) * seen.std(axis=0)


def _forest(seen: Array, asked: Array, training: Targets, _fold: Array, seed: int) -> tuple[Scored, Array]:
    """The mean vote of bagged trees, trying √columns at each split (Breiman 2001). Unseen means out of bag."""
    count, columns = seen.shape
    settings = ForestSettings(round(columns**0.5), "gini", max(2, count // 80))
    both = np.ascontiguousarray(np.vstack([seen, asked]), np.float32)
    bagging = bagged_trees(both, *training, None, settings, TREES, seed)
    importance = np.mean([tree.compute_feature_importances() for tree in bagging.trees], axis=0)
    return Scored(forest_log_odds(bagging.out_of_bag), forest_log_odds(bagging.votes[count:])), importance


def _booster(seen: Array, asked: Array, training: Targets, fold: Array, seed: int) -> tuple[Scored, Array]:
    """A sum of shallow trees, each on half the samples (Friedman 2002). The inner folds choose how many."""
    outcome, weight = training
    parameters = logistic_objective(float(np.average(outcome, weights=weight))) | {"max_bin": 32}
    parameters |= tree_parameters(_BOOSTER, None, seed) | (
        {"colsample_bytree": 1} if seen.shape[1] < _FEW_COLUMNS else {}
    )
    whole = xgboost.DMatrix(seen, outcome, weight=weight, nthread=1)
    folds = [(split.held.nonzero()[0], split.seen.nonzero()[0]) for split in splits(fold)]
    runs = [(Boosting(whole.slice(rest), parameters), held, whole.slice(held)) for held, rest in folds]
    history: dict[int, Array] = {}

    def loss_after(rounds: int) -> Array:
        unseen = np.empty(len(seen))
        for run, held, matrix in runs:
            unseen[held] = run.grow(rounds).margin(matrix)
        history[runs[0][0].rounds] = unseen
        return log_losses(outcome, unseen, weight)

    rounds = best_rounds(loss_after)[1]
    final = Boosting(whole, parameters).grow(rounds)
    importance = np.zeros(seen.shape[1])
    for name, gain in final.booster.get_score(importance_type="total_gain").items():
        importance[int(name[1:])] = gain
    return Scored(history[rounds], final.margin(xgboost.DMatrix(asked, nthread=1))), importance
