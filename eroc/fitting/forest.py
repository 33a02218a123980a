"""A monotone random forest of scikit-learn's trees, bagged here so that out-of-bag means out by patient.

The vote is the mean over trees of the event rate in the patient's leaf (Breiman 2001). The split rule "extratrees"
draws its thresholds at random (Geurts, Ernst and Wehenkel 2006).
"""

from typing import Any, NamedTuple

import numpy as np
import sklearn
from sklearn.tree import DecisionTreeRegressor

from eroc.arrays import Array
from eroc.fitting.flatten import Nodes, check_against_library, flatten
from eroc.fitting.halving import best_by_halving, draw_candidates
from eroc.fitting.sample import Sample
from eroc.metrics.logistic import fit_logistic, with_intercept
from eroc.metrics.scores import log_losses
from eroc.results.settings import ForestSettings
from eroc.risk.ensemble import forest_log_odds
from eroc.risk.trees import MOST_LEAVES, Trees

TREES = 1000
LEAF_SIZES = (1, 3, 5, 10, 20, 40)  # the paper stops at 5, which suits votes better than probabilities
_SPLITTERS = {"gini": "best", "extratrees": "random"}


class Bagging(NamedTuple):
    trees: list[Any]
    votes: Array  # (rows of the table)
    out_of_bag: Array  # (patients): the vote of the trees that did not draw them, or the event rate if all did


def bagged_trees(
    table: Array, outcome: Array, weight: Array, signs: Array | None, settings: ForestSettings, trees: int, seed: int
) -> Bagging:
    """`table` is (rows, columns). Its rows beyond those with an outcome are only voted on."""
    random = np.random.default_rng(seed)
    count = len(outcome)
    # On a 0/1 outcome, squared error ranks splits exactly as the Gini index does.
    learner = DecisionTreeRegressor(
        splitter=_SPLITTERS[settings.split_rule],
        max_features=settings.columns_per_split,
        min_samples_leaf=settings.smallest_leaf,
        max_leaf_nodes=MOST_LEAVES,
        monotonic_cst=signs,
        random_state=np.random.RandomState(seed),
    )
    grown = []
    total = np.zeros(len(table))
    unseen_total = np.zeros(count)
    unseen_count = np.zeros(count)
    # One learner is refitted with its checks off: they would be repeated for every tree.
    with sklearn.config_context(skip_parameter_validation=True, assume_finite=True):
        for _ in range(trees):
            bag = np.bincount(random.integers(count, size=count), minlength=count)
            grown.append(learner.fit(table[:count], outcome, weight * bag, check_input=False).tree_)
            votes = grown[-1].predict(table).ravel()
            total += votes
            unseen_total += votes[:count] * (bag == 0)
            unseen_count += bag == 0
    rate = np.full(count, np.average(outcome, weights=weight))
    return Bagging(grown, total / trees, np.divide(unseen_total, unseen_count, out=rate, where=unseen_count > 0))


def _bag(sample: Sample, settings: ForestSettings, trees: int, seed: int) -> Bagging:
    return bagged_trees(sample.binned, sample.outcome, sample.weight, sample.encoding.signs, settings, trees, seed)


def fit_forest(sample: Sample, settings: ForestSettings, trees: int, seed: int) -> tuple[Trees, Array]:
    """The forest, and each patient's out-of-bag log-odds."""
    bagging = _bag(sample, settings, trees, seed)
    nodes = [
        Nodes(tree.children_left, tree.children_right, tree.feature, tree.threshold, tree.value.ravel() / trees)
        for tree in bagging.trees
    ]
    forest = flatten(nodes, sample)
    check_against_library(forest, sample, bagging.votes, "forest")
    return forest, forest_log_odds(bagging.out_of_bag)


def tune_forest(sample: Sample, seed: int) -> ForestSettings:
    columns = sample.binned.shape[1]
    space: dict[str, list[Any]] = {
        "columns_per_split": list(range(min(2, columns), min(10, columns) + 1)),
        "split_rule": list(_SPLITTERS),
        "smallest_leaf": list(LEAF_SIZES),
    }

    def out_of_bag_loss(settings: ForestSettings, trees: int) -> Array:
        # The blend will rescale the votes, so a forest is not marked down for being timid.
        design = with_intercept(forest_log_odds(_bag(sample, settings, trees, seed).out_of_bag))
        return log_losses(sample.outcome, design @ fit_logistic(design, sample.outcome, sample.weight), sample.weight)

    candidates = [ForestSettings(**keys) for keys in draw_candidates(space, 27, np.random.default_rng(seed))]
    usual = ForestSettings(columns_per_split=round(columns**0.5), split_rule="gini", smallest_leaf=3)
    return best_by_halving(candidates, out_of_bag_loss, budgets=(40, 100, 250), usual=usual)
