"""The figures of a marker report."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage

from eroc.arrays import Array
from eroc.fitting.markers.filters import near_zero_variance, unit_columns
from eroc.metrics import decisions
from eroc.metrics.censoring import censoring_weights
from eroc.metrics.estimate import Estimate
from eroc.metrics.performance import auc_estimate, bootstrap, performance, roc_band
from eroc.metrics.scores import weighted_mean
from eroc.metrics.trials import precision_gain
from eroc.reading.outcomes import Outcomes

_HEAT_MAP_MARKERS, _IMPORTANT_MARKERS = 120, 20


def over_repeats(estimates: Iterable[Estimate]) -> Estimate:
    """Repeats share their samples, so they steady an estimate without narrowing its interval."""
    return Estimate(*np.mean(list(estimates), axis=0).tolist())


def _mean_score(outcomes: Outcomes, scores: Array, seed: int) -> Estimate:
    return Estimate.percentile(bootstrap(lambda weight: weighted_mean(scores.mean(axis=0), weight), outcomes, seed))


def brief_figures(outcomes: Outcomes, risks: Array, seed: int) -> dict[str, Estimate]:
    """`risks` has a row per repeat."""
    return {
        "auc": over_repeats(auc_estimate(outcomes, risk, seed) for risk in risks),
        "brier": _mean_score(outcomes, (risks - outcomes.event) ** 2, seed),
        "accuracy": _mean_score(outcomes, (risks >= 0.5) == outcomes.event, seed),
        "precision_gain": over_repeats(precision_gain(outcomes, risk, seed) for risk in risks),
    }


def curve_figures(
    outcomes: Outcomes, risks: Array, seed: int, brief: dict[str, Estimate] | None = None
) -> dict[str, Any]:
    """The ROC curve is that of the first repeat. `brief` saves resampling again for figures already in hand."""
    each = [performance(outcomes, risk, seed) for risk in risks]
    return {
        "n": len(outcomes),
        "events": outcomes.events,
        "measures": {name: over_repeats(found[name] for found in each) for name in each[0]},
        **(brief or brief_figures(outcomes, risks, seed)),
        "roc": roc_band(outcomes, risks[0], seed),
    }


def threshold_figures(
    outcomes: Outcomes, risk: Array, seed: int, cost: float, prevalence: float | None
) -> dict[str, Any]:
    weight = censoring_weights(outcomes)
    return {
        "thresholds": decisions.accuracy(outcomes.event, risk, weight),
        "cut_point": decisions.cut_point(outcomes.event, risk, weight, seed, cost, prevalence),
    }


def paired_differences(outcomes: Outcomes, risks: Array, others: Array, seed: int) -> dict[str, Estimate]:
    pairs = zip(risks, others, strict=True)
    return {
        "auc": over_repeats(auc_estimate(outcomes, risk, seed, other) for risk, other in pairs),
        "brier": _mean_score(outcomes, (risks - outcomes.event) ** 2 - (others - outcomes.event) ** 2, seed),
    }


def filter_figures(names: list[str], values: Array, kept: Array) -> dict[str, Any]:
    flat = near_zero_variance(values)
    maps = {"before": _heat_map(names, values, ~flat), "after": _heat_map(names, values, kept)}
    return {"flat": flat.sum(), "correlated": (~flat & ~kept).sum(), "kept": kept.sum(), "heat_maps": maps}


def _heat_map(names: list[str], values: Array, among: Array) -> dict[str, Any] | None:
    """Evenly spaced markers, ordered so that those which correlate lie together."""
    shown = among.nonzero()[0][:: -(-among.sum() // _HEAT_MAP_MARKERS) or 1]
    if len(shown) < 2:
        return None
    units = unit_columns(values[:, shown]).astype(float)
    order = leaves_list(linkage(np.abs(units.T @ units), "average"))
    return {"names": [names[i] for i in shown[order]], "correlations": (units[:, order].T @ units[:, order]).round(2)}


def importance_figures(names: list[str], importance: Array) -> dict[str, list[float]]:
    """The leading markers, with their percentage share in each learner."""
    shares = 100 * importance / np.maximum(importance.sum(axis=1, keepdims=True), 1e-12)
    leading = np.argsort(-shares.mean(axis=0)[: len(names)], kind="stable")[:_IMPORTANT_MARKERS]
    return {names[index]: shares[:, index].tolist() for index in leading}
