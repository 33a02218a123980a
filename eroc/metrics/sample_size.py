"""How many patients a model needs, by the criteria of Riley and colleagues."""

import math

import numpy as np
from scipy.special import ndtri

from eroc.arrays import Z95, Array, expit
from eroc.results.measures import TrainingSize, ValidationSize
from eroc.study.definition import Study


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


def validation_sizes(rate: float, area: float, log_odds: Array) -> ValidationSize:
    """Riley et al. (2021): patients for 95% intervals 0.2 wide on O/E and on the slope, and 0.1 wide on the AUC."""
    ratio_error = math.asinh(0.1) / Z95
    slope_error = 0.1 / Z95
    area_error = 0.05 / Z95
    curvature = expit(log_odds) * expit(-log_odds)
    slope_information = np.mean(curvature * (log_odds - np.average(log_odds, weights=curvature)) ** 2)
    # Newcombe's variance of the AUC, solved for the number of patients.
    shape = (1 - area) / (2 - area) + area / (1 + area)
    scale = area * (1 - area) / (rate * (1 - rate) * area_error**2)
    return ValidationSize(
        observed_expected=math.ceil((1 - rate) / (rate * ratio_error**2)),
        calibration_slope=math.ceil(1 / (max(slope_information, 1e-6) * slope_error**2)),
        auc=math.ceil(scale * shape / 4 + math.sqrt((scale * shape / 4) ** 2 + scale * (1 - shape))),
    )


def planning_auc(area: float) -> float:
    """The formulas have no answer for a model that cannot rank, or that ranks perfectly."""
    return min(max(area, 0.6), 0.95)


def training_size(study: Study, rate: float, area: float) -> TrainingSize:
    parameters = sum(len(p.levels) - 1 if p.kind == "category" else 1 for p in study.predictors)
    needed = development_size(parameters, rate, cox_snell_from_auc(rate, planning_auc(area)))
    return TrainingSize(parameters, planning_auc(area), needed)
