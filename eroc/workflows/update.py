"""Recalibrating a model to a cohort, for the page and the command alike."""

import io
import zipfile
from dataclasses import dataclass
from typing import Any

import numpy as np

from eroc.arrays import Array, logit
from eroc.errors import ErocError
from eroc.fitting.recalibration import METHODS, Comparison, Line, Obstacle, Scores, compare_lines
from eroc.fitting.survival.late_hazard import FEWEST_LATE_EVENTS, LateEvents, late_events
from eroc.fitting.updating import updated_model
from eroc.metrics.calibration import calibration_curve
from eroc.metrics.censoring import censoring_weights
from eroc.metrics.description import cohort_flow
from eroc.metrics.estimate import Estimate, plain
from eroc.metrics.performance import bootstrap, performance
from eroc.metrics.sample_size import training_size
from eroc.metrics.scores import log_losses, weighted_mean
from eroc.metrics.sufficiency import FEWEST_TO_MEASURE, blank
from eroc.metrics.survival import validate_curves
from eroc.reading.account import Account
from eroc.reading.cohort import Cohort
from eroc.reports.advice import OBSTACLES
from eroc.reports.document import Document
from eroc.reports.update import update_report
from eroc.risk.folder import model_files
from eroc.risk.model import Model
from eroc.workflows.folders import card_file, report_files
from eroc.workflows.validate import headline, record_of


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


def update(
    parent: Model, cohort: Cohort, file_hash: str, seed: int = 0, method: str | None = None, later_hazard: bool = False
) -> Update:
    """By the recommended method, unless another is asked for. The later hazard is refitted only on request."""
    comparison, figures = _compare(parent, cohort, file_hash, seed)
    return _apply(parent, cohort, comparison, figures, method or figures["recommended"], later_hazard)


def update_options(parent: Model, cohort: Cohort, file_hash: str, seed: int = 0) -> dict[str, Update]:
    """Every update that these patients allow, by method; "+later" marks those with a new later hazard."""
    comparison, figures = _compare(parent, cohort, file_hash, seed)
    methods = [method for method in METHODS if not comparison.recommendation.refusal(method)]
    options = {method: _apply(parent, cohort, comparison, figures, method, False) for method in methods}
    if (late := figures["late_events"]) and late.can_refit:
        options |= {f"{method}+later": _apply(parent, cohort, comparison, figures, method, True) for method in methods}
    return options


def _compare(parent: Model, cohort: Cohort, file_hash: str, seed: int) -> tuple[Comparison, dict[str, Any]]:
    cohort.require(FEWEST_TO_MEASURE, "Updating")
    record = record_of(parent, cohort, file_hash, seed)
    flow = cohort_flow(cohort)
    comparison = compare_lines(Scores.of(parent, cohort.values), cohort.outcomes, seed)
    lines, risks, recommendation = comparison
    methods = {name: _option(cohort, lines[name], risks[name], risks["none"], seed) for name in lines}
    if recommendation.slope.obstacle == Obstacle.SEPARATED:
        methods["slope"] = blank(methods["slope"])
    return comparison, record | {
        "flow": flow,
        "methods": methods,
        "recommendation": None if record["seen_before"] else recommendation,
        "recommended": "none" if record["seen_before"] else recommendation.method,
        "late_events": late_events(parent, cohort),
        "training_size": training_size(parent.study, flow["rate"], methods["none"]["measures"]["auc"].estimate),
    }


def _apply(
    parent: Model, cohort: Cohort, comparison: Comparison, figures: dict[str, Any], method: str, later_hazard: bool
) -> Update:
    if obstacle := comparison.recommendation.refusal(method):
        raise ErocError(f"That update is refused: {OBSTACLES[obstacle]}.")
    late_ratio = _late_ratio(parent, figures["late_events"]) if later_hazard else 1.0
    model = updated_model(parent, cohort, method, comparison.lines[method], late_ratio)
    curves = validate_curves(model, cohort, figures["seed"])
    return Update(
        parent, model, plain(figures | {"method": method, "late_ratio": late_ratio, "curves": curves}), cohort.account
    )


def _late_ratio(parent: Model, late: LateEvents | None) -> float:
    if parent.curves is None:
        raise ErocError("This model has no curve over time, so it has no later hazard to rescale.")
    if late is None or not late.can_refit:
        raise ErocError(
            f"A new later hazard needs follow-up times with at least {FEWEST_LATE_EVENTS} events after the horizon. "
            "Check that the file records later events."
        )
    return late.observed / late.expected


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
