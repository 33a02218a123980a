"""A random survival forest with log-rank splits (Ishwaran et al. 2008), on binned predictors and binned times.

The Python forests for censored times are GPL, and slow.
"""

from dataclasses import replace

import numpy as np

from eroc.arrays import Array, kernel
from eroc.fitting.flatten import Nodes, flatten
from eroc.fitting.sample import MOST_BINS, Sample
from eroc.fitting.survival.intervals import Intervals
from eroc.results.settings import SurvivalForestSettings
from eroc.risk.trees import MOST_LEAVES, Trees

TREES = 300
_TUNING_TREES = 80
_MOST_NODES = 2 * MOST_LEAVES - 1


def _grow(
    sample: Sample, times: Intervals, settings: SurvivalForestSettings, trees: int, seed: int
) -> tuple[Array, ...]:
    """Each tree's nodes, the relative hazards of its leaves, and each patient's out-of-bag log relative hazards."""
    columns = np.isin(sample.encoding.owner, settings.predictors).nonzero()[0]
    expected = times.exposure * np.exp(times.log_baseline())
    binned, happened = np.ascontiguousarray(sample.binned.T, np.uint8), times.events.sum(axis=1) > 0
    shape = min(settings.columns_per_split, len(columns)), settings.smallest_leaf
    nodes, hazards, unseen = _forest(
        binned, columns, times.last, happened, expected, *shape, trees, np.random.default_rng(seed)
    )
    return nodes, hazards, np.log(unseen)


def fit_survival_forest(
    sample: Sample, times: Intervals, settings: SurvivalForestSettings, seed: int, trees: int = TREES
) -> tuple[Trees, Array]:
    nodes, hazards, unseen = _grow(sample, times, settings, trees, seed)
    sizes = (nodes[:, 0] >= 0).sum(axis=1) * 2 + 1
    # Flattening renumbers the leaves, so it is given each leaf's number here as its value.
    numbered = flatten([Nodes(*tree[:, :size]) for tree, size in zip(nodes, sizes, strict=True)], sample)
    leaves = np.take_along_axis(hazards, numbered.leaves.astype(int)[:, :, None], axis=1) / trees
    return Trees(numbered.masks, leaves.astype(np.float32)), unseen


def tune_survival_forest(sample: Sample, times: Intervals, seed: int) -> SurvivalForestSettings:
    """By out-of-bag likelihood: first the shape of the trees, then backward elimination of predictors."""

    def best_of(candidates: list[SurvivalForestSettings]) -> tuple[float, SurvivalForestSettings]:
        losses = [times.loss(_grow(sample, times, each, _TUNING_TREES, seed)[2]) for each in candidates]
        return min(losses), candidates[int(np.argmin(losses))]

    everything, columns = tuple(range(sample.values.shape[1])), sample.binned.shape[1]
    widths = sorted({round(columns**0.5), (columns + 1) // 2})
    least, best = best_of(
        [SurvivalForestSettings(everything, width, leaf) for width in widths for leaf in (10, 20, 40)]
    )
    while len(kept := best.predictors) > 1:
        loss, smaller = best_of([replace(best, predictors=kept[:i] + kept[i + 1 :]) for i in range(len(kept))])
        if loss >= least:
            break
        least, best = loss, smaller
    return best


@kernel
def _forest(
    binned: Array,
    columns: Array,
    last: Array,
    happened: Array,
    expected: Array,
    per_split: int,
    smallest: int,
    trees: int,
    random: np.random.Generator,
) -> tuple[Array, Array, Array]:
    patients, intervals = expected.shape
    nodes = np.full((trees, 5, _MOST_NODES), -1)
    hazards = np.ones((trees, MOST_LEAVES, intervals), np.float32)
    unseen, unseen_count = np.zeros((patients, intervals)), np.zeros(patients)
    for tree in range(trees):
        bag = np.zeros(patients)
        for _ in range(patients):
            bag[int(random.random() * patients)] += 1
        rows, spans = _tree(binned, columns, last, happened, intervals, bag, per_split, smallest, random, nodes[tree])
        leaf = 0
        for node in range(len(spans)):
            if nodes[tree, 0, node] < 0:
                members, hazard = rows[spans[node, 0] : spans[node, 1]], hazards[tree, leaf]
                _leaf_hazards(members, bag, last, happened, expected, hazard)
                nodes[tree, 4, node] = leaf
                leaf += 1
                for patient in members:
                    if bag[patient] == 0:
                        unseen_count[patient] += 1
                        for interval in range(intervals):
                            unseen[patient, interval] += hazard[interval]
    for patient in range(patients):
        for interval in range(intervals):
            unseen[patient, interval] = (
                unseen[patient, interval] / unseen_count[patient] if unseen_count[patient] else 1
            )
    return nodes, hazards, unseen


@kernel
def _leaf_hazards(members: Array, bag: Array, last: Array, happened: Array, expected: Array, hazard: Array) -> None:
    """Observed over expected events by interval, drawn towards the leaf's overall ratio where few are at risk."""
    observed, due = np.zeros(len(hazard)), np.zeros(len(hazard))
    for patient in members:
        if happened[patient]:
            observed[last[patient]] += bag[patient]
        for interval in range(len(hazard)):
            due[interval] += bag[patient] * expected[patient, interval]
    overall = (observed.sum() + 0.5) / (due.sum() + 0.5)
    for interval in range(len(hazard)):
        hazard[interval] = (observed[interval] + overall) / (due[interval] + 1)


@kernel
def _tree(
    binned: Array,
    columns: Array,
    last: Array,
    happened: Array,
    intervals: int,
    bag: Array,
    per_split: int,
    smallest: int,
    random: np.random.Generator,
    nodes: Array,
) -> tuple[Array, Array]:
    """Split the most promising leaf until none is left or the tree is full. Gives each node's span of `rows`."""
    rows, spans = np.arange(len(bag)), np.zeros((_MOST_NODES, 2), np.int64)
    gains, work = np.zeros(_MOST_NODES), np.empty((MOST_BINS + 4, intervals + 2))
    spans[0, 1], count, examined = len(bag), 1, 0
    while True:
        for node in range(examined, count):
            for pick in range(per_split):
                other = pick + int(random.random() * (len(columns) - pick))
                columns[pick], columns[other] = columns[other], columns[pick]
            members = rows[spans[node, 0] : spans[node, 1]]
            split = _best_split(members, binned, columns[:per_split], last, happened, bag, smallest, work)
            gains[node], nodes[2, node], nodes[3, node] = split
        node, examined = int(gains.argmax()), count
        if gains[node] <= 0 or count == _MOST_NODES:
            return rows, spans[:count]
        middle, codes = spans[node, 0], binned[nodes[2, node]]
        for place in range(spans[node, 0], spans[node, 1]):
            if codes[rows[place]] <= nodes[3, node]:
                rows[middle], rows[place] = rows[place], rows[middle]
                middle += 1
        gains[node], nodes[0, node], nodes[1, node] = 0, count, count + 1
        spans[count, 0], spans[count, 1], spans[count + 1, 0], spans[count + 1, 1] = (
            spans[node, 0],
            middle,
            middle,
            spans[node, 1],
        )
        count += 2


@kernel
def _best_split(
    members: Array, binned: Array, columns: Array, last: Array, happened: Array, bag: Array, smallest: int, work: Array
) -> tuple[float, int, int]:
    """The log-rank chi-square, column and threshold. A row of `work` counts exits by interval, then events."""
    events = work.shape[1] - 1
    left, hazard, spread, at_risk = work[MOST_BINS], work[MOST_BINS + 1], work[MOST_BINS + 2], work[MOST_BINS + 3]
    hazard[:], at_risk[:] = 0.0, 0.0
    for patient in members:
        at_risk[last[patient]] += bag[patient]
        hazard[last[patient]] += bag[patient] * happened[patient]
    total = 0.0
    for interval in range(events - 1, -1, -1):
        total += at_risk[interval]
        at_risk[interval], deaths = total, hazard[interval]
        hazard[interval] = deaths / max(total, 1)
        spread[interval] = deaths * (total - deaths) / max(total * total * (total - 1), 1)
    best, best_column, best_code = 0.0, 0, 0
    for column in columns[: len(columns) * (total >= 2 * smallest)]:
        codes, present = binned[column], np.uint64(0)
        for patient in members:
            if bag[patient]:
                bit = np.uint64(1) << np.uint64(codes[patient])
                if not present & bit:
                    work[codes[patient]] = 0.0
                    present |= bit
                work[codes[patient], last[patient]] += bag[patient]
                work[codes[patient], events] += bag[patient] * happened[patient]
        left[:] = 0.0
        for code in range(MOST_BINS):
            if not present & (np.uint64(1) << np.uint64(code)):
                continue
            left[events] += work[code, events]
            excess, variance, size = left[events], 0.0, 0.0
            for interval in range(events - 1, -1, -1):
                left[interval] += work[code, interval]
                size += left[interval]
                excess -= size * hazard[interval]
                variance += size * (at_risk[interval] - size) * spread[interval]
            if smallest <= size <= total - smallest and variance > 1e-9 and excess * excess > best * variance:
                best, best_column, best_code = excess * excess / variance, column, code
    return best, best_column, best_code
