"""The sections that report a training run, from the summary that the model stores."""

from typing import Any

from eroc.fitting.names import ENSEMBLE, UNSCALED
from eroc.reports.charts import calibration_chart, forest_chart, roc_chart
from eroc.reports.cohort_tables import flow_blocks, missingness, side_by_side
from eroc.reports.document import Block, Chart, Grid, Note, Section, Text
from eroc.reports.numbers import number, p_value, with_interval
from eroc.risk.model import Model

MEASURES = {
    "auc": ("AUC", ".3f", "How well it ranks patients: 0.5 is chance, 1 is perfect."),
    "observed_expected": ("Observed / expected", ".2f", "1 is right on average; below 1, risks are too high."),
    "calibration_intercept": ("Calibration intercept", ".2f", "0 is right on average. The slope is held at 1."),
    "calibration_slope": ("Calibration slope", ".2f", "1 is ideal; below 1, risks are too extreme."),
    "brier": ("Brier score", ".3f", "Mean squared error of the risks; lower is better."),
    "scaled_brier": ("Scaled Brier score", ".1%", "The gain over giving everyone the average risk."),
    "log_loss": ("Log-loss", ".3f", "Lower is better."),
}


def measures_grid(measures: dict[str, Any]) -> Grid:
    rows = [[name, with_interval(measures[key], style), meaning] for key, (name, style, meaning) in MEASURES.items()]
    return Grid(["Measure", "Estimate (95% interval)", "How to read it"], rows)


def headline_section(model: Model) -> Section:
    validation, size = model.summary["cross_validation"], model.summary["sample_size"]
    patients = model.summary["patients"]
    blocks: list[Block] = [
        Text(
            f"These figures are from {validation['folds']}-fold cross-validation. Imputation, tuning, blending and "
            "calibration were all repeated inside each fold, so no patient helped to predict their own outcome."
        ),
        measures_grid(validation["models"][ENSEMBLE]["measures"]),
        Text(f"Its AUC differs from plain logistic regression's by {with_interval(validation['gain_over_logistic'])}."),
        Text(
            f"Riley's criteria ask for at least {size['needed']:,} patients; this cohort has {patients:,}, which is "
            f"{'enough' if patients >= size['needed'] else 'too few'}."
        ),
        Note(
            f"The minimum is for a regression with {size['parameters']} parameters and an AUC of "
            f"{size['assumed_auc']:.2f}; forests and boosters need more. Intervals are DeLong's for the AUC when "
            "nobody was lost, and otherwise from 1,000 resamples of the held-out predictions."
        ),
    ]
    if len(model.ensemble.calibrations) > 1:
        blocks.insert(0, Text("These figures are from its first fitting, before it was recalibrated."))
    if model.lineage[0]["simulated"]:
        blocks.insert(0, Text("The patients were simulated, so none of these figures is clinical evidence."))
    return Section("Performance", blocks)


def analysis_sections(model: Model) -> list[Section]:
    summary, study = model.summary, model.study
    flow, table = summary["flow"], summary["table_one"]
    groups = {
        f"With {study.outcome.label} ({flow['events']:,})": table["with"],
        f"Without ({flow['non_events']:,})": table["without"],
    }
    table_note = "Chi-square for levels and Mann-Whitney for numbers, among patients whose outcome and field are known."
    imputation = Note(
        "Unknown fields are imputed inside each fold and resample, and averaged over in its test patients."
    )
    sections: dict[str, list[Block]] = {
        "Exclusions and missing values": [
            *flow_blocks(flow, study.outcome),
            missingness(study, summary["fields"]),
            imputation,
        ],
        "Patients by outcome (Table 1)": [side_by_side(study, groups, table["p_values"]), Note(table_note)],
        "Discrimination of each learner": _discrimination(summary),
        "Calibration": _calibration(model),
        "Leaving out each centre": _centres(summary.get("by_centre")),
    }
    return [Section(title, blocks, detail=True) for title, blocks in sections.items()]


def _discrimination(summary: dict[str, Any]) -> list[Block]:
    bootstrap = summary["bootstrap"]
    models = {name: each for name, each in summary["cross_validation"]["models"].items() if name != UNSCALED}
    by_centre = summary.get("by_centre", {}).get("mean", {})
    columns = {"Apparent": "apparent", "Out of bag": "out_of_bag", ".632": "632", ".632+": "632_plus"}

    def grid(key: str, extra: dict[str, Any]) -> Grid:
        rows = [
            [name, with_interval(each["measures"][key])]
            + [number(bootstrap["models"][name][key][column]) for column in columns.values()]
            + ([with_interval(extra[name])] if extra else [])
            for name, each in models.items()
        ]
        return Grid([MEASURES[key][0], "Cross-validated", *columns, *(["Centre left out"] if extra else [])], rows)

    trees = (
        f"Each forest had {bootstrap['trees']:,} trees. In paired resamples, 200 trees in place of 1,000 moved no "
        f"model's out-of-bag AUC by more than {bootstrap['auc_shift']:.4f}; 200 are used only when that is under 0.005."
    )
    simple = [[name, with_interval(area)] for name, area in summary.get("comparators", {}).items()]
    return [
        grid("auc", by_centre),
        *([Grid(["AUC of simple classifiers", "Cross-validated"], simple)] if simple else []),
        grid("brier", {}),
        grid("log_loss", {}),
        Note(
            "Quote the cross-validated figure. The apparent one is measured on the training patients, and .632 "
            f"inherits part of its optimism. Each of the {bootstrap['resamples']:,} resamples kept the tuned settings "
            "and refitted the imputation, learners, blend and calibration, the last two on the forest's out-of-bag "
            f"and the other learners' out-of-fold predictions. {trees}"
        ),
        Chart(
            roc_chart({name: each["roc"] for name, each in models.items()}),
            "Cross-validated ROC curves with 95% bands.",
        ),
    ]


def _calibration(model: Model) -> list[Block]:
    models = model.summary["cross_validation"]["models"]
    shown = ("calibration_intercept", "calibration_slope", "brier")
    rows = [
        [name]
        + [with_interval(each["measures"][key], MEASURES[key][1]) for key in shown]
        + [f"{number(each['hosmer_lemeshow']['statistic'], '.1f')} (p {p_value(each['hosmer_lemeshow']['p_value'])})"]
        for name, each in models.items()
    ]
    curves = {"After scaling": models[ENSEMBLE]["calibration"], "Before scaling": models[UNSCALED]["calibration"]}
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


def _centres(result: dict[str, Any] | None) -> list[Block]:
    if not result or not result["mean"]:
        return [Text("Not done: it needs two or more centres, and under 10 of either outcome is too few to tell.")]
    rows = [
        [centre["name"], f"{centre['patients']:,}", f"{centre['events']:,}"]
        + [with_interval(centre["auc"][ENSEMBLE]) if centre["auc"] else "Too few to tell"]
        + [with_interval(centre["measures"].get(key), ".2f") for key in ("observed_expected", "calibration_slope")]
        for centre in result["centres"]
    ]
    areas = [(centre["name"], centre["auc"][ENSEMBLE]) for centre in result["centres"] if centre["auc"]]
    return [
        Chart(
            forest_chart([*areas, ("Mean of centres", result["mean"][ENSEMBLE])], "AUC", 0.5),
            "The ensemble's AUC in each centre when tuned and fitted without it, with 95% intervals.",
        ),
        Grid(["Centre", "Patients", "Events", "AUC", "Observed / expected", "Calibration slope"], rows),
        Note(
            "The mean is of the centres measured, weighted by patients. "
            "Centres with under 10 patients, or beyond the largest 20, are pooled."
        ),
    ]
