"""A scored list on the screen, where its cells can be corrected."""

import hashlib
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from eroc.arrays import Array
from eroc.reading.account import Account
from eroc.reports.rendering import to_html
from eroc.reports.spreadsheets import to_csv
from eroc.reports.workbooks import to_excel
from eroc.risk.model import Model
from eroc.web.markup import show
from eroc.web.navigation import open_in_calculator
from eroc.web.questions import show_account
from eroc.web.result import show_result
from eroc.workflows.intake import Cell, Intake
from eroc.workflows.patient_list import ORDERS, PatientList
from eroc.workflows.predict import rescore_list, score_list

KEY = "list"
ROWS_PER_PAGE = 500
_MOST_BAD_CELLS = 200
_ROW_HEIGHT, _EXPLANATION_WIDTH = 35, 600
_SCORED, _CHOSEN, _CLICK, _IN_STEP = (f"{KEY}-{name}" for name in ("scored", "chosen", "click", "in-step"))
_columns = st.column_config


def score(model: Model, intake: Intake) -> Account:
    """Keep the list for this visitor."""
    assert intake.table
    before: PatientList | None = st.session_state.get(_SCORED)
    if before and before.model is model:
        scored = rescore_list(model, before.scored, intake.table, intake.mapping)
    else:
        scored = score_list(model, intake.table, intake.mapping)
    if before and (
        before.mapping.sheet != intake.mapping.sheet or not before.scored.results.index.equals(scored.results.index)
    ):
        st.session_state[_CHOSEN] = None  # that place may now be another patient's
    st.session_state[_SCORED] = PatientList(model, scored, intake.mapping)
    return scored.account


def show_list(intake: Intake) -> None:
    patients: PatientList = st.session_state[_SCORED]
    with st.container():  # always there, so that the list below keeps its place in the layout
        if patients.scored.patients.problems:
            _bad_cells(intake, patients)
    with st.container(key="list-title", gap=None):
        show("subheading", f"Risk of {patients.model.study.outcome.phrase}: {patients.summary}")
        show("notice", patients.model.provenance)
        if surprises := [*patients.scored.account.unexpected(), *patients.scored.account.notes]:
            show("note", " ".join(surprises))
    with st.container(key="list-tools", horizontal=True, vertical_alignment="center"):
        by = st.segmented_control(
            "Order",
            list(ORDERS),
            default=next(iter(ORDERS)),
            required=True,
            key=f"{KEY}-order",
            on_change=lambda: st.session_state.update({f"{KEY}-page": 1}),
            label_visibility="collapsed",
            persist_state="session",
        )
        order, chooser = patients.order(by), st.container(width=220)
        st.space("stretch")
        _downloads(intake, patients, order)
    both = st.container(key="list-body", horizontal=True)
    with both.container(key="list-rows"):
        grid = st.container()
        places = _page(order)
        st.caption("Double-click a cell to correct it. Downloads have your corrections; your own file is not changed.")
    with chooser:
        _chooser(patients, places)
    with grid:
        _grid(intake, patients, places)
    if (place := st.session_state.get(_CHOSEN)) is not None:
        with both:
            _explain(patients, place)
    show_account(patients.scored.account)


def _page(order: Array) -> Array:
    pages = math.ceil(len(order) / ROWS_PER_PAGE)
    if pages == 1:
        return order
    with st.container(horizontal=True, vertical_alignment="center"):
        start = (st.pagination(pages, key=f"{KEY}-page", persist_state="session") - 1) * ROWS_PER_PAGE
        places = order[start : start + ROWS_PER_PAGE]
        st.caption(f"{start + 1:,} to {start + len(places):,} of {len(order):,}. A column header sorts this page only.")
    return places


def _downloads(intake: Intake, patients: PatientList, order: Array) -> None:
    source = intake.title + (f", with {intake.corrected:,} corrected on the page" if intake.corrected else "")
    files: dict[str, tuple[str, Callable[[], bytes]]] = {
        "Download Excel": ("xlsx", lambda: to_excel(patients.scored.joined())),
        "Download CSV": ("csv", lambda: to_csv(patients.scored.joined()).encode("utf-8-sig")),
        "Printable list": ("html", lambda: to_html(patients.printout(order, source)).encode()),
    }
    for label, (suffix, make) in files.items():
        st.download_button(label, make, f"patient-list.{suffix}", key=f"{KEY}-{suffix}", on_click="ignore")


def _chooser(patients: PatientList, places: Array) -> None:
    """The grid's buttons cannot be searched, and are hard to reach by keyboard."""
    widget, names = f"{KEY}-explain", dict(zip(places.tolist(), patients.names(places), strict=True))
    st.selectbox(
        "Explain a patient",
        list(names),
        None,
        names.__getitem__,
        key=widget,
        on_change=lambda: st.session_state.update({_CHOSEN: st.session_state[widget], widget: None}),
        placeholder="Explain a patient",
        label_visibility="collapsed",
    )


def _grid(intake: Intake, patients: PatientList, places: Array) -> None:
    results, worded = patients.scored.results.iloc[places], patients.worded(places)
    notes = worded.pop("Notes")
    # Columns go by position, since headers can be blank or repeated.
    own = {f"column-{position}": position for position in range(len(patients.headers))}
    first = [f"column-{position}" for position in patients.other_columns[:1]]
    cells: dict[str, Any] = {"Row": results.index.tolist(), **dict.fromkeys(first), **worded}
    cells["Risk"] = [_sortable(risk) for risk in worded["Risk"]]
    cells |= {"Why": ["Explain" if risk else None for risk in worded["Risk"]], "Notes": notes}
    cells |= {name: patients.texts(places, position) for name, position in own.items()}
    config: dict[str, Any] = {
        "Row": _columns.NumberColumn(format="%d", pinned=True, width=65 if len(patients) > 9000 else 50),
        "Risk": _columns.TextColumn(width=60, alignment="right"),
        "Why": _columns.ButtonColumn(
            "Why",
            width=75,
            type="tertiary",
            key=_CLICK,
            on_click=lambda: st.session_state.update({_CHOSEN: int(places[st.session_state[_CLICK].row])}),
        ),
        "Notes": _columns.TextColumn(width="medium" if any(notes) else 60),
    }
    for name, position in own.items():
        config[name] = _columns.TextColumn(patients.headers[position], pinned=name in first)

    # An editor remembers edits by position. It is kept, with its scroll, only while it shows the same rows and no
    # change has come from elsewhere.
    revision, since = st.session_state.get(_IN_STEP, (None, 0))
    since = since if revision == intake.revision else intake.revision
    st.session_state[_IN_STEP] = intake.revision, since
    widget, rows = f"{KEY}-grid-{since}-{hashlib.sha256(places.tobytes()).hexdigest()[:12]}", cells["Row"]

    def correct() -> None:
        edits = _edits(widget)
        in_step = st.session_state[_IN_STEP][0] == intake.revision
        intake.correct({(rows[at], own[name]): text for at, name, text in edits if name in own})
        if in_step:
            st.session_state[_IN_STEP] = intake.revision, since

    st.data_editor(
        pd.DataFrame(cells),
        height=_height(len(places), 14),
        hide_index=True,
        column_config=config,
        disabled=[name for name in cells if name not in own and name != "Why"],
        key=widget,
        on_change=correct,
        placeholder="",
        alt="The patients and their risks",
    )


def _sortable(percent: str) -> str | None:
    """A click on the header sorts as text. Leading spaces, neither seen nor spoken, put <1%, 9%, 10%, >99% in order."""
    return percent.rjust(5 if percent.startswith("<") else 4) if percent else None


def _bad_cells(intake: Intake, patients: PatientList) -> None:
    bad, refused = patients.bad_cells(_MOST_BAD_CELLS), len(patients.scored.patients.problems)
    widget = f"{KEY}-bad-{intake.revision}"

    def correct() -> None:
        texts: dict[Cell, str] = {}
        for at, _, text in _edits(widget):
            if (position := bad[at].position) is not None:
                texts[bad[at].row, position] = text
        intake.correct(texts)

    rows = "1 row" if refused == 1 else f"{refused:,} rows"
    advice = "Double-click a value to correct it. For a code used throughout, use Match columns and values."
    shown = f" The first {_MOST_BAD_CELLS} cells are listed." if len(bad) == _MOST_BAD_CELLS else ""
    show("problems", [f"{rows} could not be scored. {advice}{shown}"])
    st.data_editor(
        pd.DataFrame([cell[:-1] for cell in bad], columns=["Row", "Patient", "Field", "Value", "Problem"]),
        height=_height(len(bad), 5),
        hide_index=True,
        column_config={
            "Row": _columns.NumberColumn(format="%d"),
            "Problem": _columns.TextColumn("What is wrong, and what is accepted", width=850),
        },
        disabled=["Row", "Patient", "Field", "Problem"],
        key=widget,
        on_change=correct,
        placeholder="",
        alt="The cells that keep a patient from being scored",
    )


def _edits(widget: str) -> list[tuple[int, str, str]]:
    edited = st.session_state[widget]["edited_rows"]
    return [(int(at), name, text or "") for at, texts in edited.items() for name, text in texts.items()]


def _height(rows: int, most: int) -> int:
    return (min(rows, most) + 1) * _ROW_HEIGHT + 3


def _explain(patients: PatientList, place: int) -> None:
    places, assessment = np.array([place]), patients.assessment(place)
    with st.container(key="card-explanation", gap="xsmall", width=_EXPLANATION_WIDTH):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            show("subheading", patients.names(places)[0])
            if assessment and st.button("Open in calculator", key=f"{KEY}-open"):
                open_in_calculator(assessment.study, assessment.answers)
            st.button("Close", key=f"{KEY}-close", on_click=lambda: st.session_state.update({_CHOSEN: None}))
        if assessment:
            show_result(assessment)
        else:
            show("problems", patients.worded(places)["Notes"])
