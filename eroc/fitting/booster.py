"""Monotone XGBoost (Chen and Guestrin 2016), with the number of rounds chosen by early stopping.

The log-odds, which xgboost calls the margin, are logit(event rate) + the sum of the patient's leaves.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import cache
from typing import Any

import numpy as np
import xgboost

from eroc.arrays import Array, logit
from eroc.fitting.flatten import Nodes, check_against_library, flatten
from eroc.fitting.halving import Candidate, best_by_halving, draw_candidates
from eroc.fitting.sample import Sample
from eroc.metrics.folds import splits
from eroc.metrics.scores import log_losses
from eroc.results.settings import BoosterSettings
from eroc.risk.trees import Trees

# The paper's space, and also stumps and larger leaves, which small cohorts often prefer.
SPACE: dict[str, list[Any]] = {
    "eta": [0.025, 0.05, 0.1, 0.3],
    "max_depth": [1, 2, 3, 4, 5, 6],
    "gamma": [0, 0.05, 0.1, 0.5, 0.7, 0.9, 1.0],
    "colsample_bytree": [0.4, 0.6, 0.8, 1.0],
    "min_child_weight": [1, 2, 3, 10],
    "subsample": [0.5, 0.75, 1.0],
}
MOST_ROUNDS = 10_000
_ROUNDS_PER_LOOK = 10
_PATIENCE = 4  # looks without a gain
_LEAST_GAIN = 1e-5  # in mean held-out loss


_USUAL = BoosterSettings(eta=0.05, max_depth=2, gamma=0, colsample_bytree=0.4, min_child_weight=3, subsample=0.5)


class Boosting:
    """A booster part-way through training."""

    def __init__(self, matrix: xgboost.DMatrix, parameters: dict[str, object]) -> None:
        self.matrix = matrix
        self.rounds = 0
        self.booster = xgboost.Booster({**parameters, "nthread": 1}, [matrix])

    def grow(self, rounds: int) -> "Boosting":
        for step in range(self.rounds, self.rounds + rounds):
            self.booster.update(self.matrix, step)
        self.rounds += rounds
        return self

    def margin(self, matrix: xgboost.DMatrix) -> Array:
        return self.booster.predict(matrix, output_margin=True).astype(float)

    def flattened(self, sample: Sample, offset: float) -> Trees:
        trees = []
        for tree in json.loads(self.booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]:
            # A leaf keeps its value where a split keeps its condition; a value below the condition goes left.
            condition = np.array(tree["split_conditions"])
            left, right, column = (np.array(tree[key]) for key in ("left_children", "right_children", "split_indices"))
            trees.append(Nodes(left, right, column, threshold=np.ceil(condition) - 1, value=condition))
        flat = flatten(trees, sample, offset)
        check_against_library(flat, sample, self.margin(self.matrix), "booster")
        return flat


def matrix_of(sample: Sample) -> xgboost.DMatrix:
    return xgboost.DMatrix(sample.binned, sample.outcome, weight=sample.weight, nthread=1)


def tree_parameters(settings: BoosterSettings, signs: Array | None, seed: int) -> dict[str, object]:
    parameters = {key: value for key, value in asdict(settings).items() if key != "rounds"}
    constraints = {} if signs is None else {"monotone_constraints": tuple(signs.tolist())}
    return {**parameters, **constraints, "seed": seed, "seed_per_iteration": True}


def logistic_objective(rate: float) -> dict[str, object]:
    return {"objective": "binary:logistic", "base_score": min(max(rate, 1e-3), 1 - 1e-3)}


def start_boosting(sample: Sample, settings: BoosterSettings, seed: int) -> Boosting:
    objective = logistic_objective(sample.rate)
    return Boosting(matrix_of(sample), objective | tree_parameters(settings, sample.encoding.signs, seed))


def fit_booster(sample: Sample, settings: BoosterSettings, seed: int) -> Trees:
    offset = float(logit(np.array(logistic_objective(sample.rate)["base_score"])))
    return start_boosting(sample, settings, seed).grow(settings.rounds).flattened(sample, offset)


def best_rounds(loss_after: Callable[[int], Array]) -> tuple[Array, int]:
    """Early stopping. `loss_after(n)` boosts n more rounds and gives the held-out losses."""
    least = np.array(np.inf)
    best = _ROUNDS_PER_LOOK
    for rounds in range(_ROUNDS_PER_LOOK, MOST_ROUNDS + 1, _ROUNDS_PER_LOOK):
        if (loss := loss_after(_ROUNDS_PER_LOOK)).mean() < least.mean() - _LEAST_GAIN:
            least = loss
            best = rounds
        elif rounds - best >= _PATIENCE * _ROUNDS_PER_LOOK:
            break
    return least, best


def best_with_rounds(
    candidates: list[Candidate],
    attempt: Callable[[Candidate, int], tuple[Array, int]],
    budgets: Sequence[int],
    usual: Candidate | None = None,
) -> tuple[Candidate, int]:
    """Successive halving, where `attempt(candidate, folds)` gives the held-out losses and its best number of rounds."""
    remembered = cache(attempt)
    best = best_by_halving(candidates, lambda candidate, budget: remembered(candidate, budget)[0], budgets, usual)
    return best, remembered(best, budgets[-1])[1]


def tune_booster(sample: Sample, fold: Array, seed: int) -> BoosterSettings:
    samples = [(sample.take(seen), sample.take(held)) for seen, held in splits(fold)]

    def attempt(settings: BoosterSettings, folds: int) -> tuple[Array, int]:
        runs = [(start_boosting(seen, settings, seed), held, matrix_of(held)) for seen, held in samples[:folds]]

        def loss_after(rounds: int) -> Array:
            losses = [
                log_losses(held.outcome, run.grow(rounds).margin(matrix), held.weight) for run, held, matrix in runs
            ]
            return np.concatenate(losses)

        return best_rounds(loss_after)

    candidates = [BoosterSettings(**keys) for keys in draw_candidates(SPACE, 24, np.random.default_rng(seed))]
    best, rounds = best_with_rounds(candidates, attempt, (2, len(samples)), _USUAL)
    return replace(best, rounds=rounds)
