"""How long a cohort was followed."""

import math

import numpy as np

from eroc.metrics.survival import observed_curves
from eroc.reading.outcomes import CENSORED, EVENT, Outcomes
from eroc.results.disclosure import FEWEST_SHOWN


def median_follow_up(outcomes: Outcomes) -> float | None:
    """In days, by reverse Kaplan-Meier: the first day by which the estimated share censored reaches a half.

    Censoring takes the place of the event, and an event of either kind censors. It is NaN if the share never reaches
    a half, or if it would describe fewer than five patients.
    """
    if not outcomes.gives_curves:
        return None
    censored = outcomes.status == CENSORED
    if censored.sum() < FEWEST_SHOWN:
        return math.nan
    reversed_outcomes = Outcomes(np.where(censored, EVENT, CENSORED), outcomes.days)
    days = np.unique(outcomes.timed_days)
    # A curve's value on a day counts what came before it, so each day's is read on the next.
    share = observed_curves(reversed_outcomes, np.r_[days[1:], np.inf]).kaplan_meier
    reached = days[share >= 0.5 - 1e-9]
    return float(reached[0]) if len(reached) else math.nan
