"""Recalibrating a model to a cohort, for the page and the command alike."""

import io
import zipfile
from dataclasses import dataclass
from typing import Any

import numpy as np

from eroc.arrays import Array, logit
from eroc.fitting.recalibration import SIGNIFICANCE, Line, Scores, compare_lines
from eroc.fitting.survival.late_hazard import late_events
from eroc.fitting.updating import updated_model
from eroc.metrics.calibration import calibration_curve
from eroc.metrics.censoring import censoring_weights
from eroc.metrics.description import cohort_flow
from eroc.metrics.estimate import Estimate, plain
from eroc.metrics.performance import bootstrap, performance
from eroc.metrics.sample_size import training_size
from eroc.metrics.scores import log_losses, weighted_mean
from eroc.metrics.survival import validate_curves
from eroc.reading.account import Account
from eroc.reading.cohort import Cohort
from eroc.reports.document import Document
from eroc.reports.update import update_report
from eroc.risk.folder import model_files
from eroc.risk.model import Model
from eroc.workflows.folders import card_file, report_files
from eroc.workflows.validate import headline, record_of

FEWEST_EVENTS = 10


@dataclass(frozen=True, eq=False)
class Update:
    parent: Model
    model: Model
    figures: dict[str, Any]
    account: Account

    @property
    def report(self) -> Document:
        return update_report(self.parent, self.model, self.figures, self.account)

    @property
    def changes_risks(self) -> bool:
        return bool(self.model.lineage[-1]["step"] == "updated")

    def reports(self) -> dict[str, bytes]:
        measures = self.figures["methods"][self.figures["method"]]["measures"]
        metrics = headline(self.model, self.figures, measures) | {"method": self.figures["method"]}
        return report_files(self.report, metrics, self.account)

    def zipped(self) -> bytes:
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in (model_files(self.model) | card_file(self.model) | self.reports()).items():
                archive.writestr(name, data)
        return content.getvalue()


def update(parent: Model, cohort: Cohort, file_hash: str, seed: int = 0, method: str | None = None) -> Update:
    """By the recommended method, unless another is asked for."""
    return _apply(parent, cohort, *_compare(parent, cohort, file_hash, seed), method)


def update_options(parent: Model, cohort: Cohort, file_hash: str, seed: int = 0) -> dict[str, Update]:
    """By every method that keeps the order of the risks."""
    lines, figures = _compare(parent, cohort, file_hash, seed)
    return {
        name: _apply(parent, cohort, lines, figures, None if name == figures["recommended"] else name)
        for name, line in lines.items()
        if line.coefficients[1] > 0
    }


def _compare(parent: Model, cohort: Cohort, file_hash: str, seed: int) -> tuple[dict[str, Line], dict[str, Any]]:
    cohort.require(FEWEST_EVENTS, "Updating")
    record, flow = record_of(parent, cohort, file_hash, seed), cohort_flow(cohort)
    lines, risks, recommended = compare_lines(Scores.of(parent, cohort.values), cohort.outcomes, seed)
    methods = {name: _option(cohort, lines[name], risks[name], risks["none"], seed) for name in lines}
    return lines, record | {
        "flow": flow,
        "methods": methods,
        "recommended": "none" if record["seen_before"] else recommended,
        "late_events": late_events(parent, cohort),
        "training_size": training_size(parent.study, flow["rate"], methods["none"]["measures"]["auc"].estimate),
    }


def _apply(
    parent: Model, cohort: Cohort, lines: dict[str, Line], figures: dict[str, Any], method: str | None
) -> Update:
    late, late_ratio = figures["late_events"], 1.0
    if late and late.p_value < SIGNIFICANCE and method != "none" and not figures["seen_before"]:
        late_ratio = max(late.observed, 0.5) / late.expected
    method = method or figures["recommended"]
    model = updated_model(parent, cohort, method, lines[method], late_ratio)
    curves = validate_curves(model, cohort, figures["seed"])
    return Update(
        parent, model, plain(figures | {"method": method, "late_ratio": late_ratio, "curves": curves}), cohort.account
    )


def _option(cohort: Cohort, line: Line, held_out: Array, unchanged: Array, seed: int) -> dict[str, Any]:
    outcomes = cohort.outcomes
    change = log_losses(outcomes.event, logit(held_out)) - log_losses(outcomes.event, logit(unchanged))
    intercept, slope = map(Estimate.normal, line.coefficients, np.sqrt(line.covariance.diagonal()))
    return {
        "intercept": intercept,
        "slope": slope,
        "p_value": line.p_value,
        "measures": performance(outcomes, held_out, seed),
        "loss_change": Estimate.percentile(bootstrap(lambda weight: weighted_mean(change, weight), outcomes, seed)),
        "calibration": calibration_curve(outcomes.event, held_out, censoring_weights(outcomes)),
    }
