"""How curves of risk over time were fitted, and how well they did."""

from dataclasses import dataclass

from eroc.arrays import Array
from eroc.results.disclosure import Count
from eroc.results.estimate import Estimate
from eroc.results.settings import FailureTimeSettings, SurvivalForestSettings


@dataclass(frozen=True, eq=False)
class ObservedCurves:
    """Risk by each day. The last two take a competing event for censoring, and so overstate it."""

    aalen_johansen: Array
    kaplan_meier: Array
    nelson_aalen: Array


@dataclass(frozen=True)
class OnDay:
    day: float
    auc: Estimate
    observed: Estimate
    expected: float


@dataclass(frozen=True, eq=False)
class GroupCurves:
    predicted: Array
    observed: Array


@dataclass(frozen=True, eq=False)
class CurvePerformance:
    c_index: Estimate
    uno: Estimate
    integrated_brier: float
    predicted: Array
    by_day: list[OnDay]
    thirds: list[GroupCurves]  # from the lowest predicted risk


@dataclass(frozen=True, eq=False)
class CurveResult:
    days: Array
    observed: ObservedCurves
    null_brier: float  # of giving everyone the observed curve
    models: dict[str, CurvePerformance]


@dataclass(frozen=True)
class CoxTerm:
    predictor: int
    level: int
    log_hazard_ratio: Estimate
    proportional_p: float


@dataclass(frozen=True)
class CoxSummary:
    terms: list[CoxTerm]
    proportional_p: float
    aic: float


@dataclass(frozen=True, eq=False)
class SurvivalLearners:
    cox: CoxSummary
    forest: SurvivalForestSettings
    failure_times: FailureTimeSettings
    competing_events: Count


@dataclass(frozen=True, eq=False)
class ExplainedPatient:
    """A synthetic one."""

    answers: list[str | float]
    values: Array


@dataclass(frozen=True, eq=False)
class CurveSummary(SurvivalLearners):
    cross_validation: CurveResult
    time_shapley: Array  # each field's mean absolute value
    time_shapley_example: ExplainedPatient
