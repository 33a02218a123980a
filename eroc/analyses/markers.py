"""Whether markers predict an outcome, and whether they add to the clinical fields."""

from dataclasses import dataclass, field

import numpy as np

from eroc.analyses import marker_measures as measures
from eroc.analyses.follow_up import median_follow_up
from eroc.analyses.marker_samples import Samples
from eroc.arrays import Array
from eroc.errors import ErocError
from eroc.fitting.markers.pairs import Ranks, fit_signature
from eroc.fitting.markers.resampling import (
    BOTH,
    CLINICAL,
    MARKERS,
    Experiment,
    fit_filtered,
    imputed,
    risks_of,
    training_of,
)
from eroc.fitting.workers import Workers, stream
from eroc.metrics.decisions import COST
from eroc.metrics.folds import FOLDS, outcome_folds
from eroc.reading.mapping import NO_MAPPING, Mapping
from eroc.reading.marker_columns import lone_predictors
from eroc.reading.marker_repeats import seen_in_training
from eroc.reading.outcomes import Outcomes
from eroc.reading.questions import OpenQuestionsError
from eroc.results.disclosure import FEWEST_SHOWN, shown
from eroc.results.markers import Filtering, MarkerResult
from eroc.risk.signature import Signature

FEWEST_EVENTS = 15
CROSS_VALIDATED = "Cross-validated"
TEST_FILE = "Test file"


@dataclass(frozen=True)
class Plan:
    pairs: bool = False
    repeats: int = 5
    seed: int = 0
    cost: float = COST
    prevalence: float | None = None
    kept: tuple[str, ...] = ()  # columns that the user knows to be markers
    mapping: Mapping = NO_MAPPING


@dataclass(frozen=True, eq=False)
class MarkerAnalysis:
    result: MarkerResult
    signature: Signature | None
    risks: dict[str, Array]  # held out, by model: repeats by samples
    left_out: dict[str, list[str]]  # who, by reason: for the terminal only


@dataclass(frozen=True, eq=False)
class _Final:
    """The model fitted once cross-validation is over: a signature, or the wide learners."""

    tested: dict[str, tuple[Outcomes, Array]]  # outcomes and risks, by set of samples
    test: Samples | None  # those of the test file that it could score
    signature: Signature | None = None
    filters: Filtering | None = None
    importance: dict[str, list[float]] | None = None
    unused: dict[str, str] = field(default_factory=dict)  # why, by marker


def analyse_markers(
    samples: Samples, test: Samples | None, plan: Plan, workers: Workers, file_hash: str
) -> MarkerAnalysis:
    markers = samples.markers
    _require(samples, FEWEST_EVENTS)
    _ask_about_leaks(samples, plan)
    if test:
        test = test.without(seen_in_training(markers, test.markers, plan.mapping), "Rows of a training patient")
        _require(test, FEWEST_SHOWN, " in the test file")
    table = Ranks.of(markers.names, markers.values) if plan.pairs else markers.values
    random = stream(plan.seed, "folds")
    folds = np.array([outcome_folds(samples.outcomes, random) for _ in range(plan.repeats)])
    risks = Experiment(table, samples.outcomes, samples.clinical).cross_validate(folds, plan.seed, workers)
    if isinstance(table, Ranks):
        final = _final_signature(table, samples, test, plan.seed)
    else:
        final = _final_wide(samples, test, plan.seed)
    left_out = dict(samples.left_out)
    if final.test:
        left_out |= {f"Test file: {reason.lower()}": rows for reason, rows in final.test.left_out.items()}
    result = _result(samples, risks, final, left_out, plan, file_hash)
    return MarkerAnalysis(result, final.signature, risks, left_out)


def _result(
    samples: Samples, risks: dict[str, Array], final: _Final, left_out: dict[str, list[str]], plan: Plan, file_hash: str
) -> MarkerResult:
    outcomes = samples.outcomes
    seed = plan.seed
    brief = {name: measures.brief_of(outcomes, each, seed) for name, each in risks.items()}
    leading = BOTH if samples.clinical else MARKERS
    curves = {CROSS_VALIDATED: measures.evaluate(outcomes, risks[leading], seed, brief[leading])}
    curves |= {name: measures.evaluate(each, risk[None], seed) for name, (each, risk) in final.tested.items()}
    source = TEST_FILE if final.test else CROSS_VALIDATED
    judged, risk = final.tested[TEST_FILE] if final.test else (outcomes, risks[leading][0])
    headline = measures.with_thresholds(curves[source], judged, risk, seed, plan.cost, plan.prevalence)
    curves[source] = headline
    compared = (CLINICAL, MARKERS, BOTH)
    added = measures.paired_differences(outcomes, risks[BOTH], risks[CLINICAL], seed) if samples.clinical else None
    return MarkerResult(
        accuracy=brief[MARKERS].accuracy,
        filters=final.filters,
        importance=final.importance,
        learners={name: each for name, each in brief.items() if name not in compared} or None,
        compared={name: brief[name] for name in compared} if samples.clinical else None,
        added_value=added,
        headline=headline,
        tested_by="in the test file" if final.test else "in cross-validation",
        curves=curves,
        outcome=samples.outcome_name,
        markers=len(samples.markers.names),
        samples=len(outcomes),
        events=outcomes.events,
        left_out={reason: shown(len(who)) for reason, who in left_out.items() if who},
        unused_columns=samples.markers.ignored | final.unused,
        sheet=samples.markers.sheet,
        test_sheet=final.test.markers.sheet if final.test else "",
        folds=FOLDS,
        repeats=plan.repeats,
        seed=seed,
        file_hash=file_hash,
        median_follow_up_days=median_follow_up(outcomes),
    )


def _require(samples: Samples, fewest: int, where: str = "") -> None:
    outcomes = samples.outcomes
    if min(outcomes.events, outcomes.non_events) < fewest:
        raise ErocError(
            f"Too few samples{where}: {outcomes.events} of {len(outcomes)} have the outcome, and each "
            f"class needs {fewest}."
        )


def _ask_about_leaks(samples: Samples, plan: Plan) -> None:
    known = ~samples.outcomes.lost
    markers = samples.markers
    if questions := lone_predictors(markers.names, markers.values[known], samples.outcomes.event[known], plan.kept):
        raise OpenQuestionsError(questions)


def _quarter(outcomes: Outcomes, seed: int) -> Array:
    """A quarter of the samples, topped up until each class has enough for its count to be shown."""
    fold = outcome_folds(outcomes, stream(seed, "quarter"), 4)
    held: Array = fold == 0
    for side in (0, 1):
        members = np.flatnonzero((outcomes.event == side) & ~outcomes.lost)
        held[members[fold[members].argsort(kind="stable")[:FEWEST_SHOWN]]] = True
    return held


def _final_signature(ranks: Ranks, samples: Samples, test: Samples | None, seed: int) -> _Final:
    """Without a test file, a quarter of the samples are held out from the signature that is saved."""
    outcomes = samples.outcomes
    held = np.zeros(len(outcomes), bool) if test else _quarter(outcomes, seed)
    signature = fit_signature(ranks.take(~held), training_of(outcomes.take(~held)), samples.outcome_name)
    risks = ranks.risks(signature)
    tested = {"Training": (outcomes.take(~held), risks[~held])}
    if test:
        risks = signature.risks(test.markers.columns(signature.markers))
        unscored = np.isnan(risks)
        test = test.without(unscored, "Rows lacking a marker that the signature needs")
        _require(test, FEWEST_SHOWN, " in the test file")
        tested[TEST_FILE] = (test.outcomes, risks[~unscored])
    else:
        tested["Held-out quarter"] = (outcomes.take(held), risks[held])
    incomplete = sorted({*samples.markers.names} - {*ranks.names})
    return _Final(tested, test, signature, unused=dict.fromkeys(incomplete, "missing from some sample"))


def _final_wide(samples: Samples, test: Samples | None, seed: int) -> _Final:
    names = samples.markers.names
    seen, asked = imputed(samples.markers.values, test.markers.columns(names) if test else samples.markers.values[:1])
    fitted, kept = fit_filtered(seen, asked, training_of(samples.outcomes), stream(seed, "final"))
    return _Final(
        {TEST_FILE: (test.outcomes, risks_of(fitted.scores[0].asked))} if test else {},
        test,
        filters=measures.filtering_of(names, seen, kept),
        importance=measures.leading_markers([names[index] for index in kept.nonzero()[0]], fitted.importance),
    )
