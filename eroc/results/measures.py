"""How well a set of risks did."""

from dataclasses import dataclass
from typing import NamedTuple

from eroc.arrays import Array
from eroc.results.estimate import Estimate


@dataclass(frozen=True)
class Measures:
    auc: Estimate
    brier: Estimate
    scaled_brier: Estimate
    log_loss: Estimate
    observed: Estimate
    expected: Estimate
    observed_expected: Estimate
    calibration_intercept: Estimate
    calibration_slope: Estimate


class Band(NamedTuple):
    """A curve with its pointwise 95% limits."""

    x: Array
    y: Array
    low: Array
    high: Array


class HosmerLemeshow(NamedTuple):
    statistic: float
    degrees_of_freedom: int
    p_value: float


class Accuracy(NamedTuple):
    """Each has an entry for each threshold."""

    threshold: Array
    sensitivity: Array
    specificity: Array
    positive_predictive_value: Array
    negative_predictive_value: Array
    share_positive: Array


@dataclass(frozen=True)
class Selection:
    """The accuracy of one threshold, with intervals."""

    sensitivity: Estimate
    specificity: Estimate
    positive_predictive_value: Estimate
    negative_predictive_value: Estimate
    share_positive: Estimate


class CutPoint(NamedTuple):
    threshold: float
    sensitivity: float  # this and the specificity are cross-validated
    specificity: float
    lowest_threshold: float  # over the folds
    highest_threshold: float
    cost: float
    prevalence: float


@dataclass(frozen=True)
class TrainingSize:
    parameters: int
    assumed_auc: float
    needed: int


class ValidationSize(NamedTuple):
    """The patients needed for a precise estimate of each."""

    observed_expected: int
    calibration_slope: int
    auc: int
