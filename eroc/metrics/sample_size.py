"""How many patients a model needs, by the criteria of Riley and colleagues."""

import math

import numpy as np
from scipy.special import ndtri

from eroc.arrays import Z95, Array, expit


def _binormal_risks(rate: float, area: float) -> tuple[Array, Array]:
    """True risks and their shares, if log-odds are normal with equal spread in both classes and give this AUC."""
    gap = math.sqrt(2) * ndtri(area)
    scores = ndtri((np.arange(4000) + 0.5) / 4000)
    log_odds = math.log(rate / (1 - rate)) + gap * np.r_[scores - gap / 2, scores + gap / 2]
    return expit(log_odds), np.repeat([1 - rate, rate], len(scores)) / len(scores)


def _entropy(risk: Array) -> Array:
    entropy: Array = -(risk * np.log(risk) + (1 - risk) * np.log1p(-risk))
    return entropy


def cox_snell_from_auc(rate: float, area: float) -> float:
    """Riley, Van Calster and Collins (2021), integrated instead of simulated."""
    risks, shares = _binormal_risks(rate, area)
    return float(1 - np.exp(2 * (shares @ _entropy(risks) - _entropy(np.array(rate)))))


def development_size(parameters: int, rate: float, cox_snell: float) -> int:
    """Riley et al. (2019): shrinkage of at most 10%, optimism of at most 0.05, and the overall risk within 0.05."""
    greatest = 1 - math.exp(-2 * float(_entropy(np.array(rate))))
    shrinkages = 0.9, cox_snell / (cox_snell + 0.05 * greatest)
    for_shrinkage = [parameters / ((each - 1) * math.log(1 - cox_snell / each)) for each in shrinkages]
    return math.ceil(max(*for_shrinkage, (Z95 / 0.05) ** 2 * rate * (1 - rate)))
