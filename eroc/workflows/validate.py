"""Validating a model on a cohort, for the page and the command alike."""

import datetime
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eroc.metrics.censoring import censoring_weights
from eroc.metrics.estimate import plain
from eroc.metrics.validation import group_figures, validation_figures
from eroc.reading.cohort import Cohort
from eroc.reports.document import Document
from eroc.reports.spreadsheets import to_csv
from eroc.reports.validation import validation_report
from eroc.risk.model import Model
from eroc.workflows.folders import PREDICTIONS, concordance_of, report_files


@dataclass(frozen=True, eq=False)
class Validation:
    model: Model
    figures: dict[str, Any]
    predictions: pd.DataFrame

    @property
    def report(self) -> Document:
        return validation_report(self.model, self.figures)

    def files(self) -> dict[str, bytes]:
        metrics = headline(self.model, self.figures, self.figures["measures"])
        return report_files(self.report, metrics) | {PREDICTIONS: to_csv(self.predictions).encode()}


def headline(model: Model, figures: dict[str, Any], measures: dict[str, Any]) -> dict[str, Any]:
    flow = figures["flow"]
    seen = {"apparent": bool(figures["seen_before"])}
    return {
        "n": flow["patients"],
        "events": flow["events"],
        **measures,
        **concordance_of(figures["curves"]),
        **seen,
        "model": model.signature,
        "details": figures,
    }


def record_of(model: Model, cohort: Cohort, file_hash: str, seed: int) -> dict[str, Any]:
    """What ties a report to its model and its patients."""
    uses = [step["step"] for step in model.lineage if step.get("cohort") == cohort.fingerprint]
    return {
        "file_hash": file_hash,
        "seed": seed,
        "date": datetime.date.today().isoformat(),
        "simulated": cohort.simulated,
        "seen_before": next((use for use in uses if use != "checked"), ""),
    }


def validate(model: Model, cohort: Cohort, file_hash: str, seed: int = 0, outside: bool = False) -> Validation:
    cohort.require(1, "Validation")
    risks = model.risks(cohort.values)
    figures = validation_figures(model, cohort, risks[:, 0], seed) | record_of(model, cohort, file_hash, seed)
    if outside:
        groups = cohort.outside.items()
        figures["outside"] = [
            group_figures(name, group, model.risks(group.values)[:, 0], seed) for name, group in groups
        ]
    outcomes = cohort.outcomes
    columns = {
        "row": cohort.rows,
        "id": cohort.ids,
        "centre": cohort.centres,
        **dict(zip(("risk", "risk_low", "risk_high"), risks.T, strict=True)),
        "stage": cohort.stages,
        "outcome": np.where(outcomes.lost, None, outcomes.event.astype(int)),  # type: ignore[call-overload]
        "weight": censoring_weights(outcomes),
        **({} if outcomes.days is None else {"days": outcomes.days, "status": outcomes.status.astype(int)}),
        "model": model.signature,
    }
    return Validation(model, plain(figures), pd.DataFrame(columns))
