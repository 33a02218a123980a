"""A validation on the screen, and the update that may follow it."""

from dataclasses import replace
from functools import partial

import streamlit as st

from eroc.metrics.decisions import COST
from eroc.reading.account import Account
from eroc.reading.cohort import Cohort
from eroc.reading.cohort_reader import read_cohort
from eroc.reports.charts import marked
from eroc.reports.document import Bullets, Chart, Note, Text
from eroc.reports.rendering import to_html
from eroc.reports.spreadsheets import to_csv
from eroc.reports.thresholds import accuracy_grid, threshold_blocks
from eroc.reports.update import METHOD_NAMES
from eroc.reports.validation import THRESHOLD_SECTION
from eroc.risk.model import Model
from eroc.web.documents import folded, show_blocks, show_sections
from eroc.web.markup import show
from eroc.web.navigation import open_calculator
from eroc.web.serving import start_trying
from eroc.web.waiting import drop, result_of
from eroc.workflows.folders import PREDICTIONS
from eroc.workflows.intake import Intake
from eroc.workflows.update import Update, update_options
from eroc.workflows.validate import Validation, validate

KEY = "validate"
_COHORT, _VALIDATION, _UPDATE, _METHOD = (f"{KEY}-{name}" for name in ("cohort", "validation", "update", "method"))
_MOST_REFUSALS = 500


def read(model: Model, intake: Intake) -> Account:
    """Keep the cohort for this visitor. Whatever was made from the last one goes."""
    assert intake.table
    drop(_COHORT, _VALIDATION, _UPDATE, _METHOD)
    cohort = read_cohort(intake.table, model.study, intake.mapping, model.fitted_ranges)
    cohort.require(1, "Validation")
    st.session_state[_COHORT] = cohort
    return cohort.account


def show_validation(model: Model, intake: Intake) -> None:
    cohort: Cohort = st.session_state[_COHORT]
    with st.container():
        if cohort.refusals:
            _refusals(cohort.refusals)
    task = partial(validate, model, cohort, intake.sha256, outside=True)
    validation = result_of(_VALIDATION, task, f"Validating on {len(cohort):,} patients")
    if validation:
        _report(validation)
        with st.container(key="card-update"):
            _update(model, cohort, intake.sha256)


def offer_model(update: Update, label: str) -> None:
    name = f"eroc-model-{update.model.version}.zip"
    st.download_button(label, update.zipped, name, "application/zip", on_click="ignore")


def _refusals(refusals: list[str]) -> None:
    rows = "1 row was" if len(refusals) == 1 else f"{len(refusals):,} rows were"
    show("problems", [f"{rows} refused, and left out. Correct the file, or use Match columns and values."])
    with st.container(height=180 if len(refusals) > 5 else "content", border=False):
        show_blocks([Bullets(refusals[:_MOST_REFUSALS])])
    if len(refusals) > _MOST_REFUSALS:
        st.caption(f"The first {_MOST_REFUSALS} are listed.")


def _report(validation: Validation) -> None:
    summary, tools = (
        st.container(key="card-verdict", gap="xsmall"),
        st.container(horizontal=True, vertical_alignment="center"),
    )
    outside = tools.toggle(
        "Also report on patients outside the model", key=f"{KEY}-outside", width="stretch", persist_state="session"
    )
    report = (validation if outside else validation.without_outside()).report
    with summary:
        show("subheading", report.title)
        show_blocks([Note(f"{report.subtitle} {report.notice}"), *report.sections[0].blocks])
    with tools:
        files = {
            "Download the report": ("report.html", lambda: to_html(report).encode()),
            "Download the predictions": (PREDICTIONS, lambda: to_csv(validation.predictions).encode()),
        }
        for label, (name, make) in files.items():
            st.download_button(label, make, name, key=f"{KEY}-{name}", on_click="ignore")
    with st.container(gap="xsmall"):
        for section in report.sections[1:]:
            if section.title != THRESHOLD_SECTION:
                show_sections([replace(section, detail=True)])
            elif (panel := folded(section.title)).open:
                with panel:
                    _explorer(validation)


def _explorer(validation: Validation) -> None:
    own = 100 * validation.figures["flow"]["rate"]
    first, second, third = st.columns(3, gap="medium")
    start = round(100 * validation.figures["cut_point"]["threshold"])
    threshold = first.slider("Threshold", 1, 99, start, format="%d%%", key=f"{KEY}-threshold")
    cost = second.number_input("Cost of a miss, in false alarms", 0.1, 100.0, COST, 1.0, "%g", key=f"{KEY}-cost")
    prevalence = third.number_input(
        "Prevalence (%)", 1.0, 99.0, None, 1.0, "%g", key=f"{KEY}-prevalence", placeholder=f"{own:.0f}, as here"
    )
    accuracy, cut = validation.thresholds(cost, prevalence and prevalence / 100)
    blocks = [
        replace(block, figure=marked(block.figure, threshold / 100)) if isinstance(block, Chart) else block
        for block in threshold_blocks(accuracy, cut)
    ]
    basis = Note(f"Predictive values and the share selected are for a prevalence of {cut['prevalence']:.0%}.")
    show_blocks([accuracy_grid(accuracy, [threshold]), basis, *blocks])


def _update(model: Model, cohort: Cohort, file_hash: str) -> None:
    show("subheading", "Update the model for your patients")
    if _UPDATE not in st.session_state:
        with (offer := st.empty()).container():
            show_blocks([Text("Compare no change, a new intercept, and a new intercept and slope.")])
            if not st.button("Compare the options", key=f"{KEY}-compare", type="primary"):
                return
        offer.empty()
    options = result_of(_UPDATE, partial(update_options, model, cohort, file_hash), "Comparing the options")
    if not options:
        return
    recommended = next(iter(options.values())).figures["recommended"]
    comparison = st.container(gap="xsmall")
    method = st.radio(
        "Option to use",
        list(options),
        list(options).index(recommended),
        lambda name: METHOD_NAMES[name] + " (recommended)" * (name == recommended),
        key=_METHOD,
        horizontal=True,
        persist_state="session",
    )
    update = options[method]
    summary, table, performance, *_ = update.report.sections
    with comparison:
        advice = [block for block in summary.blocks if isinstance(block, Bullets)]
        show_blocks([*advice, *table.blocks])
    show_sections([replace(performance, detail=True)])
    with st.container(horizontal=True):
        if st.button("Try it in my session", key=f"{KEY}-try", type="primary", disabled=not update.changes_risks):
            # The study came back from the worker as a copy, and an uploaded file is kept only while it is the same one.
            start_trying(replace(update, model=replace(update.model, study=model.study)))
            open_calculator()
        offer_model(update, "Download the model (zip)")
    serving = "Other visitors and the API keep the served model, until the server is started with --model."
    show_blocks([Note(f"The result is {update.model.label}, from {model.label}. {serving}")])
