"""Which measures a group of patients can support. The others are left blank."""

from dataclasses import replace

from eroc.arrays import Array
from eroc.metrics.censoring import censoring_weights, follow_up_too_short
from eroc.metrics.performance import performance
from eroc.metrics.scores import weighted_mean
from eroc.metrics.selection import wilson
from eroc.reading.outcomes import Outcomes
from eroc.results.estimate import UNDEFINED
from eroc.results.measures import Measures
from eroc.results.stored import blank

FEWEST_TO_MEASURE = 10  # patients in the smaller outcome class
FEWEST_TO_RELY_ON = 100  # Collins et al. (2016)


def measurable(outcomes: Outcomes) -> bool:
    return min(outcomes.events, outcomes.non_events) >= FEWEST_TO_MEASURE and not follow_up_too_short(outcomes)


def supported_performance(outcomes: Outcomes, risk: Array, seed: int) -> Measures:
    """With a scarce outcome only the average risk can be judged, and only if the model expected plenty of both."""
    measures = performance(outcomes, risk, seed)
    if measurable(outcomes):
        return measures
    weight = censoring_weights(outcomes)
    expected = float(weighted_mean(risk, weight))
    if min(expected, 1 - expected) * (outcomes.events + outcomes.non_events) < 2 * FEWEST_TO_MEASURE:
        return blank(measures)
    observed = wilson(outcomes.event, weight)  # resampling a handful of events gives too narrow an interval
    return replace(
        blank(measures),
        observed=observed,
        expected=UNDEFINED._replace(estimate=expected),
        observed_expected=observed.times(1 / expected),
    )
