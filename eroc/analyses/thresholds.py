"""What thresholds would do in a cohort, and which of them can be shared."""

from dataclasses import replace

import numpy as np

from eroc.arrays import Array
from eroc.metrics.censoring import censoring_weights
from eroc.metrics.decisions import THRESHOLDS, USUAL_PERCENTAGES, accuracy, cut_point
from eroc.metrics.selection import selection_measures
from eroc.reading.outcomes import Outcomes
from eroc.results.disclosure import Count, is_small, safe_thresholds, withheld
from eroc.results.measures import Accuracy
from eroc.results.names import THIS_MODEL
from eroc.results.stored import blank
from eroc.results.validation import Chosen, Selected, ThresholdChoice, ValidationResult


def at_choice(result: ValidationResult, outcomes: Outcomes, risk: Array, choice: ThresholdChoice) -> ValidationResult:
    """With whom the threshold selects, and every threshold's accuracy and the best one at this cost and prevalence."""
    event = outcomes.event == 1
    weight = censoring_weights(outcomes)
    selected = risk >= choice.threshold

    def split(rows: Array) -> list[Count]:
        return [int((rows & selected).sum()), int((rows & ~selected).sum())]

    counts = Selected(split(event), split(~event & ~outcomes.lost), split(outcomes.lost))
    chosen = Chosen(*choice, counts, selection_measures(event, selected, weight, choice.prevalence))
    cut = cut_point(outcomes.event, risk, weight, result.seed, choice.cost, choice.prevalence)
    # Reweighting the two outcome classes moves the predictive values, and leaves sensitivity and specificity.
    rate = weight @ event / weight.sum()
    reweighted = weight * np.where(event, cut.prevalence / rate, (1 - cut.prevalence) / (1 - rate))
    return replace(result, chosen=chosen, cut_point=cut, accuracy=accuracy(outcomes.event, risk, reweighted))


def withhold_thresholds(result: ValidationResult, outcomes: Outcomes, risk: Array) -> ValidationResult:
    if result.too_few:
        return result
    chosen = result.chosen
    safe = shareable_thresholds(outcomes, risk, result.cut_point.threshold, chosen.threshold if chosen else None)
    return replace(
        result,
        accuracy=accuracy_at(result.accuracy, safe),
        net_benefit=benefit_at(result.net_benefit, safe),
        chosen=chosen and _withhold_chosen(chosen, few_lost=result.flow.lost is None),
    )


def _withhold_chosen(chosen: Chosen, few_lost: bool) -> Chosen:
    counts = chosen.counts
    if any(is_small(count or 0) for count in [*counts.events, *counts.non_events]):
        return replace(
            chosen, counts=Selected([None, None], [None, None], [None, None]), measures=blank(chosen.measures)
        )
    non_events: list[Count] = [None, None] if few_lost else counts.non_events
    return replace(chosen, counts=Selected(counts.events, non_events, withheld(counts.lost)))


def shareable_thresholds(
    outcomes: Outcomes, risk: Array, cut: float | None = None, chosen: float | None = None
) -> Array:
    """For each of THRESHOLDS, whether its accuracy can be given without revealing a few patients' outcomes."""
    percentages = [*([round(100 * chosen)] if chosen else []), *USUAL_PERCENTAGES, *([round(100 * cut)] if cut else [])]
    known = ~outcomes.lost
    return safe_thresholds(outcomes.event[known], risk[known], THRESHOLDS, [each - 1 for each in percentages])


def benefit_at(benefits: dict[str, Array], safe: Array) -> dict[str, Array]:
    return benefits | {THIS_MODEL: np.where(safe, benefits[THIS_MODEL], np.nan)}


def accuracy_at(found: Accuracy, safe: Array) -> Accuracy:
    return Accuracy(found.threshold, *(np.where(safe, column, np.nan) for column in found[1:]))
