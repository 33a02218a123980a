"""The parts of a marker result. Throughout, `risks` is repeats by samples."""

import math
from collections.abc import Iterable

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage

from eroc.analyses.thresholds import accuracy_at, shareable_thresholds
from eroc.arrays import Array
from eroc.fitting.markers.filters import near_zero_variance, unit_columns
from eroc.metrics import decisions
from eroc.metrics.censoring import censoring_weights
from eroc.metrics.performance import auc_estimate, bootstrap, performance, roc_band
from eroc.metrics.scores import weighted_mean
from eroc.metrics.trials import precision_gain
from eroc.reading.outcomes import Outcomes
from eroc.results.estimate import Estimate
from eroc.results.markers import AddedValue, Brief, Evaluation, Filtering, HeatMap, MainEvaluation
from eroc.results.measures import Measures

_HEAT_MAP_MARKERS = 120
_IMPORTANT_MARKERS = 20


def over_repeats(estimates: Iterable[Estimate]) -> Estimate:
    """Repeats share their samples, so they steady an estimate without narrowing its interval."""
    return Estimate(*np.mean(list(estimates), axis=0).tolist())


def _mean_score(outcomes: Outcomes, scores: Array, seed: int) -> Estimate:
    return Estimate.percentile(bootstrap(lambda weight: weighted_mean(scores.mean(axis=0), weight), outcomes, seed))


def brief_of(outcomes: Outcomes, risks: Array, seed: int) -> Brief:
    return Brief(
        auc=over_repeats(auc_estimate(outcomes, risk, seed) for risk in risks),
        brier=_mean_score(outcomes, (risks - outcomes.event) ** 2, seed),
        accuracy=_mean_score(outcomes, (risks >= 0.5) == outcomes.event, seed),
        precision_gain=over_repeats(precision_gain(outcomes, risk, seed) for risk in risks),
    )


def evaluate(outcomes: Outcomes, risks: Array, seed: int, brief: Brief | None = None) -> Evaluation:
    """The ROC curve is that of the first repeat. `brief` saves resampling again for measures already in hand."""
    each = [performance(outcomes, risk, seed) for risk in risks]
    return Evaluation(
        **vars(brief or brief_of(outcomes, risks, seed)),
        n=len(outcomes),
        events=outcomes.events,
        measures=Measures(**{name: over_repeats(vars(found)[name] for found in each) for name in vars(each[0])}),
        roc=roc_band(outcomes, risks[0], seed),
    )


def with_thresholds(
    evaluation: Evaluation, outcomes: Outcomes, risk: Array, seed: int, cost: float, prevalence: float | None
) -> MainEvaluation:
    weight = censoring_weights(outcomes)
    cut = decisions.cut_point(outcomes.event, risk, weight, seed, cost, prevalence)
    accuracy = decisions.accuracy(outcomes.event, risk, weight)
    safe = shareable_thresholds(outcomes, risk, cut.threshold)
    return MainEvaluation(**vars(evaluation), thresholds=accuracy_at(accuracy, safe), cut_point=cut)


def paired_differences(outcomes: Outcomes, risks: Array, others: Array, seed: int) -> AddedValue:
    pairs = zip(risks, others, strict=True)
    return AddedValue(
        auc=over_repeats(auc_estimate(outcomes, risk, seed, other) for risk, other in pairs),
        brier=_mean_score(outcomes, (risks - outcomes.event) ** 2 - (others - outcomes.event) ** 2, seed),
    )


def filtering_of(names: list[str], values: Array, kept: Array) -> Filtering:
    flat = near_zero_variance(values)
    return Filtering(
        flat=int(flat.sum()),
        correlated=int((~flat & ~kept).sum()),
        kept=int(kept.sum()),
        heat_maps={"before": _heat_map(names, values, ~flat), "after": _heat_map(names, values, kept)},
    )


def _heat_map(names: list[str], values: Array, among: Array) -> HeatMap | None:
    """Evenly spaced markers, ordered so that those which correlate lie together."""
    step = max(1, math.ceil(among.sum() / _HEAT_MAP_MARKERS))
    shown = among.nonzero()[0][::step]
    if len(shown) < 2:
        return None
    units = unit_columns(values[:, shown]).astype(float)
    order = leaves_list(linkage(np.abs(units.T @ units), "average"))
    return HeatMap([names[i] for i in shown[order]], (units[:, order].T @ units[:, order]).round(2))


def leading_markers(names: list[str], importance: Array) -> dict[str, list[float]]:
    """The leading markers, with their percentage share in each learner. `importance` is learners by markers."""
    shares = 100 * importance / np.maximum(importance.sum(axis=1, keepdims=True), 1e-12)
    leading = np.argsort(-shares.mean(axis=0)[: len(names)], kind="stable")[:_IMPORTANT_MARKERS]
    return {names[index]: shares[:, index].tolist() for index in leading}
