"""The top of metrics.json, which is the same for every command."""

from dataclasses import dataclass

from eroc.results.curves import CurveResult
from eroc.results.disclosure import Count
from eroc.results.estimate import Estimate
from eroc.results.markers import MarkerResult
from eroc.results.measures import Measures
from eroc.results.names import ENSEMBLE, SERVED_CURVE
from eroc.results.training import TrainingResult
from eroc.results.validation import CohortResult


@dataclass(frozen=True, kw_only=True)
class Headline(Measures):
    n: int
    events: Count
    c_index: Estimate | None = None
    apparent: bool | None = None
    method: str | None = None
    conclusion: str | None = None
    model: str | None = None
    details: CohortResult | TrainingResult | MarkerResult


def cohort_headline(result: CohortResult, measures: Measures, model: str, method: str | None = None) -> Headline:
    return Headline(
        **vars(measures),
        n=result.flow.patients,
        events=result.flow.events,
        c_index=_concordance(result.curves),
        apparent=bool(result.seen_before),
        method=method,
        model=model,
        details=result,
    )


def training_headline(result: TrainingResult, model: str) -> Headline:
    return Headline(
        **vars(result.cross_validation.models[ENSEMBLE].measures),
        n=result.patients,
        events=result.events,
        c_index=_concordance(result.curves.cross_validation if result.curves else None),
        model=model,
        details=result,
    )


def marker_headline(result: MarkerResult, conclusion: str) -> Headline:
    tested = result.headline
    return Headline(**vars(tested.measures), n=tested.n, events=tested.events, conclusion=conclusion, details=result)


def _concordance(curves: CurveResult | None) -> Estimate | None:
    return curves.models[SERVED_CURVE].c_index if curves else None
