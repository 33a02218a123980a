"""Forests and boosters in one format, scored by one kernel.

A tree has at most 64 leaves, so a set of leaves is one machine word. For each bin of each predictor, `masks` holds
the leaves that a patient in that bin can reach. The AND over a patient's predictors leaves one bit: their leaf.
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
_FEWEST_TO_SWEEP = 5  # with fewer completions, scoring each is quicker
_LEAVES_AT_ONCE = 4


@intrinsic
def _count_ones(_context: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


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

    def completed_output(self, bins: Bins, rows: Array, starts: Array) -> Array:
        """As `output`, for rows that are completions: patient i's are at starts[i] to starts[i + 1]."""
        if len(rows) == len(starts) - 1:
            return self.output(rows)
        if not self._spans:
            self._spans.append(_leaf_spans(self.masks, bins.starts))
        return _sum_over_completions(self.masks, self.leaves, *self._spans[0], bins.starts, rows, starts)

    @cached_property
    def _spans(self) -> list[tuple[Array, Array]]:
        return []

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
            totals[patient] += _sum_reached(tile, reached)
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
        count += np.int64(_count_ones(left))
        while True:
            for _ in range(_LEAVES_AT_ONCE):
                places[place] = first + trailing_zeros(left)
                left &= left - np.uint64(1)
                place += np.uint64(1)
            if not left:
                break
    return count


@kernel
def _leaf_spans(masks: Array, starts: Array) -> tuple[Array, Array]:
    """(predictors, flat leaves, 2): each leaf's first bin and the one after its last; and, for each predictor,
    whether every leaf takes all the bins between, as those of an unordered category do not."""
    spans = np.zeros((len(starts) - 1, masks.shape[1] * MOST_LEAVES, 2), np.uint8)
    unbroken = np.ones(len(spans), np.bool_)
    for predictor in range(len(spans)):
        for code in range(starts[predictor + 1] - starts[predictor]):
            for tree in range(masks.shape[1]):
                left = masks[starts[predictor] + code, tree]
                while left:
                    span = spans[predictor, tree * MOST_LEAVES + np.int64(trailing_zeros(left))]
                    left &= left - np.uint64(1)
                    if span[1] == 0:
                        span[0] = code
                    elif span[1] != code:
                        unbroken[predictor] = False
                    span[1] = code + 1
    return spans, unbroken


@kernel
def _sum_over_completions(
    masks: Array, leaves: Array, spans: Array, unbroken: Array, bin_starts: Array, rows: Array, starts: Array
) -> Array:
    """Completions that differ in one predictor alone share their work.

    With the other predictors fixed, each reachable leaf covers a span of that one's bins. Adding its value at the
    span's start and taking it off at the end, the running sum gives the output in every bin at once.
    """
    totals = np.empty(len(rows))
    values = leaves.ravel()
    known = np.empty(len(leaves), np.uint64)
    reached = np.empty(len(leaves), np.uint64)
    places = np.empty(leaves.size + MOST_LEAVES, np.uint32)
    steps = np.empty(257)
    for patient in range(len(starts) - 1):
        own = rows[starts[patient] : starts[patient + 1]]
        output = totals[starts[patient] : starts[patient + 1]]
        widths = _widths(own)
        unknown = np.flatnonzero(widths)
        swept = np.argmax(widths * unbroken)
        _descend(masks, own[0][widths == 0], 0, known)
        done = np.zeros(len(own), np.bool_)
        for first in range(len(own)):
            if done[first]:
                continue
            alike = _alike(own, first, unknown, swept)
            sweeping = unbroken[swept] and len(alike) >= _FEWEST_TO_SWEEP
            _narrow(known, masks, own[first], unknown, swept if sweeping else -1, reached)
            if not sweeping:
                output[first] = _sum_reached(leaves, reached)
                continue
            steps[:] = 0.0
            span = spans[swept]
            for place in places[: list_leaves(reached, places)]:
                steps[span[place, 0]] += values[place]
                steps[span[place, 1]] -= values[place]
            by_bin = steps[: bin_starts[swept + 1] - bin_starts[swept]].cumsum()
            for completion in alike:
                output[completion] = by_bin[own[completion, swept] - bin_starts[swept]]
                done[completion] = True
    return totals


@kernel
def _widths(completions: Array) -> Array:
    """For each predictor, how many bins apart the completions are."""
    widths = np.empty(completions.shape[1], np.int64)
    for predictor in range(len(widths)):
        widths[predictor] = completions[:, predictor].max() - completions[:, predictor].min()
    return widths


@kernel
def _alike(completions: Array, first: int, unknown: Array, swept: int) -> Array:
    """The completions, from `first` on, that differ from it only in the swept predictor."""
    alike = np.empty(len(completions), np.int64)
    count = 0
    for other in range(first, len(completions)):
        same = True
        for predictor in unknown:
            same &= predictor == swept or completions[other, predictor] == completions[first, predictor]
        alike[count] = other
        count += same
    return alike[:count]


@kernel
def _narrow(known: Array, masks: Array, row: Array, unknown: Array, left_open: int, reached: Array) -> None:
    for tree in range(len(known)):
        reached[tree] = known[tree]
    for predictor in unknown:
        if predictor != left_open:
            allowed = masks[row[predictor]]
            for tree in range(len(known)):
                reached[tree] &= allowed[tree]


@kernel
def _sum_reached(leaves: Array, reached: Array) -> float:
    total = 0.0
    for tree in range(len(leaves)):
        total += leaves[tree, _leaf(reached[tree])]
    return total
