"""Estimators and measures for times to an event. A curve's value on a day counts the events before that day."""

from dataclasses import replace

import numpy as np

from eroc.arrays import Array, kernel
from eroc.metrics.censoring import censoring_weights
from eroc.metrics.scores import brier
from eroc.reading.outcomes import CENSORED, EVENT, Outcomes
from eroc.results.curves import ObservedCurves

_FEWEST_FOLLOWED = 20
_SMALLEST_SHARE_FOLLOWED = 0.1


def supported_days(outcomes: Outcomes) -> float:
    """The last day on which a tenth of the patients, and at least 20, were still followed and free of the event."""
    followed = max(_FEWEST_FOLLOWED, round(_SMALLEST_SHARE_FOLLOWED * len(outcomes)))
    return float(np.floor(np.sort(outcomes.timed_days)[-followed])) if followed <= len(outcomes) else 0.0


def observed_curves(outcomes: Outcomes, days: Array) -> ObservedCurves:
    times, place = np.unique(outcomes.timed_days, return_inverse=True)
    at_risk = np.bincount(place)[::-1].cumsum()[::-1]
    own, either = (
        np.bincount(place, ended) / at_risk for ended in (outcomes.status == EVENT, outcomes.status != CENSORED)
    )
    free_before = np.r_[1, (1 - either).cumprod()[:-1]]
    passed = np.searchsorted(times, days)
    return ObservedCurves(
        aalen_johansen=np.r_[0, (free_before * own).cumsum()][passed],
        kaplan_meier=np.r_[0, 1 - (1 - own).cumprod()][passed],
        nelson_aalen=np.r_[0, -np.expm1(-own.cumsum())][passed],
    )


class Concordance:
    """Harrell's and Uno's concordance in n log n, as R's survival::concordance. A higher score means a sooner event."""

    def __init__(self, outcomes: Outcomes, score: Array) -> None:
        self._outcomes = replace(outcomes, status=(outcomes.status == EVENT).astype(float))
        self._order = np.lexsort([self._outcomes.status, -outcomes.timed_days])
        self._ranks = np.unique(score, return_inverse=True)[1][self._order]

    def harrell(self, counts: Array) -> Array:
        """For each row of `counts`."""
        return self._weighted(counts, counts * self._outcomes.status)

    def uno(self, counts: Array, last_day: float) -> Array:
        """Uno et al. (2011), over the events before `last_day`."""
        truncated = replace(self._outcomes, horizon=last_day)
        weights = censoring_weights(truncated, counts) * truncated.event
        return self._weighted(counts, weights**2 / np.maximum(counts, 1))

    def _weighted(self, counts: Array, as_first: Array) -> Array:
        order = self._order
        outcomes = self._outcomes
        fixed = outcomes.timed_days[order], outcomes.status[order], self._ranks
        return np.array(
            [_concordance(*fixed, *pair) for pair in zip(counts[:, order], as_first[:, order], strict=True)]
        )


@kernel
def _concordance(days: Array, event: Array, ranks: Array, counts: Array, as_first: Array) -> float:
    """From the last day back, with those who lasted longer in a Fenwick tree by rank of score."""
    tree = np.zeros(len(ranks) + 1)
    at_rank = np.zeros(len(ranks))
    agreeing = pairs = later = 0.0
    start = 0
    while start < len(days):
        end = start
        while end < len(days) and days[end] == days[start] and event[end] == event[start]:
            lower = at_rank[ranks[end]] / 2
            node = ranks[end]
            while node > 0 and as_first[end] > 0:
                lower += tree[node]
                node &= node - 1
            agreeing += as_first[end] * lower
            pairs += as_first[end] * later
            end += 1
        for patient in range(start, end):
            later += counts[patient]
            at_rank[ranks[patient]] += counts[patient]
            node = ranks[patient] + 1
            while node < len(tree):
                tree[node] += counts[patient]
                node += node & -node
        start = end
    return agreeing / pairs if pairs > 0 else np.nan


def time_lost(days: Array, curves: Array) -> Array:
    """The area under each curve, which ranks patients over the whole of follow-up."""
    area: Array = np.trapezoid(curves, days, axis=1)
    return area


def integrated_brier(outcomes: Outcomes, days: Array, curves: Array) -> float:
    """Graf et al. (1999), over the span of `days`."""
    by_day = [replace(outcomes, horizon=day) for day in days]
    scores = [brier(each.event, risk, censoring_weights(each)) for each, risk in zip(by_day, curves.T, strict=True)]
    return float(np.trapezoid(scores, days) / (days[-1] - days[0]))
