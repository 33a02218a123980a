"""A monotone random forest of scikit-learn's trees, bagged here so that out-of-bag means out by patient."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import sklearn
from sklearn.tree import DecisionTreeRegressor

from eroc.arrays import Array
from eroc.fitting.flatten import Nodes, check_against_library, flatten
from eroc.fitting.halving import best_by_halving, draw_candidates
from eroc.fitting.sample import Sample
from eroc.metrics.scores import log_loss
from eroc.risk.ensemble import forest_log_odds
from eroc.risk.trees import MOST_LEAVES, Trees

TREES = 1000
LEAF_SIZES = (1, 3, 5, 10, 20, 40)  # the paper stops at 5, which suits votes better than probabilities
_SPLITTERS = {"gini": "best", "extratrees": "random"}


@dataclass(frozen=True)
class ForestSettings:
    columns_per_split: int
    split_rule: str
    smallest_leaf: int


def fit_forest(sample: Sample, settings: ForestSettings, trees: int, seed: int) -> tuple[Trees, Array]:
    """The forest, and each patient's out-of-bag log-odds."""
    random, count = np.random.default_rng(seed), len(sample.outcome)
    # On a 0/1 outcome, squared error ranks splits exactly as the Gini index does.
    learner = DecisionTreeRegressor(
        splitter=_SPLITTERS[settings.split_rule],
        max_features=settings.columns_per_split,
        min_samples_leaf=settings.smallest_leaf,
        max_leaf_nodes=MOST_LEAVES,
        monotonic_cst=sample.encoding.signs,
        random_state=np.random.RandomState(seed),
    )
    grown, total, unseen_total, unseen_count = [], np.zeros(count), np.zeros(count), np.zeros(count)
    with sklearn.config_context(skip_parameter_validation=True, assume_finite=True):
        for _ in range(trees):
            bag = np.bincount(random.integers(count, size=count), minlength=count)
            tree = learner.fit(sample.binned, sample.outcome, sample.weight * bag, check_input=False).tree_
            votes = tree.predict(sample.binned).ravel()
            total += votes
            unseen_total += votes * (bag == 0)
            unseen_count += bag == 0
            value = tree.value.ravel() / trees
            grown.append(Nodes(tree.children_left, tree.children_right, tree.feature, tree.threshold, value))
    forest = flatten(grown, sample)
    check_against_library(forest, sample, total / trees, "forest")
    out_of_bag = np.divide(unseen_total, unseen_count, out=np.full(count, sample.rate), where=unseen_count > 0)
    return forest, forest_log_odds(out_of_bag)


def tune_forest(sample: Sample, seed: int) -> ForestSettings:
    columns = sample.binned.shape[1]
    space: dict[str, list[Any]] = {
        "columns_per_split": list(range(min(2, columns), min(10, columns) + 1)),
        "split_rule": list(_SPLITTERS),
        "smallest_leaf": list(LEAF_SIZES),
    }

    def out_of_bag_loss(settings: ForestSettings, trees: int) -> float:
        return log_loss(sample.outcome, fit_forest(sample, settings, trees, seed)[1], sample.weight)

    candidates = [ForestSettings(**keys) for keys in draw_candidates(space, 27, np.random.default_rng(seed))]
    return best_by_halving(candidates, out_of_bag_loss, budgets=(40, 100, 250))
