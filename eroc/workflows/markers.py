"""Whether markers predict an outcome, and whether they add to the clinical fields."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from eroc.arrays import Array
from eroc.errors import ErocError
from eroc.fitting.markers import analysis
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
from eroc.metrics.estimate import plain
from eroc.metrics.folds import FOLDS, outcome_folds
from eroc.reading.mapping import NO_MAPPING, Mapping
from eroc.reading.marker_columns import lone_predictors
from eroc.reading.marker_repeats import seen_in_training
from eroc.reading.markers import Markers
from eroc.reading.outcomes import Outcomes
from eroc.reading.questions import OpenQuestionsError
from eroc.reports.markers import FEWEST_SHOWN, conclusion, marker_report
from eroc.reports.spreadsheets import to_csv
from eroc.risk.signature import Signature
from eroc.workflows.folders import PREDICTIONS, report_files
from eroc.workflows.marker_samples import Samples

SIGNATURE = "signature.json"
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


class Analysed(NamedTuple):
    figures: dict[str, Any]
    files: dict[str, bytes]
    left_out: dict[str, list[str]]  # who, by reason: for the terminal only


def analyse(samples: Samples, test: Samples | None, plan: Plan, workers: Workers, file_hash: str) -> Analysed:
    markers = samples.markers
    outcomes = samples.outcomes
    seed = plan.seed
    _require(samples, FEWEST_EVENTS)
    _ask_about_leaks(samples, plan)
    if test:
        test = test.without(seen_in_training(markers, test.markers, plan.mapping), "Rows of a training patient")
        _require(test, FEWEST_SHOWN, " in the test file")
    table = Ranks.of(markers.names, markers.values) if plan.pairs else markers.values
    random = stream(seed, "folds")
    folds = np.array([outcome_folds(outcomes, random) for _ in range(plan.repeats)])
    risks = Experiment(table, outcomes, samples.clinical).cross_validate(folds, seed, workers)
    brief = {name: analysis.brief_figures(outcomes, each, seed) for name, each in risks.items()}
    leading = BOTH if samples.clinical else MARKERS
    curves = {CROSS_VALIDATED: analysis.curve_figures(outcomes, risks[leading], seed, brief[leading])}
    unused = dict(markers.ignored)
    figures: dict[str, Any] = {"accuracy": brief[MARKERS]["accuracy"]}
    signature = None
    if isinstance(table, Ranks):
        unused |= dict.fromkeys(sorted({*markers.names} - {*table.names}), "missing from some sample")
        signature, tested = _final_signature(table, samples, seed, hold_out=test is None)
        if test:
            test, test_risks = _scored(signature, test)
            tested[TEST_FILE] = (test.outcomes, test_risks)
    else:
        tested, figures["filters"], figures["importance"] = _final_wide(samples, test, seed)
        figures["learners"] = {name: each for name, each in brief.items() if name not in (MARKERS, CLINICAL, BOTH)}
    curves |= {name: analysis.curve_figures(each, risk[None], seed) for name, (each, risk) in tested.items()}
    # Only the headline has thresholds: those of the training samples would give the counts in each leaf.
    headline = TEST_FILE if test else CROSS_VALIDATED
    judged, risk = tested[TEST_FILE] if test else (outcomes, risks[leading][0])
    curves[headline] |= analysis.threshold_figures(judged, risk, seed, plan.cost, plan.prevalence)
    left_out = dict(samples.left_out)
    if test:
        left_out |= {f"Test file: {reason.lower()}": rows for reason, rows in test.left_out.items()}
    if samples.clinical:
        figures["compared"] = {name: brief[name] for name in (CLINICAL, MARKERS, BOTH)}
        figures["added_value"] = analysis.paired_differences(outcomes, risks[BOTH], risks[CLINICAL], seed)
    figures |= {
        "headline": curves[headline],
        "tested_by": "in the test file" if test else "in cross-validation",
        "curves": curves,
        "outcome": samples.outcome_name,
        "markers": len(markers.names),
        "samples": len(outcomes),
        "events": outcomes.events,
        "left_out": {reason: _shown(len(who)) for reason, who in left_out.items() if who},
        "unused_columns": unused,
        "sheet": markers.sheet,
        "test_sheet": test.markers.sheet if test else "",
        "folds": FOLDS,
        "repeats": plan.repeats,
        "seed": seed,
        "file_hash": file_hash,
    }
    figures = plain(figures)
    return Analysed(figures, _files(figures, signature, samples, risks), left_out)


def _shown(count: int) -> int | None:
    """The file's own total is never reported, so a count withheld here cannot be had by subtraction."""
    return count if count >= FEWEST_SHOWN else None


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


def _final_signature(
    ranks: Ranks, samples: Samples, seed: int, hold_out: bool
) -> tuple[Signature, dict[str, tuple[Outcomes, Array]]]:
    """The signature that is saved, and its risks for the samples that it did and did not see."""
    outcomes = samples.outcomes
    held = _quarter(outcomes, seed) if hold_out else np.zeros(len(outcomes), bool)
    signature = fit_signature(ranks.take(~held), training_of(outcomes.take(~held)), samples.outcome_name)
    risks = ranks.risks(signature)
    tested = {"Training": (outcomes.take(~held), risks[~held])}
    if hold_out:
        tested["Held-out quarter"] = (outcomes.take(held), risks[held])
    return signature, tested


def _scored(signature: Signature, test: Samples) -> tuple[Samples, Array]:
    """The test samples that the signature can score, and their risks."""
    risks = signature.risks(test.markers.columns(signature.markers))
    unscored = np.isnan(risks)
    test = test.without(unscored, "Rows lacking a marker that the signature needs")
    _require(test, FEWEST_SHOWN, " in the test file")
    return test, risks[~unscored]


def _final_wide(
    samples: Samples, test: Samples | None, seed: int
) -> tuple[dict[str, tuple[Outcomes, Array]], dict[str, Any], dict[str, list[float]]]:
    names = samples.markers.names
    seen, asked = imputed(samples.markers.values, test.markers.columns(names) if test else samples.markers.values[:1])
    fitted, kept = fit_filtered(seen, asked, training_of(samples.outcomes), stream(seed, "final"))
    tested = {TEST_FILE: (test.outcomes, risks_of(fitted.scores[0].asked))} if test else {}
    importance = analysis.importance_figures([names[index] for index in kept.nonzero()[0]], fitted.importance)
    return tested, analysis.filter_figures(names, seen, kept), importance


def _files(
    figures: dict[str, Any], signature: Signature | None, samples: Samples, risks: dict[str, Array]
) -> dict[str, bytes]:
    headline, outcomes = figures["headline"], samples.outcomes
    metrics = {
        "n": headline["n"],
        "events": headline["events"],
        **headline["measures"],
        "conclusion": conclusion(figures),
    }
    rows = {
        "row": samples.markers.rows,
        "id": samples.markers.ids,
        "outcome": np.where(outcomes.lost, np.nan, outcomes.event),
    }
    table = pd.DataFrame(
        rows | {f"{name}, repeat {i}": risk for name, each in risks.items() for i, risk in enumerate(each, 1)}
    )
    files = report_files(marker_report(figures, signature), metrics | {"details": figures})
    return (
        files | {PREDICTIONS: to_csv(table).encode()} | ({SIGNATURE: signature.to_json().encode()} if signature else {})
    )


def score_samples(signature: Signature, markers: Markers) -> pd.DataFrame:
    risks = signature.risks(markers.columns(signature.markers))
    problems = np.where(np.isnan(risks), "A marker that the signature needs is missing.", "")
    return pd.DataFrame({"row": markers.rows, "id": markers.ids, "risk": risks, "problem": problems})
