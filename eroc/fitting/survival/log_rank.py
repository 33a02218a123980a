"""The split of a node with the greatest log-rank statistic: the rule of Ishwaran et al. (2008).

In each interval the node has n patients at risk and d events, and a split sends m of the n to the left. Then

    chi-square = (events on the left - sum of m d / n)^2 / sum of m (n - m) d (n - d) / (n^2 (n - 1)).

Predictors and times are both binned, so one pass over the patients fills a histogram (bins, intervals), and running
totals over its bins score every threshold. A patient counts as many times as the bootstrap drew them: `bag`.
"""

from typing import NamedTuple

import numpy as np

from eroc.arrays import Array, kernel
from eroc.fitting.sample import MOST_BINS

_LEAST_VARIANCE = 1e-9


class BinnedPatients(NamedTuple):
    codes: Array  # uint8 (columns, patients): bin numbers
    last: Array  # (patients): as `Intervals.last`
    happened: Array  # (patients): whether the event came within the grid
    expected: Array  # (patients, intervals): events, at the whole cohort's hazard


class Scratch(NamedTuple):
    """Arrays that every node reuses. A slot is an interval, or the time after the last."""

    at_risk: Array  # (slots): n
    hazard: Array  # (slots): d / n
    spread: Array  # (slots): d (n - d) / (n^2 (n - 1))
    exits: Array  # (bins, slots): patients whose follow-up ends there
    events: Array  # (bins)
    left_exits: Array  # (slots): `exits`, summed over the bins up to a threshold


@kernel
def new_scratch(intervals: int) -> Scratch:
    slots = intervals + 1
    return Scratch(
        at_risk=np.empty(slots),
        hazard=np.empty(slots),
        spread=np.empty(slots),
        exits=np.empty((MOST_BINS, slots)),
        events=np.empty(MOST_BINS),
        left_exits=np.empty(slots),
    )


@kernel
def best_split(
    patients: BinnedPatients, bag: Array, members: Array, columns: Array, smallest_leaf: int, scratch: Scratch
) -> tuple[float, int, int]:
    """The chi-square (0 if no split is allowed), the column, and the last bin that goes left."""
    best = 0.0
    best_column = best_threshold = 0
    size = _life_table(patients, bag, members, scratch)
    if size >= 2 * smallest_leaf:
        for column in columns:
            occupied = _histogram(patients, bag, members, column, scratch)
            best, threshold = _better_threshold(occupied, size, smallest_leaf, best, scratch)
            if threshold >= 0:
                best_column = column
                best_threshold = threshold
    return best, best_column, best_threshold


@kernel
def _life_table(patients: BinnedPatients, bag: Array, members: Array, scratch: Scratch) -> float:
    """Fill `at_risk`, `hazard` and `spread`, which no split changes. Gives the node's size."""
    # Each slot's counts are replaced in place once they have been read.
    exits = scratch.at_risk
    events = scratch.hazard
    exits[:] = 0.0
    events[:] = 0.0
    for patient in members:
        exits[patients.last[patient]] += bag[patient]
        events[patients.last[patient]] += bag[patient] * patients.happened[patient]
    at_risk = 0.0
    for slot in range(len(exits) - 1, -1, -1):
        at_risk += exits[slot]
        failed = events[slot]
        scratch.at_risk[slot] = at_risk
        scratch.hazard[slot] = failed / max(at_risk, 1)
        scratch.spread[slot] = failed * (at_risk - failed) / max(at_risk * at_risk * (at_risk - 1), 1)
    return at_risk


@kernel
def _histogram(patients: BinnedPatients, bag: Array, members: Array, column: int, scratch: Scratch) -> np.uint64:
    """Fill `exits` and `events`. Gives a bit for each occupied bin: only those are cleared, and later read."""
    codes = patients.codes[column]
    occupied = np.uint64(0)
    for patient in members:
        if bag[patient]:
            code = codes[patient]
            bit = np.uint64(1) << np.uint64(code)
            if not occupied & bit:
                scratch.exits[code] = 0.0
                scratch.events[code] = 0.0
                occupied |= bit
            scratch.exits[code, patients.last[patient]] += bag[patient]
            scratch.events[code] += bag[patient] * patients.happened[patient]
    return occupied


@kernel
def _better_threshold(
    occupied: np.uint64, size: float, smallest_leaf: int, best: float, scratch: Scratch
) -> tuple[float, int]:
    """The greatest chi-square and its threshold; or `best` and -1, if none beats that."""
    threshold = -1
    left_events = 0.0
    scratch.left_exits[:] = 0.0
    for code in range(MOST_BINS):
        if not occupied & (np.uint64(1) << np.uint64(code)):
            continue
        left_events += scratch.events[code]
        excess = left_events
        variance = 0.0
        on_left = 0.0  # m; going back in time, it grows to the left child's size
        for slot in range(len(scratch.left_exits) - 1, -1, -1):
            scratch.left_exits[slot] += scratch.exits[code, slot]
            on_left += scratch.left_exits[slot]
            excess -= on_left * scratch.hazard[slot]
            variance += on_left * (scratch.at_risk[slot] - on_left) * scratch.spread[slot]
        allowed = smallest_leaf <= on_left <= size - smallest_leaf
        if allowed and variance > _LEAST_VARIANCE and excess * excess > best * variance:
            best = excess * excess / variance
            threshold = code
    return best, threshold
