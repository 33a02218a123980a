"""Trees' outputs for the many completions of patients with Unknowns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eroc.arrays import Array, kernel
from eroc.risk.population import first_equal_rows
from eroc.risk.trees import MOST_LEAVES, Bins, Trees, descend, list_leaves, sum_reached, trailing_zeros

_FEWEST_TO_SWEEP = 5  # with fewer completions, scoring each is quicker


@dataclass(frozen=True, eq=False)
class Sweeper:
    trees: Trees
    bins: Bins

    @cached_property
    def _spans(self) -> tuple[Array, Array]:
        return _leaf_spans(self.trees.masks, self.bins.starts)

    def output(self, rows: Array, starts: Array) -> Array:
        """As `Trees.output`. Patient i's completions are rows[starts[i] : starts[i + 1]]."""
        return _sum_over_completions(self.trees.masks, self.trees.leaves, *self._spans, self.bins.starts, rows, starts)


@kernel
def _leaf_spans(masks: Array, starts: Array) -> tuple[Array, Array]:
    """(predictors, flat leaves, 2): each leaf's first bin and the one after its last.

    Also, for each predictor, whether every leaf takes all the bins between, as an unordered category's may not.
    """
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
    known = np.empty(len(leaves), np.uint64)
    reached = np.empty(len(leaves), np.uint64)
    places = np.empty(leaves.size + MOST_LEAVES, np.uint32)
    by_bin = np.empty(np.diff(bin_starts).max() + 1)
    for patient in range(len(starts) - 1):
        own = rows[starts[patient] : starts[patient + 1]]
        output = totals[starts[patient] : starts[patient + 1]]
        widths = _widths(own)
        swept = int(np.argmax(widths * unbroken))
        others = np.flatnonzero(widths * (np.arange(len(widths)) != swept))
        group, sizes = _groups(own, others)
        descend(masks, own[0][widths == 0], 0, known)
        for first in range(len(own)):
            sweeping = unbroken[swept] and sizes[group[first]] >= _FEWEST_TO_SWEEP
            if sweeping and group[first] != first:
                continue
            _narrow(known, masks, own[first], others, reached)
            if not sweeping:
                output[first] = _sum_with(leaves, reached, masks[own[first, swept]])
                continue
            _sweep(leaves.ravel(), spans[swept], places[: list_leaves(reached, places)], by_bin)
            for completion in range(first, len(own)):
                if group[completion] == first:
                    output[completion] = by_bin[own[completion, swept] - bin_starts[swept]]
    return totals


@kernel
def _sweep(values: Array, spans: Array, places: Array, by_bin: Array) -> None:
    by_bin[:] = 0.0
    for place in places:
        by_bin[spans[place, 0]] += values[place]
        by_bin[spans[place, 1]] -= values[place]
    for code in range(1, len(by_bin)):
        by_bin[code] += by_bin[code - 1]


@kernel
def _widths(completions: Array) -> Array:
    """For each predictor, the furthest that any completion's bin is from the first one's."""
    widths = np.zeros(completions.shape[1], np.int64)
    for completion in range(1, len(completions)):
        for predictor in range(len(widths)):
            distance = abs(completions[completion, predictor] - completions[0, predictor])
            widths[predictor] = max(widths[predictor], distance)
    return widths


@kernel
def _groups(completions: Array, predictors: Array) -> tuple[Array, Array]:
    """For each completion, the first that agrees with it on these predictors; and how many each first one leads."""
    group = first_equal_rows(completions, predictors)
    sizes = np.zeros(len(group), np.int64)
    for first in group:
        sizes[first] += 1
    return group, sizes


@kernel
def _narrow(known: Array, masks: Array, row: Array, predictors: Array, reached: Array) -> None:
    for tree in range(len(known)):
        reached[tree] = known[tree]
    for predictor in predictors:
        allowed = masks[row[predictor]]
        for tree in range(len(known)):
            reached[tree] &= allowed[tree]


@kernel
def _sum_with(leaves: Array, reached: Array, allowed: Array) -> float:
    for tree in range(len(reached)):
        reached[tree] &= allowed[tree]
    return sum_reached(leaves, reached)
