"""Validating a model on a cohort, for the page and the command alike."""

import datetime
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from eroc.fitting.recalibration import Scores, compare_lines
from eroc.fitting.survival.late_hazard import late_events
from eroc.locations import DEMO_COHORT
from eroc.metrics.censoring import censoring_weights
from eroc.metrics.decisions import accuracy, cut_point
from eroc.metrics.description import describe_fields, nearly_the_same
from eroc.metrics.estimate import plain
from eroc.metrics.selection import selection_measures
from eroc.metrics.sufficiency import measurable
from eroc.metrics.validation import group_figures, validation_figures
from eroc.reading.account import Account
from eroc.reading.cohort import Cohort
from eroc.reports.document import Document
from eroc.reports.spreadsheets import to_csv
from eroc.reports.validation import validation_report
from eroc.reports.verdict import too_few
from eroc.risk.model import Model
from eroc.study.definition import Study
from eroc.study.loading import is_built_in
from eroc.workflows.folders import PREDICTIONS, concordance_of, report_files


class ThresholdChoice(NamedTuple):
    threshold: float
    cost: float
    prevalence: float | None  # None for the cohort's own


@dataclass(frozen=True, eq=False)
class Validation:
    model: Model
    figures: dict[str, Any]
    predictions: pd.DataFrame
    account: Account

    @property
    def report(self) -> Document:
        return validation_report(self.model, self.figures, self.account)

    def without_outside(self) -> "Validation":
        return replace(self, figures={name: each for name, each in self.figures.items() if name != "outside"})

    def at(self, choice: ThresholdChoice) -> "Validation":
        """With whom the threshold selects, and every threshold's accuracy and the best one at this choice."""
        if too_few(self.figures):
            return self
        event = (self.predictions["outcome"] == 1).to_numpy(bool)
        lost = self.predictions["outcome"].isna().to_numpy()
        risk, weight = (self.predictions[name].to_numpy(float) for name in ("risk", "weight"))
        selected = risk >= choice.threshold
        groups = {"events": event, "non_events": ~event & ~lost, "lost": lost}
        chosen = choice._asdict() | {
            "counts": {name: [(rows & selected).sum(), (rows & ~selected).sum()] for name, rows in groups.items()},
            "measures": selection_measures(event, selected, weight, choice.prevalence),
        }
        outcome = event.astype(float)
        cut = cut_point(outcome, risk, weight, self.figures["seed"], choice.cost, choice.prevalence)
        # Reweighting the two outcome classes moves the predictive values, and leaves sensitivity and specificity.
        rate = weight @ event / weight.sum()
        reweighted = weight * np.where(event, cut.prevalence / rate, (1 - cut.prevalence) / (1 - rate))
        changed = {"chosen": chosen, "cut_point": cut, "accuracy": accuracy(outcome, risk, reweighted)}
        return replace(self, figures=self.figures | plain(changed))

    def files(self) -> dict[str, bytes]:
        metrics = headline(self.model, self.figures, self.figures["measures"])
        return report_files(self.report, metrics, self.account) | {PREDICTIONS: to_csv(self.predictions).encode()}


def demo_cohort(study: Study) -> Callable[[], bytes] | None:
    """Only the built-in study has one."""
    return DEMO_COHORT.read_bytes if is_built_in(study) else None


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
    fields = describe_fields(cohort.study, cohort.values)
    earlier = [
        step.get("fields", model.summary["fields"]) for step in model.lineage if step["step"] in ("trained", "updated")
    ]
    return {
        "nearly_seen": any(nearly_the_same(each, fields) for each in earlier),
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
    figures["late_events"] = late_events(model, cohort)
    figures["recommendation"] = None
    if measurable(cohort.outcomes) and not figures["seen_before"]:
        figures["recommendation"] = compare_lines(Scores.of(model, cohort.values), cohort.outcomes, seed).recommendation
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
        **({"sheet": cohort.account.sheet} if cohort.account.sheet else {}),
    }
    return Validation(model, plain(figures), pd.DataFrame(columns), cohort.account)
