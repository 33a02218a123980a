"""Small counts, which could point to a person, and so are kept out of whatever is meant to be shared."""

from collections.abc import Sequence

import numpy as np

from eroc.arrays import Array

FEWEST_SHOWN = 5
Count = int | None  # None is withheld


def is_small(count: float) -> bool:
    return 0 < count < FEWEST_SHOWN


def shown(count: Count) -> Count:
    """For a count that is no part of a published total."""
    return None if count is None or is_small(count) else count


def withheld(counts: Sequence[Count], last_resort: int | None = None) -> list[Count]:
    """For counts whose total is published."""
    hidden = cells_to_withhold([[count] for count in counts], last_resort)
    return [None if hide else count for count, hide in zip(counts, hidden, strict=True)]


def cells_to_withhold(table: Sequence[Sequence[Count]], last_resort: int | None = None) -> Array:
    """Which rows of `table` (cells, groups) to withhold, given that each group's total is published.

    Those with a small count go. Then the next smallest do, until in each group the withheld counts add up to none,
    or to at least five in at least two cells, so that subtraction gives nothing. The row `last_resort` goes last.
    """
    counts = np.array(table, float)
    hidden = np.asarray(np.isnan(counts).any(axis=1))
    if hidden.any():  # this has been done already
        return hidden
    hidden |= ((counts > 0) & (counts < FEWEST_SHOWN)).any(axis=1)
    by_size = sorted(range(len(counts)), key=lambda row: (row == last_resort, counts[row].sum()))
    for row in by_size:
        alone = (counts[hidden] > 0).sum(axis=0) == 1
        exposed = alone | np.array([is_small(total) for total in counts[hidden].sum(axis=0)])
        hidden[row] |= (counts[row, exposed] > 0).any()
    return hidden


def safe_thresholds(event: Array, score: Array, thresholds: Array, preferred: Sequence[int] = ()) -> Array:
    """Which thresholds' figures can be given. `event` and `score` are of the patients whose outcome is known.

    Two thresholds' figures differ by the outcomes of the patients between them. So neighbours must have between them
    none or at least five with the event, and none or at least five without. Those at `preferred` places go first.
    """
    below = np.array([np.searchsorted(np.sort(score[event == kind]), thresholds) for kind in (0, 1)]).T
    accepted = np.array([[0, 0], [(event == 0).sum(), (event == 1).sum()]])
    safe = np.zeros(len(thresholds), bool)
    for place in [*preferred, *range(len(thresholds))]:
        gaps = np.abs(accepted - below[place])
        if not ((gaps > 0) & (gaps < FEWEST_SHOWN)).any():
            safe[place] = True
            accepted = np.vstack([accepted, below[place]])
    return safe
