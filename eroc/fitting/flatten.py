"""A library's trees, rewritten as the masks of leaves that `eroc.risk.trees` describes."""

from typing import NamedTuple

import numpy as np

from eroc.arrays import Array, kernel
from eroc.fitting.sample import Sample
from eroc.risk.trees import MOST_LEAVES, Trees


class Nodes(NamedTuple):
    """One tree. Children come after their parent; a leaf's are -1. A value up to the threshold goes left."""

    left: Array
    right: Array
    column: Array
    threshold: Array
    value: Array


def flatten(trees: list[Nodes], sample: Sample, offset: float = 0.0) -> Trees:
    """`offset` is added to every patient's output."""
    starts = np.cumsum([0, *(len(tree.left) for tree in trees)])
    if np.diff(starts).max() >= 2 * MOST_LEAVES:
        raise RuntimeError(f"A tree has more than {MOST_LEAVES} leaves.")
    types = (np.int64, np.int64, np.int64, np.float64, np.float64)
    nodes = [np.concatenate(part).astype(kind) for part, kind in zip(zip(*trees, strict=True), types, strict=True)]
    masks, leaves = _masks(starts, sample.encoding.owner, sample.encoding.level, sample.bins.starts, *nodes)
    leaves[0] += offset
    return Trees(np.ascontiguousarray(masks.T), leaves)


def check_against_library(trees: Trees, sample: Sample, expected: Array, name: str) -> None:
    gap = np.abs(trees.output(sample.bins.rows(sample.values)) - expected).max()
    # xgboost sums in single precision, so each of its trees can add one rounding error.
    rounding = len(trees.leaves) * np.finfo(np.float32).eps * np.abs(expected).max()
    if not gap < 1e-4 + rounding:
        raise RuntimeError(f"The stored {name} differs from the library's own predictions by {gap:.2g}.")


@kernel
def _masks(
    starts: Array,
    owner: Array,
    level: Array,
    bin_starts: Array,
    left: Array,
    right: Array,
    column: Array,
    threshold: Array,
    value: Array,
) -> tuple[Array, Array]:
    """Masks (trees, bins) and leaves (trees, MOST_LEAVES), from all the trees' nodes laid end to end at `starts`.

    Nodes are visited last to first, so children come before their parent and `under` can gather the leaves below each.
    A split then strikes out, for each bin of its predictor, the leaves on the side that the bin does not take.
    """
    masks = np.full((len(starts) - 1, bin_starts[-1]), ~np.uint64(0))
    leaves = np.zeros((len(starts) - 1, MOST_LEAVES))
    under = np.zeros(2 * MOST_LEAVES, np.uint64)
    for tree in range(len(starts) - 1):
        count = 0
        for node in range(starts[tree + 1] - starts[tree] - 1, -1, -1):
            at = starts[tree] + node
            if left[at] < 0:
                under[node] = np.uint64(1) << np.uint64(count)
                leaves[tree, count] = value[at]
                count += 1
                continue
            under[node] = under[left[at]] | under[right[at]]
            predictor = owner[column[at]]
            indicated = level[column[at]]
            for code in range(bin_starts[predictor + 1] - bin_starts[predictor]):
                seen = code if indicated < 0 else int(code == indicated)  # a category has a 0/1 column per level
                not_taken = right[at] if seen <= threshold[at] else left[at]
                masks[tree, bin_starts[predictor] + code] &= ~under[not_taken]
        masks[tree] &= under[0]  # clears the bits beyond the last leaf
    return masks, leaves
