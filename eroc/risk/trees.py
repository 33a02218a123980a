"""Forests and boosters in one format, scored by one kernel.

A tree has at most 64 leaves, so a set of leaves is one machine word. For each bin of each predictor, `masks` holds
the leaves that a patient in that bin can reach. The AND over a patient's predictors leaves one bit: their leaf.
Scoring by masks in place of branches follows QuickScorer (Lucchese et al. 2015).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numba.cpython.unsafe import numbers
from numba.extending import intrinsic

from eroc.arrays import Array, kernel

trailing_zeros: Any = numbers.trailing_zeros

MOST_LEAVES = 64
_TREES_PER_TILE = 128  # keeps a tile's masks and leaves in the processor's cache
_LEAVES_AT_ONCE = 8


@intrinsic
def _count_ones(_context: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


@dataclass(frozen=True, eq=False)
class Bins:
    """Each predictor's cut points, padded with infinity. A value at a cut point falls in the lower bin."""

    cuts: Array  # (predictors, cut points)

    @cached_property
    def starts(self) -> Array:
        """Each predictor's first row in a table of masks, then the table's length."""
        return np.concatenate([[0], np.cumsum(np.isfinite(self.cuts).sum(axis=1) + 1)])

    def rows(self, values: Array) -> Array:
        """(patients, predictors): each value's row in a table of masks."""
        return _mask_rows(self.cuts, self.starts, np.ascontiguousarray(values))

    def codes(self, values: Array) -> Array:
        """(patients, predictors): each value's bin, counted from 0 within its predictor."""
        codes: Array = self.rows(values) - self.starts[:-1]
        return codes


@dataclass(frozen=True, eq=False)
class Trees:
    masks: Array  # uint64: a row per bin, a column per tree
    leaves: Array  # a row per tree; the output is their sum

    def output(self, rows: Array) -> Array:
        return _sum_of_leaves(self.masks, self.leaves, rows)

    def vectors(self, rows: Array) -> Array:
        """(patients, length): the output of trees whose leaves each hold a vector."""
        return _sum_of_vectors(self.masks, self.leaves, rows)


@kernel
def _mask_rows(cuts: Array, starts: Array, values: Array) -> Array:
    rows = np.empty(values.shape, np.int64)
    for patient in range(values.shape[0]):
        for predictor in range(values.shape[1]):
            row = starts[predictor]
            for cut in range(starts[predictor + 1] - starts[predictor] - 1):
                row += values[patient, predictor] > cuts[predictor, cut]
            rows[patient, predictor] = row
    return rows


@kernel
def descend(masks: Array, rows: Array, first_tree: int, reached: Array) -> None:
    """Set `reached` (trees) to the leaves that all these rows of `masks` allow."""
    reached[:] = ~np.uint64(0)
    for row in rows:
        allowed = masks[row, first_tree:]
        for tree in range(len(reached)):
            reached[tree] &= allowed[tree]


@kernel
def _leaf(reached: np.uint64) -> Any:
    """The place of the one set bit. The AND keeps even an empty set, from a damaged file, within the leaves."""
    return trailing_zeros(reached) & np.uint64(MOST_LEAVES - 1)


@kernel
def _sum_of_vectors(masks: Array, leaves: Array, rows: Array) -> Array:
    totals = np.zeros((len(rows), leaves.shape[2]))
    reached = np.empty(len(leaves), np.uint64)
    for patient in range(len(rows)):
        descend(masks, rows[patient], 0, reached)
        for tree in range(len(leaves)):
            vector = leaves[tree, _leaf(reached[tree])]
            for place in range(len(vector)):
                totals[patient, place] += vector[place]
    return totals


@kernel
def _sum_of_leaves(masks: Array, leaves: Array, rows: Array) -> Array:
    """(patients). Every patient goes through one tile of trees before the next tile is loaded."""
    totals = np.zeros(len(rows))
    reached = np.empty(_TREES_PER_TILE, np.uint64)
    for first in range(0, len(leaves), _TREES_PER_TILE):
        tile = leaves[first : first + _TREES_PER_TILE]
        for patient in range(len(rows)):
            descend(masks, rows[patient], first, reached[: len(tile)])
            totals[patient] += sum_reached(tile, reached)
    return totals


@kernel
def list_leaves(reachable: Array, places: Array) -> int:
    """Put in `places` the flat index of each leaf in `reachable` (trees). Gives their number.

    It writes a few at a time, whether or not there are that many, since a branch for each would be mispredicted.
    """
    count = 0
    for tree in range(len(reachable)):
        left = reachable[tree]
        first = np.uint64(tree * MOST_LEAVES)
        place = np.uint64(count)
        count += int(_count_ones(left))  # type: ignore[call-arg]
        while True:
            for _ in range(_LEAVES_AT_ONCE):
                places[place] = first + trailing_zeros(left)
                left &= left - np.uint64(1)  # clears the lowest set bit
                place += np.uint64(1)
            if not left:
                break
    return count


@kernel
def sum_reached(leaves: Array, reached: Array) -> float:
    total = 0.0
    for tree in range(len(leaves)):
        total += leaves[tree, _leaf(reached[tree])]
    return total
