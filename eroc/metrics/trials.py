"""What adjusting for a prognostic score would do for a randomised trial."""

import numpy as np

from eroc.arrays import Array
from eroc.metrics.performance import bootstrap
from eroc.metrics.scores import weighted_mean
from eroc.reading.outcomes import Outcomes
from eroc.results.estimate import Estimate


def precision_gain(outcomes: Outcomes, risk: Array, seed: int) -> Estimate:
    """The share by which adjusting for `risk` cuts the variance of a risk difference, and so the patients needed.

    For a regression of the outcome on arm and score, that is the squared correlation of score and outcome (Borm,
    Fransen and Lemmens 2007). A score that runs the wrong way gets no credit.
    """
    event = outcomes.event
    score = risk - risk.mean()

    def gain(weight: Array) -> Array:
        rate = weighted_mean(event, weight)
        mean = weighted_mean(score, weight)
        covariance = weighted_mean(event * score, weight) - rate * mean
        variances = rate * (1 - rate) * (weighted_mean(score**2, weight) - mean**2)
        return np.where(variances > 1e-15, np.maximum(covariance, 0) ** 2 / variances, 0)

    return Estimate.percentile(bootstrap(gain, outcomes, seed))
