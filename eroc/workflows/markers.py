"""Whether markers predict an outcome, and whether they add to the clinical fields."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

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
from eroc.reading.cohort import Cohort
from eroc.reading.markers import Markers
from eroc.reading.outcomes import Outcomes
from eroc.reports.markers import conclusion, marker_report
from eroc.reports.spreadsheets import to_csv
from eroc.risk.signature import Signature
from eroc.workflows.folders import PREDICTIONS, SIGNATURE, report_files

FEWEST_EVENTS = 15


@dataclass(frozen=True)
class Plan:
    pairs: bool = False
    repeats: int = 5
    seed: int = 0
    cost: float = COST
    prevalence: float | None = None


@dataclass(frozen=True, eq=False)
class Samples:
    markers: Markers
    outcomes: Outcomes
    outcome_name: str
    clinical: Cohort | None = None
    left_out: dict[str, list[str]] = field(default_factory=dict)  # who or what, by reason


def own_outcome(markers: Markers, column: str) -> Samples:
    known, outcomes = markers.with_outcomes(column)
    unrecorded = [str(row) for row in np.setdiff1d(markers.rows, known.rows)]
    return Samples(known, outcomes, column, left_out={"Rows without an outcome": unrecorded})


def joined(markers: Markers, cohort: Cohort, column: str | None = None) -> Samples:
    """Those in both tables, with the outcome in the markers' `column`, or else the cohort's."""
    own = own_outcome(markers, column) if column else None
    markers = own.markers if own else markers
    if not (any(markers.ids) and any(cohort.ids)):
        raise ErocError("Joining needs an id column in both the marker file and the cohort.")
    place = {identifier: position for position, identifier in enumerate(cohort.ids) if identifier}
    matched = np.array([identifier in place for identifier in markers.ids])
    if not matched.any():
        raise ErocError(f"No id is in both files: compare '{markers.ids[0]}' with '{cohort.ids[0]}'.")
    positions = np.array([place[identifier] for identifier in markers.ids[matched]])
    unsampled = np.setdiff1d(np.arange(len(cohort)), positions)
    left_out = {
        "Samples with no usable patient in the cohort": _names(markers.ids[~matched], markers.rows[~matched]),
        "Patients with no sample": _names(cohort.ids[unsampled], cohort.rows[unsampled]),
    }
    clinical = cohort.take(positions)
    if own:
        return Samples(
            markers.take(matched), own.outcomes.take(matched), own.outcome_name, clinical, own.left_out | left_out
        )
    return Samples(markers.take(matched), clinical.outcomes, cohort.study.outcome.phrase, clinical, left_out)


def _names(ids: Array, rows: Array) -> list[str]:
    return [identifier or f"row {row}" for identifier, row in zip(ids, rows, strict=True)]


def analyse(
    samples: Samples, test: Samples | None, plan: Plan, workers: Workers, file_hash: str
) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The figures, and the files that report them."""
    markers, outcomes, seed = samples.markers, samples.outcomes, plan.seed
    _check(samples, test)
    table = Ranks.of(markers.names, markers.values) if plan.pairs else markers.values
    random = stream(seed, "folds")
    folds = np.array([outcome_folds(outcomes, random) for _ in range(plan.repeats)])
    risks = Experiment(table, outcomes, samples.clinical).cross_validate(folds, seed, workers)
    full = partial(analysis.full_figures, seed=seed, cost=plan.cost, prevalence=plan.prevalence)
    brief = {name: analysis.brief_figures(outcomes, each, seed) for name, each in risks.items()}
    curves = {"Cross-validated": full(outcomes, risks.get(BOTH, risks[MARKERS]))}
    left_out = samples.left_out | {
        "Columns not used as markers": [f"'{h}' ({why})" for h, why in markers.ignored.items()]
    }
    figures: dict[str, Any] = {"accuracy": brief[MARKERS]["accuracy"]}
    signature = None
    if isinstance(table, Ranks):
        left_out["Markers missing from some sample"] = sorted({*markers.names} - {*table.names})
        signature, tested = _final_signature(table, samples, test, seed)
    else:
        tested, figures["filters"], figures["importance"] = _final_wide(samples, test, seed)
        figures["learners"] = {name: each for name, each in brief.items() if name not in (MARKERS, CLINICAL, BOTH)}
    curves |= {name: full(each, risk[None]) for name, (each, risk) in tested.items()}
    if test:
        left_out |= {f"Test file: {reason.lower()}": rows for reason, rows in test.left_out.items()}
        left_out["Test rows lacking a marker that the signature needs"] = _unscored(signature, test)
    if samples.clinical:
        figures["compared"] = {name: brief[name] for name in (CLINICAL, MARKERS, BOTH)}
        figures["added_value"] = analysis.paired_differences(outcomes, risks[BOTH], risks[CLINICAL], seed)
    figures |= {
        "headline": curves["Test file" if test else "Cross-validated"],
        "tested_by": "in the test file" if test else "in cross-validation",
        "curves": curves,
        "outcome": samples.outcome_name,
        "markers": len(markers.names),
        "samples": len(outcomes),
        "events": outcomes.events,
        "left_out": left_out,
        "folds": FOLDS,
        "repeats": plan.repeats,
        "seed": seed,
        "file_hash": file_hash,
    }
    figures = plain(figures)
    return figures, _files(figures, signature, samples, risks)


def _check(samples: Samples, test: Samples | None) -> None:
    for name, each, fewest in [("", samples, FEWEST_EVENTS), (" in the test file", test, 2)]:
        if each and min(each.outcomes.events, each.outcomes.non_events) < fewest:
            raise ErocError(
                f"Too few samples{name}: {each.outcomes.events} of {len(each.outcomes)} have the outcome, and each "
                f"class needs {fewest}."
            )
    if test:
        offered = {name.casefold() for name in test.markers.names}
        shared = [name for name in samples.markers.names if name.casefold() in offered]
        seen = dict(
            zip(map(bytes, np.ascontiguousarray(samples.markers.columns(shared))), samples.markers.ids, strict=True)
        )
        for row, identifier, values in zip(
            test.markers.rows, test.markers.ids, np.ascontiguousarray(test.markers.columns(shared)), strict=True
        ):
            if shared and seen.get(bytes(values)) == identifier and (identifier or len(np.unique(values)) > 9):
                raise ErocError(f"Row {row} of the test file is also a training sample, so it would be no test.")


def _final_signature(
    ranks: Ranks, samples: Samples, test: Samples | None, seed: int
) -> tuple[Signature, dict[str, tuple[Outcomes, Array]]]:
    """Without a test file, a quarter of the samples are held out from the signature that is saved."""
    outcomes = samples.outcomes
    held = np.zeros(len(outcomes), bool) if test else outcome_folds(outcomes, stream(seed, "quarter"), 4) == 0
    signature = fit_signature(ranks.take(~held), training_of(outcomes.take(~held)), samples.outcome_name)
    risks = ranks.risks(signature)
    tested = {"Training": (outcomes.take(~held), risks[~held])}
    if test is None:
        return signature, tested | {"Held-out quarter": (outcomes.take(held), risks[held])}
    risks = signature.risks(test.markers.columns(signature.markers))
    return signature, tested | {"Test file": (test.outcomes.take(~np.isnan(risks)), risks[~np.isnan(risks)])}


def _unscored(signature: Signature | None, test: Samples) -> list[str]:
    if signature is None:
        return []
    return [str(row) for row in test.markers.rows[np.isnan(signature.risks(test.markers.columns(signature.markers)))]]


def _final_wide(
    samples: Samples, test: Samples | None, seed: int
) -> tuple[dict[str, tuple[Outcomes, Array]], dict[str, Any], dict[str, list[float]]]:
    names = samples.markers.names
    seen, asked = imputed(samples.markers.values, test.markers.columns(names) if test else samples.markers.values[:1])
    fitted, kept = fit_filtered(seen, asked, training_of(samples.outcomes), stream(seed, "final"))
    tested = {"Test file": (test.outcomes, risks_of(fitted.scores[0].asked))} if test else {}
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
