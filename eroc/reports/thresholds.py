"""The report blocks for planning a trial: thresholds, the cut point, and the gain from adjusting for the score."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from eroc.metrics.decisions import Accuracy, corner_distance
from eroc.reports import charts
from eroc.reports.document import Block, Chart, Grid, Note, Text
from eroc.reports.numbers import number, with_interval

_COLUMNS = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "positive_predictive_value": "Positive predictive value",
    "negative_predictive_value": "Negative predictive value",
    "share_positive": "Patients at or above",
}
_FLAWLESS = " That 100% is for these patients only: there are too few to tell how often it would err in others."
USUAL_THRESHOLDS = range(10, 100, 10)


def _accuracy_grid(accuracy: dict[str, Any], percentages: Sequence[int], cut: dict[str, Any]) -> Grid:
    """Each row ends with the distance that the cut point minimises."""
    rows = [[f"{each}%", *(number(accuracy[key][each - 1], ".0%") for key in _COLUMNS)] for each in percentages]
    found = Accuracy(**{key: np.array(column, float) for key, column in accuracy.items()})
    distances = corner_distance(found, cut["cost"], cut["prevalence"])
    rows = [[*row, f"{distances[each - 1]:.3f}"] for row, each in zip(rows, percentages, strict=True)]
    return Grid(["Threshold", *_COLUMNS.values(), "Distance to the corner"], rows)


def cut_point_sentence(cut: dict[str, Any]) -> str:
    flawless = any(number(cut[key], ".0%") == "100%" for key in ("sensitivity", "specificity"))
    return (
        f"If a missed event costs {cut['cost']:g} times as much as a false alarm and "
        f"{_percent(cut['prevalence'])} of patients have one, the threshold closest to the ROC curve's corner is "
        f"{cut['threshold']:.0%} "
        f"({cut['lowest_threshold']:.0%} to {cut['highest_threshold']:.0%} across folds). Cross-validated, its "
        f"sensitivity is {number(cut['sensitivity'], '.0%')} and its specificity {number(cut['specificity'], '.0%')}."
        f"{_FLAWLESS if flawless else ''}"
    )


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def _chosen_blocks(chosen: dict[str, Any], prevalence: float, outcome: str) -> list[Block]:
    threshold = f"{chosen['threshold']:.0%}"
    source = "as in this cohort" if chosen["prevalence"] is None else "as entered"
    groups = {"events": f"With {outcome}", "non_events": "Without"}
    method = "The intervals are Wilson's."
    if any(chosen["counts"]["lost"]):
        groups["lost"] = "Lost to follow-up"
        method += " The measures are weighted for loss to follow-up, so they differ from ratios of the counts."
    if chosen["prevalence"] is not None:
        method += " The counts are this cohort's; the last three measures are for the prevalence entered, by MOVER."
    measures = [[name, with_interval(chosen["measures"][key], ".0%")] for key, name in _COLUMNS.items()]
    counts = [[name, *(f"{count:,}" for count in chosen["counts"][key])] for key, name in groups.items()]
    return [
        Text(
            f"At a threshold of {threshold}, a cost of {chosen['cost']:g} false alarms for a miss, and a prevalence of "
            f"{_percent(prevalence)}, {source}:"
        ),
        Grid(["Measure", "Estimate (95% interval)"], measures),
        Grid(["Patients", f"Risk {threshold} or more", f"Risk under {threshold}"], counts),
        Note(f"{method} A threshold that was picked by looking at these patients will tend to do worse in others."),
    ]


def threshold_blocks(figures: dict[str, Any], outcome: str) -> list[Block]:
    """Led by the reader's own threshold, if the figures have one."""
    accuracy = figures["accuracy"]
    cut = figures["cut_point"]
    lines = [
        charts.line(name, accuracy["threshold"], accuracy[key], i) for i, (key, name) in enumerate(_COLUMNS.items())
    ]
    axes = (charts.axis(title, range=[0, 1], **charts.PERCENT) for title in ("Threshold", ""))
    chart = charts.figure(lines, next(axes), next(axes), hovermode="x unified")
    lead: list[Block] = []
    if chosen := figures.get("chosen"):
        lead = _chosen_blocks(chosen, cut["prevalence"], outcome)
        chart = charts.marked(chart, chosen["threshold"])
    return [
        *lead,
        Text(cut_point_sentence(cut)),
        Chart(chart, "What each threshold would select."),
        _accuracy_grid(accuracy, sorted({*USUAL_THRESHOLDS, round(100 * cut["threshold"])}), cut),
        Note(
            "A threshold is for choosing a trial's entry criterion. A patient should be given the probability itself."
        ),
    ]


def precision_blocks(gain: dict[str, Any]) -> list[Block]:
    saved = {key: None if value is None else 1000 * value for key, value in gain.items()}
    return [
        Text(
            f"Adjusting a randomised trial for this score would cut the variance of its treatment effect by "
            f"{with_interval(gain, '.1%')}. A trial that needs 1,000 patients unadjusted would need "
            f"{with_interval(saved, '.0f')} fewer."
        ),
        Note(
            "This is for a difference in risk, estimated by regression on arm and score, in a trial of patients like "
            "these whose treatment effect is modest. Narrower entry criteria would shrink the gain."
        ),
    ]
