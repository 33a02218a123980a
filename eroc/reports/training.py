"""The sections that report a training run, from the summary that the model stores."""

from collections.abc import Callable
from dataclasses import astuple

from eroc.reports.charts import calibration_chart, forest_chart, roc_chart
from eroc.reports.cohort_tables import flow_blocks, missingness, side_by_side
from eroc.reports.document import Block, Chart, Grid, Note, Section, Text
from eroc.reports.measures import (
    AUC,
    BRIER,
    INTERCEPT,
    LOG_LOSS,
    OBSERVED_EXPECTED,
    SLOPE,
    Measure,
    measures_grid,
    with_footnote,
)
from eroc.reports.numbers import count_text, number, p_value, with_interval
from eroc.results.estimate import Estimate
from eroc.results.names import ENSEMBLE, UNSCALED
from eroc.results.summary import Bootstrapped, ByCentre, Optimism, TrainingSummary
from eroc.risk.model import Model


def headline_section(model: Model, summary: TrainingSummary) -> Section:
    validation = summary.cross_validation
    size = summary.sample_size
    patients = summary.patients
    blocks: list[Block] = [
        Text(
            f"These figures are from {validation.folds}-fold cross-validation. Imputation, tuning, blending and "
            "calibration were all repeated inside each fold, so no patient helped to predict their own outcome."
        ),
        measures_grid(validation.models[ENSEMBLE].measures),
        Text(f"Its AUC differs from plain logistic regression's by {with_interval(validation.gain_over_logistic)}."),
        Text(
            f"Riley's criteria ask for at least {size.needed:,} patients; this cohort has {patients:,}, which is "
            f"{'enough' if patients >= size.needed else 'too few'}."
        ),
        Note(
            f"The minimum is for a regression with {size.parameters} parameters and an AUC of "
            f"{size.assumed_auc:.2f}; forests and boosters need more. Intervals are DeLong's for the AUC when "
            "nobody was lost, and otherwise from 1,000 resamples of the held-out predictions."
        ),
    ]
    if len(model.ensemble.calibrations) > 1:
        blocks.insert(0, Text("These figures are from its first fitting, before it was recalibrated."))
    if model.lineage[0].simulated:
        blocks.insert(0, Text("The patients were simulated, so none of these figures is clinical evidence."))
    return Section("Performance", blocks)


def analysis_sections(model: Model, summary: TrainingSummary) -> list[Section]:
    study = model.study
    flow = summary.flow
    table = summary.table_one
    without = f"Without ({count_text(flow.non_events)})"
    if _lost_are_included(summary):
        without = f"Without, or lost to follow-up ({summary.patients - summary.events:,})"
    groups = {f"With {study.outcome.label} ({summary.events:,})": table.with_event, without: table.without_event}
    table_note = "Chi-square for levels and Mann-Whitney for numbers, among patients whose outcome and field are known."
    imputation = Note(
        "Unknown fields are imputed inside each fold and resample, and averaged over in its test patients."
    )
    sections: dict[str, list[Block]] = {
        "Exclusions and missing values": [
            *flow_blocks(flow, study.outcome),
            *missingness(study, summary.fields, summary.patients),
            imputation,
        ],
        "Patients by outcome (Table 1)": [*side_by_side(study, groups, table.p_values), Note(table_note)],
        "Discrimination of each learner": _discrimination(summary),
        "Calibration": _calibration(model, summary),
        "Leaving out each centre": _centres(summary.by_centre),
    }
    return [Section(title, blocks, detail=True) for title, blocks in sections.items()]


def _lost_are_included(summary: TrainingSummary) -> bool:
    totals = {
        each.known + each.missing
        for each in summary.table_one.without_event.values()
        if each.known is not None and each.missing is not None
    }
    return summary.flow.lost != 0 and totals == {summary.patients - summary.events}


def _discrimination(summary: TrainingSummary) -> list[Block]:
    bootstrap = summary.bootstrap
    models = {name: each for name, each in summary.cross_validation.models.items() if name != UNSCALED}
    by_centre = summary.by_centre.mean if summary.by_centre else {}

    def grid(measure: Measure, of: Callable[[Bootstrapped], Optimism], extra: dict[str, Estimate]) -> Grid:
        rows = [
            [name, measure.text(each.measures), *map(number, astuple(of(bootstrap.models[name])))]
            + ([with_interval(extra[name])] if extra else [])
            for name, each in models.items()
        ]
        columns = ["Cross-validated", "Apparent", "Out of bag", ".632", ".632+"]
        return Grid([measure.name, *columns, *(["Centre left out"] if extra else [])], rows)

    trees = (
        f"Each forest had {bootstrap.trees:,} trees. In paired resamples, 200 trees in place of 1,000 moved no "
        f"model's out-of-bag AUC by more than {bootstrap.auc_shift:.4f}; 200 are used only when that is under 0.005."
    )
    simple = [[name, with_interval(area)] for name, area in (summary.comparators or {}).items()]
    return [
        grid(AUC, lambda each: each.auc, by_centre),
        *([Grid(["AUC of simple classifiers", "Cross-validated"], simple)] if simple else []),
        grid(BRIER, lambda each: each.brier, {}),
        grid(LOG_LOSS, lambda each: each.log_loss, {}),
        Note(
            "Quote the cross-validated figure. The apparent one is measured on the training patients, and .632 "
            f"inherits part of its optimism. Each of the {bootstrap.resamples:,} resamples kept the tuned settings "
            "and refitted the imputation, learners, blend and calibration, the last two on the forest's out-of-bag "
            f"and the other learners' out-of-fold predictions. {trees}"
        ),
        Chart(
            roc_chart({name: each.roc for name, each in models.items()}),
            "Cross-validated ROC curves with 95% bands.",
        ),
    ]


def _calibration(model: Model, summary: TrainingSummary) -> list[Block]:
    models = summary.cross_validation.models
    rows = [
        [name]
        + [measure.text(each.measures) for measure in (INTERCEPT, SLOPE, BRIER)]
        + [f"{number(each.hosmer_lemeshow.statistic, '.1f')} (p {p_value(each.hosmer_lemeshow.p_value)})"]
        for name, each in models.items()
    ]
    curves = {"After scaling": models[ENSEMBLE].calibration, "Before scaling": models[UNSCALED].calibration}
    scaling = "isotonic regression" if model.ensemble.calibrations[0].knots else "a line in the log-odds"
    return [
        Chart(
            calibration_chart(curves),
            "The ensemble's cross-validated calibration, with 95% bands. The diagonal is ideal.",
        ),
        Grid(["Cross-validated", "Intercept", "Slope", "Brier score", "Hosmer-Lemeshow"], rows),
        Note(
            f"The blend is scaled by {scaling}, fitted out of fold. Hosmer-Lemeshow uses tenths of risk and 8 degrees "
            "of freedom; a large p is not proof of good calibration."
        ),
    ]


def _centres(result: ByCentre | None) -> list[Block]:
    if not result or not result.mean:
        return [Text("Not done: it needs two or more centres, and under 10 of either outcome is too few to tell.")]
    rows = [
        [centre.name, count_text(centre.patients), count_text(centre.events)]
        + [with_interval(centre.auc[ENSEMBLE]) if centre.auc else "Too few to tell"]
        + [measure.text(centre.measures) for measure in (OBSERVED_EXPECTED, SLOPE)]
        for centre in result.centres
    ]
    areas = [(centre.name, centre.auc[ENSEMBLE]) for centre in result.centres if centre.auc]
    return [
        Chart(
            forest_chart([*areas, ("Mean of centres", result.mean[ENSEMBLE])], "AUC", 0.5),
            "The ensemble's AUC in each centre when tuned and fitted without it, with 95% intervals.",
        ),
        *with_footnote(Grid(["Centre", "Patients", "Events", "AUC", "Observed / expected", "Calibration slope"], rows)),
        Note(
            "The mean is of the centres measured, weighted by patients. "
            "Centres with under 10 patients, or beyond the largest 20, are pooled."
        ),
    ]
