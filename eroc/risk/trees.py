"""Forests and boosters in one format, scored by one kernel.

A tree has at most 64 leaves, so a set of leaves is one machine word. For each bin of each predictor, `masks` holds
the leaves that a patient in that bin can reach. The AND over a patient's predictors leaves one bit: their leaf.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numba.cpython.unsafe import numbers

from eroc.arrays import Array, kernel

trailing_zeros: Any = numbers.trailing_zeros

MOST_LEAVES = 64
_TREES_PER_TILE = 128  # keeps a tile's masks and leaves in the processor's cache


@dataclass(frozen=True, eq=False)
class Bins:
    """Each predictor's cut points, padded with infinity. A value at a cut point falls in the lower bin."""

    cuts: Array

    @cached_property
    def starts(self) -> Array:
        """Each predictor's first row in a table of masks, then the table's length."""
        return np.concatenate([[0], np.cumsum(np.isfinite(self.cuts).sum(axis=1) + 1)])

    def rows(self, values: Array) -> Array:
        return _mask_rows(self.cuts, self.starts, np.ascontiguousarray(values))

    def codes(self, values: Array) -> Array:
        codes: Array = self.rows(values) - self.starts[:-1]
        return codes


@dataclass(frozen=True, eq=False)
class Trees:
    masks: Array  # uint64: a row per bin, a column per tree
    leaves: Array  # a row per tree; the output is their sum

    def output(self, rows: Array) -> Array:
        return _sum_of_leaves(self.masks, self.leaves, rows)

    def vectors(self, rows: Array) -> Array:
        """The output of trees whose leaves each hold a vector."""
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
def _descend(masks: Array, rows: Array, first_tree: int, reached: Array) -> None:
    reached[:] = ~np.uint64(0)
    for row in rows:
        allowed = masks[row, first_tree:]
        for tree in range(len(reached)):
            reached[tree] &= allowed[tree]


@kernel
def _leaf(reached: np.uint64) -> Any:
    return trailing_zeros(reached) & np.uint64(MOST_LEAVES - 1)


@kernel
def _sum_of_vectors(masks: Array, leaves: Array, rows: Array) -> Array:
    totals = np.zeros((len(rows), leaves.shape[2]))
    reached = np.empty(len(leaves), np.uint64)
    for patient in range(len(rows)):
        _descend(masks, rows[patient], 0, reached)
        for tree in range(len(leaves)):
            vector = leaves[tree, _leaf(reached[tree])]
            for place in range(len(vector)):
                totals[patient, place] += vector[place]
    return totals


@kernel
def _sum_of_leaves(masks: Array, leaves: Array, rows: Array) -> Array:
    totals = np.zeros(len(rows))
    reached = np.empty(_TREES_PER_TILE, np.uint64)
    for first in range(0, len(leaves), _TREES_PER_TILE):
        tile = leaves[first : first + _TREES_PER_TILE]
        for patient in range(len(rows)):
            _descend(masks, rows[patient], first, reached[: len(tile)])
            total = 0.0
            for tree in range(len(tile)):
                total += tile[tree, _leaf(reached[tree])]
            totals[patient] += total
    return totals
