"""Every figure of an external validation, for risks that are already computed."""

from typing import Any

import numpy as np

from eroc.arrays import Array, logit
from eroc.metrics import decisions
from eroc.metrics.calibration import calibration_curve
from eroc.metrics.censoring import censoring_weights
from eroc.metrics.description import cohort_flow, describe_fields
from eroc.metrics.performance import auc_estimate, performance, roc_band
from eroc.metrics.sample_size import planning_auc, training_size, validation_sizes
from eroc.metrics.sufficiency import FEWEST_TO_RELY_ON, blank, measurable, supported_performance
from eroc.metrics.survival import validate_curves
from eroc.metrics.trials import precision_gain
from eroc.reading.cohort import Cohort
from eroc.risk.model import Model

_NEED_BOTH_OUTCOMES = (
    "roc",
    "calibration",
    "net_benefit",
    "needed",
    "training_size",
    "accuracy",
    "cut_point",
    "precision_gain",
    "stage",
)
_USUAL_SUBGROUPS = ("sex", "age", "treatment")


def validation_figures(model: Model, cohort: Cohort, risk: Array, seed: int) -> dict[str, Any]:
    outcomes, flow = cohort.outcomes, cohort_flow(cohort)
    event, weight = outcomes.event, censoring_weights(outcomes)
    measures = supported_performance(outcomes, risk, seed)
    area = float(np.nan_to_num(measures["auc"].estimate, nan=0.5))
    needed = validation_sizes(flow["rate"], planning_auc(area), logit(risk))
    benefit = {"This model": decisions.net_benefit(event, risk, weight)}
    figures = {
        "flow": flow,
        "fields": describe_fields(cohort.study, cohort.values),
        "measures": measures,
        "roc": roc_band(outcomes, risk, seed),
        "calibration": calibration_curve(event, risk, weight),
        "histogram": np.histogram(risk, 50, (0, 1))[0],
        "net_benefit": benefit,
        "subgroups": [
            group_figures(name, cohort.take(rows), risk[rows], seed) for name, rows in subgroups(model, cohort)
        ],
        # A patient lost early tells nothing, so that many more are needed.
        "needed": {name: round(size / (1 - outcomes.lost.mean())) for name, size in needed.items()},
        "training_size": training_size(cohort.study, flow["rate"], area),
        "accuracy": decisions.accuracy(event, risk, weight),
        "cut_point": decisions.cut_point(event, risk, weight, seed),
        "curves": validate_curves(model, cohort, seed),
        "precision_gain": precision_gain(outcomes, risk, seed),
    }
    if (stage := _stage_ranks(cohort)) is not None:
        gain = auc_estimate(outcomes, risk, seed, stage)
        figures["stage"] = {"auc": auc_estimate(outcomes, stage, seed), "gain": gain}
        rates = np.bincount(stage, weight * event) / np.maximum(np.bincount(stage, weight), 1e-12)
        benefit["Stage"] = decisions.net_benefit(event, rates[stage], weight)
    benefit["Treat all"] = decisions.net_benefit(event, np.ones(len(risk)), weight)
    benefit["Treat none"] = np.zeros(len(decisions.THRESHOLDS))
    if not measurable(outcomes):
        figures |= {key: blank(figures[key]) for key in _NEED_BOTH_OUTCOMES if key in figures}
    return figures


def _stage_ranks(cohort: Cohort) -> Array | None:
    staging = cohort.study.staging
    if staging is None or "" in cohort.stages:
        return None
    return np.array([staging.order.index(stage) for stage in cohort.stages])


def subgroups(model: Model, cohort: Cohort) -> list[tuple[str, Array]]:
    """Numbers are split at the median of the model's own cohort, so the split owes nothing to these outcomes."""
    study, groups = model.study, []
    for name in study.subgroups or [name for name in _USUAL_SUBGROUPS if name in study.names]:
        predictor, index = study[name], study.names.index(name)
        column, label = cohort.values[:, index], predictor.label
        groups += [(f"{label}: {predictor.show(level)}", column == code) for code, level in enumerate(predictor.levels)]
        if not predictor.levels and (quartiles := model.summary["fields"][name].get("quartiles")):
            median = float(f"{quartiles[1]:.2g}")
            groups.append((f"{label}: under {predictor.show(median)}", column < median))
            groups.append((f"{label}: {predictor.show(median)} or more", column >= median))
        groups.append((f"{label}: Unknown", np.isnan(column)))
    centres = cohort.pooled_centres()
    groups += [(f"Centre: {name}", centres == name) for name in sorted(set(centres.tolist()))]
    return [(name, rows) for name, rows in groups if rows.any() and not rows.all()]


def group_figures(name: str, group: Cohort, risk: Array, seed: int) -> dict[str, Any]:
    smaller = min(group.events, group.non_events)
    return {
        "name": name,
        "patients": len(group),
        "events": group.events,
        "small": smaller < FEWEST_TO_RELY_ON,
        "measures": performance(group.outcomes, risk, seed) if measurable(group.outcomes) else {},
    }
