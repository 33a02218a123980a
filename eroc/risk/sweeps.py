"""Trees' outputs for the many completions of patients with Unknowns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eroc.arrays import Array, kernel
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
        swept = int(np.argmax(widths * unbroken))
        descend(masks, own[0][widths == 0], 0, known)
        done = np.zeros(len(own), np.bool_)
        for first in range(len(own)):
            if done[first]:
                continue
            alike = _alike(own, first, unknown, swept)
            sweeping = unbroken[swept] and len(alike) >= _FEWEST_TO_SWEEP
            _narrow(known, masks, own[first], unknown, swept if sweeping else -1, reached)
            if not sweeping:
                output[first] = sum_reached(leaves, reached)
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
