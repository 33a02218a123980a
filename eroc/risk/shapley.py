"""Exact Shapley values of the final probability.

For a patient and one background patient, only the predictors on which they differ can matter. Every leaf that some
mix of the two reaches needs each such predictor from the patient, from the background, or from either. Adding leaves
into a table indexed by those three states, then folding "either" into the other two, gives a learner's output for
every coalition without scoring any.
"""

import math
import threading
from collections.abc import Callable

import numpy as np

from eroc.arrays import Array, expit, kernel
from eroc.risk.ensemble import Ensemble, forest_log_odds
from eroc.risk.trees import Bins, Trees, trailing_zeros

MOST_EXACT_PREDICTORS = 12  # the table has 3 ** predictors cells
_PERMUTING = threading.Lock()  # shap seeds and draws from NumPy's global generator


class _Pairs:
    """Completion i with background patient i. Each pair's coalitions take one stretch of a flat array."""

    def __init__(self, bins: Bins, completions: Array, background: Array) -> None:
        self.differs = completions != background
        self.starts = np.concatenate([[0], np.cumsum(1 << self.differs.sum(axis=1))])
        self.rows = bins.rows(completions), bins.rows(background)

    def outputs(self, trees: Trees) -> Array:
        return _tree_coalitions(trees.masks, trees.leaves, *self.rows, self.differs, self.starts)

    def shapley_values(self, outputs: Array) -> Array:
        return _weigh_coalitions(outputs, self.differs, self.starts) / len(self.differs)


def shapley_values(ensemble: Ensemble, completions: Array, background: Array) -> Array:
    """A value per predictor, averaged over the pairs of completion i and background patient i."""
    if background.shape[1] > MOST_EXACT_PREDICTORS:
        return _permutation_values(ensemble.risk, completions, background)
    learners = ensemble.learners
    pairs = _Pairs(learners.bins, completions, background)
    net = _net_coalitions(learners.net_terms(completions), learners.net_terms(background), pairs.differs, pairs.starts)
    log_odds = [learners.net[0] + net, forest_log_odds(pairs.outputs(learners.forest)), pairs.outputs(learners.booster)]
    return pairs.shapley_values(expit(ensemble.combine(np.array(log_odds))))


def tree_shapley_values(trees: Trees, bins: Bins, completions: Array, background: Array) -> Array:
    """The same, for the plain output of some trees."""
    if background.shape[1] > MOST_EXACT_PREDICTORS:
        return _permutation_values(lambda values: trees.output(bins.rows(values)), completions, background)
    pairs = _Pairs(bins, completions, background)
    return pairs.shapley_values(pairs.outputs(trees))


def _permutation_values(function: Callable[[Array], Array], completions: Array, background: Array) -> Array:
    import shap

    predictors = background.shape[1]

    def mean_output(coalitions: Array) -> Array:
        mixed = np.where(coalitions[:, None, :] > 0, completions, background)
        outputs: Array = function(mixed.reshape(-1, predictors)).reshape(len(coalitions), -1).mean(axis=1)
        return outputs

    with _PERMUTING:
        explainer = shap.explainers.Permutation(mean_output, np.zeros((1, predictors)), seed=0)
        values: Array = explainer(np.ones((1, predictors)), max_evals=10 * (2 * predictors + 1), silent=True).values[0]
    return values


@kernel
def _net_coalitions(own_terms: Array, other_terms: Array, differs: Array, starts: Array) -> Array:
    outputs = np.empty(starts[-1])
    for pair in range(len(differs)):
        output = outputs[starts[pair] :]
        output[0] = other_terms[pair].sum()
        filled = 1
        for predictor in np.flatnonzero(differs[pair]):
            gain = own_terms[pair, predictor] - other_terms[pair, predictor]
            for coalition in range(filled):
                output[filled + coalition] = output[coalition] + gain
            filled *= 2
    return outputs


@kernel
def _tree_coalitions(masks: Array, leaves: Array, own: Array, other: Array, differs: Array, starts: Array) -> Array:
    trees, one = len(leaves), np.uint64(1)
    outputs = np.empty(starts[-1])
    table = np.empty(3 ** differs.shape[1])
    spare = np.empty_like(table)
    reachable = np.empty(trees, np.uint64)
    # Every reachable leaf of a pair, listed flat so that the loop over predictors has no branches.
    tree_of = np.empty(leaves.size, np.uint32)
    bit_of = np.empty(leaves.size, np.uint64)
    cell_of = np.empty(leaves.size, np.uint32)
    for pair in range(len(differs)):
        reachable[:] = ~np.uint64(0)
        for predictor in range(differs.shape[1]):
            mine, theirs = masks[own[pair, predictor]], masks[other[pair, predictor]]
            for tree in range(trees):
                reachable[tree] &= mine[tree] | theirs[tree]
        count = 0
        for tree in range(trees):
            left = reachable[tree]
            while left:
                tree_of[count], bit_of[count] = tree, trailing_zeros(left)
                left &= left - one
                count += 1
        cell_of[:count] = 0
        size = 1
        for player in np.flatnonzero(differs[pair]):
            mine, theirs = masks[own[pair, player]], masks[other[pair, player]]
            step = np.uint64(size)
            for leaf in range(count):
                needs_mine = (~theirs[tree_of[leaf]] >> bit_of[leaf]) & one
                needs_theirs = (~mine[tree_of[leaf]] >> bit_of[leaf]) & one
                cell_of[leaf] += step * (needs_mine + needs_theirs + needs_theirs)
            size *= 3
        table[:size] = 0.0
        for leaf in range(count):
            table[cell_of[leaf]] += leaves[tree_of[leaf], bit_of[leaf]]
        _fold_either(table, spare, size, outputs[starts[pair] : starts[pair + 1]])
    return outputs


@kernel
def _fold_either(table: Array, spare: Array, size: int, output: Array) -> None:
    """Turn each base-3 digit (either, patient's, background's) into a bit (out of the coalition, in it)."""
    blocks = 1
    while size > 1:
        size //= 3
        for block in range(blocks):
            source, target = table[3 * block * size :], spare[2 * block * size :]
            for cell in range(size):
                target[cell] = source[cell] + source[2 * size + cell]
                target[size + cell] = source[cell] + source[size + cell]
        table, spare = spare, table
        blocks *= 2
    for coalition in range(blocks):
        output[coalition] = table[coalition]


@kernel
def _weigh_coalitions(risks: Array, differs: Array, starts: Array) -> Array:
    values = np.zeros(differs.shape[1])
    members = np.zeros(1 << differs.shape[1], np.int64)
    for coalition in range(1, len(members)):
        members[coalition] = members[coalition >> 1] + (coalition & 1)
    weights = np.zeros(differs.shape[1])
    for pair in range(len(differs)):
        players = np.flatnonzero(differs[pair])
        risk = risks[starts[pair] : starts[pair + 1]]
        for size in range(len(players)):
            weights[size] = math.gamma(size + 1) * math.gamma(len(players) - size) / math.gamma(len(players) + 1)
        for place, predictor in enumerate(players):
            bit, total = 1 << place, 0.0
            for rest in range(len(risk) // 2):
                without = rest + (rest & -bit)
                total += weights[members[rest]] * (risk[without + bit] - risk[without])
            values[predictor] += total
    return values
