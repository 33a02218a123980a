"""The validation report."""

from collections.abc import Callable
from typing import Any

from eroc.metrics.decisions import THRESHOLDS
from eroc.metrics.sufficiency import FEWEST_TO_MEASURE, FEWEST_TO_RELY_ON
from eroc.reading.account import Account
from eroc.reports import charts
from eroc.reports.advice import later_hazard_sentences, recommendation_sentences
from eroc.reports.cohort_tables import flow_blocks, follow_up_reminder, missingness, side_by_side
from eroc.reports.curves import performance_blocks
from eroc.reports.document import Block, Bullets, Chart, Document, Grid, Note, Section, Text
from eroc.reports.numbers import with_interval
from eroc.reports.reading import with_reading
from eroc.reports.thresholds import precision_blocks, threshold_blocks
from eroc.reports.training import MEASURES, measures_grid
from eroc.reports.tripod import tripod_section
from eroc.reports.verdict import TOO_FEW, curve_verdict, too_few, verdict
from eroc.risk.model import Model

Figures = dict[str, Any]
THRESHOLD_SECTION = "Choosing a threshold"
_NEEDS_MORE = f"{TOO_FEW}: this needs at least {FEWEST_TO_MEASURE} with the outcome and {FEWEST_TO_MEASURE} without."
_WIDTHS = {"observed_expected": 0.2, "auc": 0.1, "calibration_slope": 0.2}


def validation_report(model: Model, figures: Figures, account: Account) -> Document:
    def if_enough(blocks: Callable[[], list[Block]]) -> list[Block]:
        return [Text(_NEEDS_MORE)] if too_few(figures) else blocks()

    details: dict[str, list[Block]] = {
        "Is the cohort big enough?": if_enough(lambda: _sample_size(figures)),
        "Patients": _patients(model, figures),
        "Ranking and decisions": if_enough(lambda: _decisions(model, figures)),
        "Risk over time": over_time(model, figures),
        "Subgroups": if_enough(lambda: _groups(figures["subgroups"], "The file has no subgroups to compare.")),
        "Patients outside the model": _outside(figures),
        THRESHOLD_SECTION: if_enough(lambda: threshold_blocks(figures, model.study.outcome.phrase)),
        "Adjusting a trial for the score": if_enough(lambda: precision_blocks(figures["precision_gain"])),
        "Model and methods": _methods(model, figures),
    }
    sections = [
        Section("In short", [*caveats(model, figures), Bullets(_summary(model, figures))]),
        Section("Performance", if_enough(lambda: _performance(figures))),
        *(Section(title, blocks, detail=True) for title, blocks in details.items() if blocks),
    ]
    title = "Not a validation: the model has seen these patients" if figures["seen_before"] else "Validation report"
    return Document(
        title, subtitle(model, figures), model.provenance.notice, [*with_reading(sections, account), tripod_section()]
    )


def _summary(model: Model, figures: Figures) -> list[str]:
    curve = [curve_verdict(figures["curves"]), *later_hazard_sentences(figures["late_events"])] if model.curves else []
    return [*verdict(figures), *recommendation_sentences(figures, figures["measures"]), *curve, size_sentence(figures)]


def _performance(figures: Figures) -> list[Block]:
    calibration = charts.calibration_chart({"Observed": figures["calibration"]}, figures["histogram"])
    caption = "Observed against predicted risk with its 95% band, over a histogram of the risks. The diagonal is ideal."
    return [measures_grid(figures["measures"]), Chart(calibration, caption)]


def subtitle(model: Model, figures: Figures) -> str:
    flow = figures["flow"]
    return f"{model.label} on {flow['patients']:,} patients, {flow['events']:,} with {model.study.outcome.phrase}."


def caveats(model: Model, figures: Figures) -> list[Block]:
    said = []
    if figures["seen_before"]:
        said.append(
            f"The model was {figures['seen_before']} on these same patients, so these are apparent figures that "
            "flatter it, not an external validation."
        )
    elif figures["nearly_seen"]:
        said.append(
            "These patients almost exactly match those that the model was fitted or updated on. If they are the same "
            "people, these figures flatter it and are not an external validation."
        )
    if figures["simulated"]:
        said.append("These patients are simulated, so none of these figures is clinical evidence.")
    if left_out := figures["flow"]["rows"] - figures["flow"]["patients"]:
        said.append(
            f"{left_out:,} of the file's {figures['flow']['rows']:,} rows were left out; Patients gives the reasons."
        )
    if not figures["flow"]["timed"] and model.study.outcome.horizon:
        said.append(follow_up_reminder(model.study.outcome))
    return [Text(sentence) for sentence in said]


def size_sentence(figures: Figures) -> str:
    if too_few(figures):
        return (
            f"A reliable validation needs at least {FEWEST_TO_RELY_ON} patients with the outcome, and as many without."
        )
    patients, needed = figures["flow"]["patients"], max(figures["needed"].values())
    if patients >= needed:
        return "The cohort is big enough for precise estimates, by Riley's criteria."
    return f"Precise estimates would need about {needed:,} patients by Riley's criteria; this cohort has {patients:,}."


def _sample_size(figures: Figures) -> list[Block]:
    patients = figures["flow"]["patients"]
    rows = [
        [
            MEASURES[key][0],
            f"{width}",
            f"{figures['needed'][key]:,}",
            "Yes" if patients >= figures["needed"][key] else "No",
        ]
        for key, width in _WIDTHS.items()
    ]
    return [
        Grid(["Measure", "Width of interval sought", "Patients needed", f"Are {patients:,} enough?"], rows),
        Note(
            "By Riley et al. (Stat Med 2021), at this cohort's event rate, spread of risks, AUC and loss to follow-up."
        ),
    ]


def _patients(model: Model, figures: Figures) -> list[Block]:
    own = f"The model's cohort ({model.summary['patients']:,}{' simulated' * model.lineage[0]['simulated']})"
    cohorts = {f"This cohort ({figures['flow']['patients']:,})": figures["fields"], own: model.summary["fields"]}
    return [
        *flow_blocks(figures["flow"], model.study.outcome),
        missingness(model.study, figures["fields"]),
        side_by_side(model.study, cohorts),
    ]


def _decisions(model: Model, figures: Figures) -> list[Block]:
    blocks: list[Block] = [Chart(charts.roc_chart({"This model": figures["roc"]}), "The ROC curve with its 95% band.")]
    caption = "The decision curve: at the risk at which you would act, the highest line is the best policy."
    if (stage := figures.get("stage")) and model.study.staging:
        rows = [
            ["This model", with_interval(figures["measures"]["auc"])],
            [model.study.staging.label, with_interval(stage["auc"])],
            ["Paired difference", with_interval(stage["gain"], "+.3f")],
        ]
        blocks.insert(0, Grid(["", "AUC (95% interval)"], rows))
        caption += " Each stage is given its rate in this same cohort, which flatters stage."
    lines = [charts.line(name, THRESHOLDS.tolist(), y, i) for i, (name, y) in enumerate(figures["net_benefit"].items())]
    rate = figures["flow"]["rate"]
    x = charts.axis("Risk at which you would act", range=[0, 0.8], **charts.PERCENT)
    return [
        *blocks,
        Chart(charts.figure(lines, x, charts.axis("Net benefit", range=[-0.15 * rate, 1.05 * rate])), caption),
    ]


def over_time(model: Model, figures: Figures) -> list[Block]:
    if figures["curves"]:
        return performance_blocks(figures["curves"])
    return [Text(curve_verdict(None))] if model.curves else []


def _groups(groups: list[Figures], if_none: str) -> list[Block]:
    if not groups:
        return [Text(if_none)]
    shown = ("auc", "observed_expected", "calibration_slope")
    rows = [
        [group["name"], f"{group['patients']:,}", f"{group['events']:,}"]
        + [with_interval(group["measures"].get(key), ".2f") for key in shown]
        + ["Too few to tell" if not group["measures"] else "Small" if group["small"] else ""]
        for group in groups
    ]
    return [
        Grid(["Group", "Patients", "Events", *(MEASURES[key][0] for key in shown), "Size"], rows),
        Note(
            "A small group has under 100 patients in one outcome class. Among many groups, some will differ by chance."
        ),
    ]


def _outside(figures: Figures) -> list[Block]:
    if "outside" not in figures:
        return []
    lead = Note("These patients are in no other figure. A value that put one outside the model counts as Unknown.")
    return [lead, *_groups(figures["outside"], "The file shows no patient to be outside the model.")]


def record_grid(model: Model, figures: Figures) -> Grid:
    rows = [["Model", model.label], ["File's SHA-256", figures["file_hash"]], ["Seed", str(figures["seed"])]]
    return Grid(["Record", ""], [*rows, ["Date", figures["date"]]])


def _methods(model: Model, figures: Figures) -> list[Block]:
    outcome = model.study.outcome
    lost = figures["flow"]["lost"]
    return [
        record_grid(model, figures),
        Text(
            f"The outcome is {outcome.phrase}. {model.study.population} The model was applied as it is, and a "
            "patient's unknown fields were averaged over, as in the calculator."
        ),
        Text(
            (
                "Every interval is from 1,000 bootstrap resamples, which refit the weights for censoring. "
                if lost
                else "The AUC's interval is DeLong's; the others are from 1,000 bootstrap resamples. "
            )
            + "A perfect ranking gets Newcombe's score interval instead. "
            + "The calibration curve is a restricted cubic spline in the log-odds, with a robust band."
        ),
        Bullets(model.provenance.limits),
    ]
