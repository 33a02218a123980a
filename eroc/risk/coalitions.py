"""A learner's output for every mix of two patients, without scoring any of the mixes.

A pair is a patient and a background patient. Its players are the d predictors on which the two differ. A coalition
is a set of players that take the patient's value, written as a d-bit number. The coalitions of all pairs lie in one
flat array: pair i's are at starts[i] to starts[i + 1].

For trees this follows Lundberg et al. (Nat Mach Intell 2020;2:56). A leaf that some mix reaches needs each player from
the patient, from the background, or from either: one base-3 digit a player. So the leaves are added into a table of
3 ** d cells, and "either" is then folded into the other two, which leaves the 2 ** d coalitions.
"""

import numpy as np

from eroc.arrays import Array, kernel
from eroc.risk.trees import MOST_LEAVES, list_leaves


@kernel
def linear_coalitions(own_terms: Array, other_terms: Array, differs: Array, starts: Array) -> Array:
    """v(S) = the background's sum of terms + the sum over j in S of (own - other). Inputs are (pairs, predictors)."""
    outputs = np.empty(starts[-1])
    for pair in range(len(differs)):
        output = outputs[starts[pair] :]
        output[0] = other_terms[pair].sum()
        filled = 1
        # Each player doubles the coalitions: those without it, then the same with it.
        for player in np.flatnonzero(differs[pair]):
            gain = own_terms[pair, player] - other_terms[pair, player]
            for coalition in range(filled):
                output[filled + coalition] = output[coalition] + gain
            filled *= 2
    return outputs


@kernel
def _mark_barred(barred: Array, allowed: Array, predictor: int) -> None:
    """In `barred` (trees, leaves), set this predictor's bit for each leaf that `allowed` (trees) lacks."""
    bit = np.uint16(1 << predictor)
    for tree in range(len(allowed)):
        lacking = ~allowed[tree]
        for leaf in range(MOST_LEAVES):
            mark = bit if (lacking >> np.uint64(leaf)) & np.uint64(1) else np.uint16(0)
            barred[tree, leaf] = (barred[tree, leaf] & ~bit) | mark


@kernel
def barring_predictors(masks: Array, rows: Array) -> Array:
    """(patients, trees, leaves): a bit for each predictor whose value keeps that patient from that leaf."""
    barred = np.zeros((len(rows), masks.shape[1], MOST_LEAVES), np.uint16)
    for patient in range(len(rows)):
        for predictor in range(rows.shape[1]):
            _mark_barred(barred[patient], masks[rows[patient, predictor]], predictor)
    return barred


@kernel
def tree_coalitions(
    masks: Array, leaves: Array, own: Array, other: Array, other_barred: Array, differs: Array, starts: Array
) -> Array:
    """`own` and `other` (pairs, predictors) are rows of `masks`, and `other_barred` is the background's."""
    predictors = differs.shape[1]
    outputs = np.empty(starts[-1])
    table = np.empty(3 ** differs.sum(axis=1).max())
    spare = np.empty_like(table)
    ternary = np.empty(1 << predictors, np.uint32)
    reachable = np.empty(len(leaves), np.uint64)
    places = np.empty(leaves.size + MOST_LEAVES, np.uint32)
    own_barred = np.zeros(leaves.shape, np.uint16)
    for pair in range(len(differs)):
        for predictor in range(predictors):
            # Only an unknown field changes from one pair's completion to the next.
            if pair == 0 or own[pair, predictor] != own[pair - 1, predictor]:
                _mark_barred(own_barred, masks[own[pair, predictor]], predictor)
        count = _list_reachable(masks, own[pair], other[pair], reachable, places)
        cells = _fill_ternary(differs[pair], ternary)
        table[:cells] = 0.0
        # A predictor that bars the background must come from the patient (digit 1), and the other way round (2).
        needs_own = other_barred[pair].ravel()
        needs_other = own_barred.ravel()
        values = leaves.ravel()
        for place in places[:count]:
            table[ternary[needs_own[place]] + np.uint32(2) * ternary[needs_other[place]]] += values[place]
        _fold_either(table, spare, cells, outputs[starts[pair] : starts[pair + 1]])
    return outputs


@kernel
def _list_reachable(masks: Array, own: Array, other: Array, reachable: Array, places: Array) -> int:
    """Put in `places` the flat index of each leaf that some mix of two patients reaches. Gives their number."""
    reachable[:] = ~np.uint64(0)
    for predictor in range(len(own)):
        mine, theirs = masks[own[predictor]], masks[other[predictor]]
        for tree in range(len(reachable)):
            reachable[tree] &= mine[tree] | theirs[tree]
    return list_leaves(reachable, places)


@kernel
def _fill_ternary(differs: Array, ternary: Array) -> int:
    """For each set of predictors, as bits: the base-3 number with a 1 at each of its players. Gives 3 ** players."""
    ternary[0] = 0
    power = 1
    for predictor in range(len(differs)):
        half = 1 << predictor
        lower, upper = ternary[:half], ternary[half : 2 * half]
        for members in range(half):
            upper[members] = lower[members] + np.uint32(power * differs[predictor])
        power *= 3 if differs[predictor] else 1
    return power


@kernel
def _fold_either(table: Array, spare: Array, size: int, output: Array) -> None:
    """Turn each digit (0 either, 1 patient's, 2 background's) into a bit: out = either + 2's, in = either + 1's."""
    blocks = 1
    while size > 1:
        size //= 3
        for block in range(blocks):
            source = table[3 * block * size :]
            target = spare[2 * block * size :]
            for cell in range(size):
                target[cell] = source[cell] + source[2 * size + cell]
                target[size + cell] = source[cell] + source[size + cell]
        table, spare = spare, table
        blocks *= 2
    for coalition in range(blocks):
        output[coalition] = table[coalition]
