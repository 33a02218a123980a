"""What acting on a threshold would do. A patient at or above the threshold counts as positive."""

import numpy as np

from eroc.arrays import Array
from eroc.metrics.discrimination import weight_by_score
from eroc.metrics.folds import FOLDS, splits, stratified_folds
from eroc.results.measures import Accuracy, CutPoint

THRESHOLDS = np.arange(1, 100) / 100
USUAL_PERCENTAGES = range(10, 100, 10)  # the thresholds that reports tabulate
COST = 4.0  # a missed event against a false alarm; the example value of Magnuson, Peter and Smith (2018)


def _positives(outcome: Array, risk: Array, weight: Array, thresholds: Array) -> tuple[Array, Array]:
    """True and false positives at each threshold, as shares of all patients."""
    first = np.searchsorted(np.unique(risk), thresholds)
    true, false = (np.append(each[::-1].cumsum()[::-1], 0)[first] for each in weight_by_score(outcome, risk, weight))
    return true / weight.sum(), false / weight.sum()


def accuracy(outcome: Array, risk: Array, weight: Array, thresholds: Array = THRESHOLDS) -> Accuracy:
    true, false = _positives(outcome, risk, weight, thresholds)
    rate = weight @ outcome / weight.sum()
    positive = true + false

    def share(part: Array, whole: Array) -> Array:
        ratio: Array = np.divide(part, whole, out=np.full(len(part), np.nan), where=whole > 1e-12).clip(0, 1)
        return ratio

    negatives = 1 - rate - false
    return Accuracy(
        thresholds,
        share(true, rate),
        share(negatives, 1 - rate),
        share(true, positive),
        share(negatives, 1 - positive),
        positive,
    )


def net_benefit(outcome: Array, risk: Array, weight: Array, thresholds: Array = THRESHOLDS) -> Array:
    """Vickers and Elkin (2006)."""
    true, false = _positives(outcome, risk, weight, thresholds)
    benefit: Array = true - false * thresholds / (1 - thresholds)
    return benefit


def corner_distance(found: Accuracy, cost: float, prevalence: float) -> Array:
    """The weighted squared distance from the ROC curve's top left corner (Perkins and Schisterman 2006)."""
    false_alarm_weight = (1 - prevalence) / (cost * prevalence)
    distance: Array = (1 - found.sensitivity) ** 2 + false_alarm_weight * (1 - found.specificity) ** 2
    return distance


def cut_point(
    outcome: Array, risk: Array, weight: Array, seed: int, cost: float = COST, prevalence: float | None = None
) -> CutPoint:
    """The closest threshold, and how thresholds chosen that way do in patients who played no part in the choice."""
    prevalence = prevalence or float(weight @ outcome / weight.sum())

    def closest(counted: Array) -> float:
        distance = corner_distance(accuracy(outcome, risk, counted), cost, prevalence)
        return float(THRESHOLDS[np.nan_to_num(distance, nan=np.inf).argmin()])

    fold = stratified_folds(outcome - (weight == 0), FOLDS, np.random.default_rng(seed))
    chosen = np.empty(len(risk))
    for seen, held in splits(fold):
        chosen[held] = closest(weight * seen)
    held_out = accuracy(outcome, (risk >= chosen).astype(float), weight, np.array([0.5]))
    return CutPoint(
        closest(weight), held_out.sensitivity[0], held_out.specificity[0], chosen.min(), chosen.max(), cost, prevalence
    )
