"""Estimators and measures for times to an event. A curve's value on a day counts the events before that day."""

from dataclasses import replace
from typing import Any

import numpy as np

from eroc.arrays import Array, kernel
from eroc.metrics.censoring import censoring_weights
from eroc.metrics.estimate import UNDEFINED, Estimate
from eroc.metrics.performance import auc_estimate, bootstrap
from eroc.metrics.scores import brier, weighted_mean
from eroc.metrics.selection import wilson
from eroc.metrics.sufficiency import FEWEST_TO_MEASURE, measurable
from eroc.reading.cohort import Cohort
from eroc.reading.outcomes import CENSORED, EVENT, Outcomes
from eroc.risk.curves import SERVED_CURVE, landmarks
from eroc.risk.model import Model

_FEWEST_FOLLOWED, _SMALLEST_SHARE_FOLLOWED = 20, 0.1


def supported_days(outcomes: Outcomes) -> float:
    """The last day on which a tenth of the patients, and at least 20, were still followed and free of the event."""
    followed = max(_FEWEST_FOLLOWED, round(_SMALLEST_SHARE_FOLLOWED * len(outcomes)))
    return float(np.floor(np.sort(outcomes.timed_days)[-followed])) if followed <= len(outcomes) else 0.0


def observed_curves(outcomes: Outcomes, days: Array) -> dict[str, Array]:
    """Risk by each day. Kaplan-Meier and Nelson-Aalen take a competing event for censoring, and so overstate it."""
    times, place = np.unique(outcomes.timed_days, return_inverse=True)
    at_risk = np.bincount(place)[::-1].cumsum()[::-1]
    own, either = (
        np.bincount(place, ended) / at_risk for ended in (outcomes.status == EVENT, outcomes.status != CENSORED)
    )
    free_before = np.r_[1, (1 - either).cumprod()[:-1]]
    curves = {
        "aalen_johansen": (free_before * own).cumsum(),
        "kaplan_meier": 1 - (1 - own).cumprod(),
        "nelson_aalen": -np.expm1(-own.cumsum()),
    }
    return {name: np.r_[0, curve][np.searchsorted(times, days)] for name, curve in curves.items()}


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
        order, outcomes = self._order, self._outcomes
        fixed = outcomes.timed_days[order], outcomes.status[order], self._ranks
        return np.array(
            [_concordance(*fixed, *pair) for pair in zip(counts[:, order], as_first[:, order], strict=True)]
        )


@kernel
def _concordance(days: Array, event: Array, ranks: Array, counts: Array, as_first: Array) -> float:
    """From the last day back, with those who lasted longer in a Fenwick tree by rank of score."""
    tree, at_rank = np.zeros(len(ranks) + 1), np.zeros(len(ranks))
    agreeing = pairs = later = 0.0
    start = 0
    while start < len(days):
        end = start
        while end < len(days) and days[end] == days[start] and event[end] == event[start]:
            lower, node = at_rank[ranks[end]] / 2, ranks[end]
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


def curve_performance(outcomes: Outcomes, days: Array, curves: Array, seed: int) -> dict[str, Any]:
    """`curves` has a row per patient, on `days`, all of which follow-up must support."""
    concordance = Concordance(outcomes, score := time_lost(days, curves))

    def both(counts: Array) -> Array:
        return np.column_stack([concordance.harrell(counts), concordance.uno(counts, days[-1])])

    harrell, uno = map(_concordance_estimate, bootstrap(both, Outcomes(outcomes.status), seed).T)
    thirds = np.array_split(np.argsort(score, kind="stable"), 3)
    return {
        "c_index": harrell,
        "uno": uno,
        "integrated_brier": integrated_brier(outcomes, days, curves),
        "predicted": curves.mean(axis=0),
        "by_day": [_on_day(outcomes, days, curves, day, seed) for day in landmarks(days[-1], outcomes.horizon)],
        "thirds": [_group_curves(outcomes.take(rows), days, curves[rows]) for rows in thirds],
    }


def _concordance_estimate(values: Array) -> Estimate:
    """Resamples of a perfect ranking all agree, which is no measure of certainty."""
    found = Estimate.percentile(values)
    return found if found.low < found.high else UNDEFINED._replace(estimate=found.estimate)


def _group_curves(outcomes: Outcomes, days: Array, curves: Array) -> dict[str, Array]:
    observed = observed_curves(outcomes, days)["aalen_johansen"]
    return {"predicted": curves.mean(axis=0), "observed": np.where(days <= outcomes.timed_days.max(), observed, np.nan)}


def _on_day(outcomes: Outcomes, days: Array, curves: Array, day: float, seed: int) -> dict[str, Any]:
    """The AUC is cumulative and dynamic: events before the day against everyone else, competing events included."""
    then, risk = replace(outcomes, horizon=day), np.array([np.interp(day, days, curve) for curve in curves])
    if measurable(then):
        area = auc_estimate(then, risk, seed)
        observed = Estimate.percentile(bootstrap(lambda weight: weighted_mean(then.event, weight), then, seed))
    else:
        area = UNDEFINED
        observed = wilson(then.event, censoring_weights(then, np.ones(len(then))))
    return {"day": day, "auc": area, "observed": observed, "expected": risk.mean()}


def validate_curves(model: Model, cohort: Cohort, seed: int) -> dict[str, Any] | None:
    """As far as both the model and this cohort's follow-up go; None if too few events fall in that time."""
    if model.curves is None or not cohort.outcomes.gives_curves:
        return None
    last = min(supported_days(cohort.outcomes), model.curves.days[-1])
    if replace(cohort.outcomes, horizon=last).events < FEWEST_TO_MEASURE:
        return None
    days = np.r_[model.curves.days[model.curves.days < last], last]
    curves = model.course(cohort.values).risk_by(days)
    return curve_figures(cohort.outcomes, days, {SERVED_CURVE: curve_performance(cohort.outcomes, days, curves, seed)})


def curve_figures(outcomes: Outcomes, days: Array, models: dict[str, dict[str, Any]]) -> dict[str, Any]:
    observed = observed_curves(outcomes, days)
    alike = np.broadcast_to(observed["aalen_johansen"], (len(outcomes), len(days)))
    return {"days": days, "observed": observed, "null_brier": integrated_brier(outcomes, days, alike), "models": models}
