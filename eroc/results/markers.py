"""What a marker analysis found. The fields' names are the keys of metrics.json."""

from dataclasses import dataclass

from eroc.arrays import Array
from eroc.results.disclosure import Count
from eroc.results.estimate import Estimate
from eroc.results.measures import Accuracy, Band, CutPoint, Measures
from eroc.results.origin import Origin


@dataclass(frozen=True)
class Brief:
    """The few measures by which models are compared."""

    auc: Estimate
    brier: Estimate
    accuracy: Estimate
    precision_gain: Estimate


@dataclass(frozen=True, eq=False)
class Evaluation(Brief):
    """One model's risks against the outcomes of one set of samples."""

    n: int
    events: int
    measures: Measures
    roc: Band


@dataclass(frozen=True, eq=False)
class MainEvaluation(Evaluation):
    """Only this has thresholds: those of the training samples would give the counts in each leaf."""

    thresholds: Accuracy
    cut_point: CutPoint


@dataclass(frozen=True)
class AddedValue:
    """Paired differences: markers with the clinical fields, less the clinical fields alone."""

    auc: Estimate
    brier: Estimate


@dataclass(frozen=True, eq=False)
class HeatMap:
    names: list[str]
    correlations: Array  # names by names


@dataclass(frozen=True)
class Filtering:
    flat: int
    correlated: int
    kept: int
    heat_maps: dict[str, HeatMap | None]  # before and after; None with under two markers to show


@dataclass(frozen=True, kw_only=True)
class MarkerResult(Origin):
    accuracy: Estimate  # of the markers alone, cross-validated
    filters: Filtering | None = None
    importance: dict[str, list[float]] | None = None
    learners: dict[str, Brief] | None = None
    compared: dict[str, Brief] | None = None
    added_value: AddedValue | None = None
    headline: MainEvaluation
    tested_by: str
    curves: dict[str, Evaluation]
    outcome: str
    markers: int
    samples: int
    events: int
    left_out: dict[str, Count]  # by reason
    unused_columns: dict[str, str]  # why, by header
    sheet: str
    test_sheet: str
    folds: int
    repeats: int
    seed: int
