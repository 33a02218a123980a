"""Dropping markers that barely vary or that repeat others, by the rules of caret (Kuhn and Johnson 2013).

`values` is samples by markers. Each rule gives a true or false for each marker.
"""

from collections.abc import Iterator

import numpy as np

from eroc.arrays import Array

GREATEST_CORRELATION = 0.95
_FREQUENCY_RATIO = 95 / 5
_FEW_DISTINCT = 0.1
_COLUMNS_PER_BLOCK = 1024  # the whole correlation matrix of a transcriptome would take gigabytes


def near_zero_variance(values: Array) -> Array:
    """Constant, or with few distinct values of which the commonest is over 19 times as common as the next."""
    distinct = (np.diff(np.sort(values, axis=0), axis=0) > 0).sum(axis=0) + 1
    flat: Array = distinct == 1
    for column in ((distinct <= _FEW_DISTINCT * len(values)) & ~flat).nonzero()[0]:
        second, first = np.sort(np.unique(values[:, column], return_counts=True)[1])[-2:]
        flat[column] = first / second > _FREQUENCY_RATIO
    return flat


def unit_columns(values: Array) -> Array:
    """u = (x - mean x) / ‖x - mean x‖ for each column, so that UᵀU is the correlation matrix."""
    centred = values - values.mean(axis=0)
    units: Array = (centred / np.linalg.norm(centred, axis=0)).astype(np.float32)
    return units


def redundant(values: Array) -> Array:
    """Of each pair that correlates too closely, the one that correlates more with everything else.

    Marker j goes if some k has |r_jk| > 0.95 and a lower mean |r|, as in caret's findCorrelation(exact = FALSE).
    """
    units = unit_columns(values)

    def blocks() -> Iterator[tuple[slice, Array]]:
        for start in range(0, units.shape[1], _COLUMNS_PER_BLOCK):
            block = slice(start, start + _COLUMNS_PER_BLOCK)
            yield block, np.abs(units[:, block].T @ units)

    rank = np.concatenate([each.mean(axis=1) for _, each in blocks()]).argsort(kind="stable").argsort()
    return np.concatenate(
        [((each > GREATEST_CORRELATION) & (rank < rank[at, None])).any(axis=1) for at, each in blocks()]
    )


def passes_filters(values: Array) -> Array:
    kept = ~near_zero_variance(values)
    if kept.any():
        kept[kept] = ~redundant(values[:, kept])
    return kept
