"""Which figures a group of patients can support. The others are left blank."""

from typing import Any

from eroc.arrays import Array
from eroc.metrics.censoring import censoring_weights, follow_up_too_short
from eroc.metrics.estimate import UNDEFINED, Estimate, plain
from eroc.metrics.performance import performance
from eroc.metrics.scores import weighted_mean
from eroc.metrics.selection import wilson
from eroc.reading.outcomes import Outcomes

FEWEST_TO_MEASURE = 10  # patients in the smaller outcome class
FEWEST_TO_RELY_ON = 100  # Collins et al. (2016)


def measurable(outcomes: Outcomes) -> bool:
    return min(outcomes.events, outcomes.non_events) >= FEWEST_TO_MEASURE and not follow_up_too_short(outcomes)


def supported_performance(outcomes: Outcomes, risk: Array, seed: int) -> dict[str, Estimate]:
    """With a scarce outcome only the average risk can be judged, and only if the model expected plenty of both."""
    measures = performance(outcomes, risk, seed)
    if measurable(outcomes):
        return measures
    measures = dict.fromkeys(measures, UNDEFINED)
    weight = censoring_weights(outcomes)
    expected = float(weighted_mean(risk, weight))
    if min(expected, 1 - expected) * (outcomes.events + outcomes.non_events) >= 2 * FEWEST_TO_MEASURE:
        observed = wilson(outcomes.event, weight)  # resampling a handful of events gives too narrow an interval
        measures["observed"] = observed
        measures["expected"] = UNDEFINED._replace(estimate=expected)
        measures["observed_expected"] = Estimate(*(each / expected for each in observed))
    return measures


def blank(figures: Any) -> Any:
    """JSON data of the same shape, with every figure null."""
    figures = plain(figures)
    if isinstance(figures, dict):
        return {key: blank(each) for key, each in figures.items()}
    return [blank(each) for each in figures] if isinstance(figures, list) else None
