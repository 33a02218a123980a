"""Whom one threshold selects, with 95% intervals that hold for small counts and for shares of 0 or 1."""

import math

import numpy as np

from eroc.arrays import Z95, Array
from eroc.results.estimate import UNDEFINED, Estimate
from eroc.results.measures import Selection


def selection_measures(event: Array, selected: Array, weight: Array, prevalence: float | None) -> Selection:
    """Each array has an entry for each patient, and the first two are boolean. A given prevalence is taken as exact."""
    sensitivity = wilson(selected, weight * event)
    specificity = wilson(~selected, weight * ~event)
    if prevalence is None:
        positive_value = wilson(event, weight * selected)
        negative_value = wilson(~event, weight * ~selected)
        share = wilson(selected, weight)
    else:
        true_positive = sensitivity.times(prevalence)
        true_negative = specificity.times(1 - prevalence)
        false_positive = _complement(specificity).times(1 - prevalence)
        false_negative = _complement(sensitivity).times(prevalence)
        positive_value = _share_of_both(true_positive, false_positive)
        negative_value = _share_of_both(true_negative, false_negative)
        share = independent_sum(true_positive, false_positive)
    return Selection(
        sensitivity=sensitivity,
        specificity=specificity,
        positive_predictive_value=positive_value,
        negative_predictive_value=negative_value,
        share_positive=share,
    )


def wilson(counted: Array, weight: Array) -> Estimate:
    """A weighted share with Wilson's (1927) interval, at Kish's effective size n = (sum w)² / sum w²."""
    if not weight.any():
        return UNDEFINED
    share = min(float(weight @ counted / weight.sum()), 1.0)
    pull = Z95**2 * float(weight @ weight / weight.sum() ** 2)  # z² / n
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = np.clip((share + pull / 2 + np.array([-reach, reach])) / (1 + pull), [0, share], [share, 1]).tolist()
    return Estimate(share, low, high)


def _complement(share: Estimate) -> Estimate:
    return Estimate(1 - share.estimate, 1 - share.high, 1 - share.low)


def independent_sum(first: Estimate, second: Estimate) -> Estimate:
    """Of independent estimates, by recovering their variances from their limits (MOVER; Zou and Donner 2008)."""
    total = first.estimate + second.estimate
    below = math.hypot(first.estimate - first.low, second.estimate - second.low)
    above = math.hypot(first.high - first.estimate, second.high - second.estimate)
    return Estimate(total, total - below, total + above)


def _share_of_both(part: Estimate, rest: Estimate) -> Estimate:
    total = part.estimate + rest.estimate
    if not total:
        return UNDEFINED
    return Estimate(part.estimate / total, _lowest_share(part, rest), 1 - _lowest_share(rest, part))


def _lowest_share(part: Estimate, rest: Estimate) -> float:
    """r / (1 + r), where r is the ratio at which MOVER's lower limit for part − r × rest is zero."""
    if not part.low:
        return 0.0
    product = part.estimate * rest.estimate
    part_term = part.low * (2 * part.estimate - part.low)
    rest_term = rest.high * (2 * rest.estimate - rest.high)
    return part_term / (part_term + product + math.sqrt(product**2 - part_term * rest_term))
