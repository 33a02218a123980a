"""Growing the survival forest's trees, each on a bootstrap sample, best split first.

The patients of a node are a span of one list, `rows`, which each split partitions in place. Patients who are out of
the bag go down with the rest at weight 0, so their leaves are known without a second pass.
"""

import numpy as np

from eroc.arrays import Array, kernel
from eroc.fitting.survival.log_rank import BinnedPatients, best_split, new_scratch
from eroc.risk.trees import MOST_LEAVES

LEFT, RIGHT, COLUMN, THRESHOLD, LEAF = range(5)  # the rows of a tree's nodes, in the order of `flatten.Nodes`
_MOST_NODES = 2 * MOST_LEAVES - 1


@kernel
def grow_trees(
    patients: BinnedPatients,
    columns: Array,
    per_split: int,
    smallest_leaf: int,
    trees: int,
    random: np.random.Generator,
) -> tuple[Array, Array, Array]:
    """Nodes (trees, 5, nodes), and relative hazards: (trees, leaves, intervals), then out of bag (patients, intervals).

    A patient who was in every bag gets a relative hazard of 1.
    """
    count, intervals = patients.expected.shape
    nodes = np.full((trees, LEAF + 1, _MOST_NODES), -1)
    hazards = np.ones((trees, MOST_LEAVES, intervals), np.float32)
    unseen = np.zeros((count, intervals))
    times_unseen = np.zeros(count)
    for tree in range(trees):
        bag = _draw_bag(count, random)
        rows, starts, ends = _grow_tree(patients, bag, columns, per_split, smallest_leaf, random, nodes[tree])
        leaf = 0
        for node in range(len(starts)):
            if nodes[tree, LEFT, node] < 0:
                members = rows[starts[node] : ends[node]]
                _leaf_hazards(patients, bag, members, hazards[tree, leaf])
                _add_out_of_bag(bag, members, hazards[tree, leaf], unseen, times_unseen)
                nodes[tree, LEAF, node] = leaf
                leaf += 1
    for patient in range(count):
        for interval in range(intervals):
            total = unseen[patient, interval]
            unseen[patient, interval] = total / times_unseen[patient] if times_unseen[patient] else 1
    return nodes, hazards, unseen


@kernel
def _draw_bag(count: int, random: np.random.Generator) -> Array:
    """How many times each patient is drawn."""
    bag = np.zeros(count)
    for _ in range(count):
        bag[int(random.random() * count)] += 1
    return bag


@kernel
def _grow_tree(
    patients: BinnedPatients,
    bag: Array,
    columns: Array,
    per_split: int,
    smallest_leaf: int,
    random: np.random.Generator,
    nodes: Array,
) -> tuple[Array, Array, Array]:
    """Fill `nodes` by splitting the most promising leaf until none is left or the tree is full.

    Gives `rows` (patients), and where each node's span of it starts and ends (nodes).
    """
    rows = np.arange(len(bag))
    starts = np.zeros(_MOST_NODES, np.int64)
    ends = np.full(_MOST_NODES, len(bag))
    gains = np.zeros(_MOST_NODES)  # the chi-square of each leaf's best split
    scratch = new_scratch(patients.expected.shape[1])
    count = 1
    examined = 0
    while True:
        for node in range(examined, count):
            members = rows[starts[node] : ends[node]]
            tried = _draw_columns(columns, per_split, random)
            split = best_split(patients, bag, members, tried, smallest_leaf, scratch)
            gains[node], nodes[COLUMN, node], nodes[THRESHOLD, node] = split
        examined = count
        parent = int(gains.argmax())
        if gains[parent] <= 0 or count == _MOST_NODES:
            return rows, starts[:count], ends[:count]
        codes = patients.codes[nodes[COLUMN, parent]]
        middle = _partition(rows, starts[parent], ends[parent], codes, nodes[THRESHOLD, parent])
        left = nodes[LEFT, parent] = count
        right = nodes[RIGHT, parent] = count + 1
        starts[left] = starts[parent]
        ends[left] = starts[right] = middle
        ends[right] = ends[parent]
        gains[parent] = 0
        count += 2


@kernel
def _draw_columns(columns: Array, count: int, random: np.random.Generator) -> Array:
    """Without replacement: the first steps of a Fisher-Yates shuffle, in place."""
    for pick in range(count):
        other = pick + int(random.random() * (len(columns) - pick))
        columns[pick], columns[other] = columns[other], columns[pick]
    return columns[:count]


@kernel
def _partition(rows: Array, start: int, end: int, codes: Array, threshold: int) -> int:
    """Move the patients who go left to the front of the span. Gives where the rest begin."""
    middle = start
    for place in range(start, end):
        if codes[rows[place]] <= threshold:
            rows[middle], rows[place] = rows[place], rows[middle]
            middle += 1
    return middle


@kernel
def _leaf_hazards(patients: BinnedPatients, bag: Array, members: Array, hazard: Array) -> None:
    """Set `hazard` (intervals) to (O + R) / (E + 1), for O observed and E expected events.

    R = (sum of O + 1/2) / (sum of E + 1/2) is the leaf's overall ratio, and prevails where few are at risk.
    """
    observed = np.zeros(len(hazard))
    expected = np.zeros(len(hazard))
    for patient in members:
        if not bag[patient]:
            continue
        if patients.happened[patient]:
            observed[patients.last[patient]] += bag[patient]
        for interval in range(len(hazard)):
            expected[interval] += bag[patient] * patients.expected[patient, interval]
    overall = (observed.sum() + 0.5) / (expected.sum() + 0.5)
    for interval in range(len(hazard)):
        hazard[interval] = (observed[interval] + overall) / (expected[interval] + 1)


@kernel
def _add_out_of_bag(bag: Array, members: Array, hazard: Array, totals: Array, times_unseen: Array) -> None:
    for patient in members:
        if bag[patient] == 0:
            times_unseen[patient] += 1
            for interval in range(len(hazard)):
                totals[patient, interval] += hazard[interval]
