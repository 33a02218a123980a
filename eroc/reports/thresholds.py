"""The report blocks for planning a trial: thresholds, the cut point, and the gain from adjusting for the score."""

import numpy as np

from eroc.arrays import Array
from eroc.metrics.decisions import THRESHOLDS, USUAL_PERCENTAGES, corner_distance
from eroc.reports import charts
from eroc.reports.document import Block, Chart, Folded, Grid, Note, Text
from eroc.reports.measures import with_footnote
from eroc.reports.numbers import WITHHELD, count_text, number, with_interval
from eroc.results.estimate import Estimate
from eroc.results.measures import Accuracy, CutPoint
from eroc.results.validation import Chosen

_COLUMNS = (
    "Sensitivity",
    "Specificity",
    "Positive predictive value",
    "Negative predictive value",
    "Patients at or above",
)
_FLAWLESS = " That 100% is for these patients only: there are too few to tell how often it would err in others."


def _accuracy_grid(accuracy: Accuracy, cut: CutPoint) -> Grid:
    """Each row ends with the distance that the cut point minimises."""
    distances = corner_distance(accuracy, cut.cost, cut.prevalence)
    rows = []
    for percentage in sorted({*USUAL_PERCENTAGES, round(100 * cut.threshold)}):
        place = percentage - 1
        cells = [*(number(column[place], ".0%") for column in accuracy[1:]), number(distances[place])]
        if np.isfinite(distances[place]):
            rows.append([f"{percentage}%", *cells])
        elif percentage in USUAL_PERCENTAGES:
            rows.append([f"{percentage}%", *[WITHHELD] * len(cells)])
    return Grid(["Threshold", *_COLUMNS, "Distance to the corner"], rows, "Accuracy at each threshold")


def cut_point_sentence(cut: CutPoint) -> str:
    flawless = any(number(share, ".0%") == "100%" for share in (cut.sensitivity, cut.specificity))
    return (
        f"If a missed event costs {cut.cost:g} times as much as a false alarm and "
        f"{_percent(cut.prevalence)} of patients have one, the threshold closest to the ROC curve's corner is "
        f"{cut.threshold:.0%} "
        f"({cut.lowest_threshold:.0%} to {cut.highest_threshold:.0%} across folds). Cross-validated, its "
        f"sensitivity is {number(cut.sensitivity, '.0%')} and its specificity {number(cut.specificity, '.0%')}."
        f"{_FLAWLESS if flawless else ''}"
    )


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def _chosen_blocks(chosen: Chosen, prevalence: float, outcome: str) -> list[Block]:
    threshold = f"{chosen.threshold:.0%}"
    source = "as in this cohort" if chosen.prevalence is None else "as entered"
    groups = {f"With {outcome}": chosen.counts.events, "Without": chosen.counts.non_events}
    method = "The intervals are Wilson's."
    if chosen.counts.lost != [0, 0]:
        groups["Lost to follow-up"] = chosen.counts.lost
        method += " The measures are weighted for loss to follow-up, so they differ from ratios of the counts."
    if chosen.prevalence is not None:
        method += " The counts are this cohort's; the last three measures are for the prevalence entered, by MOVER."
    measures = [
        [name, with_interval(each, ".0%")] for name, each in zip(_COLUMNS, vars(chosen.measures).values(), strict=True)
    ]
    counts = [[name, *map(count_text, each)] for name, each in groups.items()]
    sides = ["Patients", f"Risk {threshold} or more", f"Risk under {threshold}"]
    return [
        Text(
            f"At a threshold of {threshold}, a cost of {chosen.cost:g} false alarms for a miss, and a prevalence of "
            f"{_percent(prevalence)}, {source}:"
        ),
        Grid(["Measure", "Estimate (95% interval)"], measures, "Accuracy at the chosen threshold"),
        *with_footnote(Grid(sides, counts, "Patients on each side of the threshold")),
        Note(f"{method} A threshold that was picked by looking at these patients will tend to do worse in others."),
    ]


def threshold_blocks(accuracy: Accuracy, cut: CutPoint, outcome: str, chosen: Chosen | None = None) -> list[Block]:
    """Led by the reader's own threshold, if there is one."""
    columns = zip(_COLUMNS, accuracy[1:], strict=True)
    lines = [charts.line(name, accuracy.threshold, y, i, connectgaps=True) for i, (name, y) in enumerate(columns)]
    x, y = (charts.axis(title, range=[0, 1], **charts.PERCENT) for title in ("Threshold", ""))
    chart = charts.figure(lines, x, y, hovermode="x unified")
    lead: list[Block] = []
    if chosen:
        lead = _chosen_blocks(chosen, cut.prevalence, outcome)
        chart = charts.marked(chart, chosen.threshold)
    return [
        *lead,
        Text(cut_point_sentence(cut)),
        Chart(chart, f"What each threshold would select.{_bridged(accuracy.sensitivity)}"),
        *with_footnote(_accuracy_grid(accuracy, cut)),
        Note(
            "A threshold is for choosing a trial's entry criterion. A patient should be given the probability itself."
        ),
    ]


def decision_chart(benefits: dict[str, Array], rate: float) -> Chart:
    lines = [charts.line(name, THRESHOLDS, y, i, connectgaps=True) for i, (name, y) in enumerate(benefits.items())]
    x = charts.axis("Risk at which you would act", range=[0, 0.8], **charts.PERCENT)
    y = charts.axis("Net benefit", range=[-0.15 * rate, 1.05 * rate])
    caption = "The decision curve: at the risk at which you would act, the highest line is the best policy."
    if "Stage" in benefits:
        caption += " Each stage is given its rate in this same cohort, which flatters stage. Small stages are pooled."
    return Chart(charts.figure(lines, x, y), caption + _bridged(*benefits.values()))


def _bridged(*lines: Array) -> str:
    return " Straight lines bridge the thresholds that are withheld." if np.isnan(lines).any() else ""


def trial_precision(gain: Estimate) -> Folded:
    blocks: list[Block] = [
        Text(
            f"Adjusting a randomised trial for this score would cut the variance of its treatment effect by "
            f"{with_interval(gain, '.1%')}. A trial that needs 1,000 patients unadjusted would need "
            f"{with_interval(gain.times(1000), '.0f')} fewer."
        ),
        Note(
            "This is for a difference in risk, estimated by regression on arm and score, in a trial of patients like "
            "these whose treatment effect is modest. Narrower entry criteria would shrink the gain."
        ),
    ]
    return Folded("Adjusting a trial for the score", blocks)
