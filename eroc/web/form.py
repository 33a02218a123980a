"""The form: a row for each of the study's predictors."""

from collections.abc import Mapping

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from eroc.reports.assessment import Answer
from eroc.study.definition import Outcome, Predictor, Study
from eroc.web.markup import literal, show

CHART_KEY, OVER_TIME = "result-chart", "Risk over time"
_CLEAR_KEY = "clear-months"
_UNKNOWN = "Unknown"
_MOST_BUTTONS = 5  # more choices than this go in a drop-down
_TYPING_PAUSE = "400ms"  # long enough that the 6 of 66 is seldom checked by itself


class Form:
    """Draws the fields. `answers` leaves out those that are blank, and holds None for Unknown."""

    def __init__(self, study: Study, ask_time_clear: bool = False) -> None:
        self.answers: dict[str, Answer] = {}
        self._rows: dict[str, DeltaGenerator] = {}
        with st.container(key="form", gap=None):
            for predictor in study.predictors:
                self._rows[predictor.name] = row = st.container(key=f"row-{predictor.name}", gap=None)
                with row:
                    answer = _choice(predictor) if predictor.levels else _number(predictor)
                if answer:
                    self.answers[predictor.name] = None if answer == _UNKNOWN else answer
            self.clear_months = ""
            if ask_time_clear:
                self._clear_row = st.container(key="time-clear", gap=None)
                with self._clear_row:
                    self.clear_months = _time_clear(study.outcome)

    def show_time_problem(self, sentence: str) -> None:
        with self._clear_row:
            show("problems", [sentence])

    def show_problems(self, problems: Mapping[str, list[str]]) -> None:
        for name, sentences in problems.items():
            with self._rows[name]:
                show("problems", sentences)


def clear_form(study: Study) -> None:
    fill_form(study, {})


def fill_form(study: Study, answers: Mapping[str, Answer]) -> None:
    """Replace every answer. Call it from a callback or another page, before the form is drawn."""
    st.session_state[_CLEAR_KEY] = ""
    for predictor in study.predictors:
        answer = answers.get(predictor.name)
        unknown = answer is None and predictor.name in answers and not predictor.required
        if predictor.levels:
            st.session_state[_answer_key(predictor)] = _UNKNOWN if unknown else answer
        else:
            st.session_state[_answer_key(predictor)] = "" if answer is None else str(answer).removesuffix(".0")
            st.session_state[_unknown_key(predictor)] = unknown


def _choice(predictor: Predictor) -> str | None:
    options = list(dict.fromkeys([*predictor.codes, *([] if predictor.required else [_UNKNOWN])]))
    label, key, help_text = literal(predictor.label), _answer_key(predictor), literal(predictor.help) or None
    if len(options) > _MOST_BUTTONS:
        return st.selectbox(
            label, options, None, predictor.show, key, help_text, placeholder="Choose", persist_state="session"
        )
    return st.segmented_control(
        label,
        options,
        required=True,  # a second click must not quietly blank the answer
        format_func=lambda option: literal(predictor.show(option)),
        key=key,
        help=help_text,
        width="stretch",
        wrap=True,
        persist_state="session",
    )


def _number(predictor: Predictor) -> str:
    """A text box, because a number box keeps its last good value when given a bad one, and so a stale risk."""
    low, high = predictor.range
    with st.container(horizontal=True, wrap=False, vertical_alignment="bottom"):
        typed = st.text_input(
            literal(predictor.label),
            key=_answer_key(predictor),
            help=literal(predictor.help) or None,
            placeholder=f"{low:g} to {high:g} {predictor.unit}".strip(),
            autocomplete="off",
            live=_TYPING_PAUSE,
            on_change=_set,
            args=(_unknown_key(predictor), False),
            persist_state="session",
        )
        unknown = not predictor.required and st.checkbox(
            # The emphasis is hidden from sight: it tells a screen reader which field this box belongs to.
            f"{_UNKNOWN} *{literal(predictor.label)}*",
            key=_unknown_key(predictor),
            on_change=_set,
            args=(_answer_key(predictor), ""),
            persist_state="session",
        )
    return _UNKNOWN if unknown else typed.strip()


def _time_clear(outcome: Outcome) -> str:
    return st.text_input(
        "Alive and clear so far at (months)",
        key=_CLEAR_KEY,
        help=literal(
            f"Whole months from {outcome.origin}, for a patient who is alive and has had no {outcome.label}. "
            f"Adds the risk from now. Leave blank for the risk from {outcome.origin} alone."
        ),
        placeholder="Optional",
        autocomplete="off",
        live=_TYPING_PAUSE,
        on_change=_set,
        args=(CHART_KEY, OVER_TIME),  # the tab where the answer appears
        persist_state="session",
    )


def _set(key: str, value: object) -> None:
    st.session_state[key] = value


def _answer_key(predictor: Predictor) -> str:
    return f"answer-{predictor.name}"


def _unknown_key(predictor: Predictor) -> str:
    return f"unknown-{predictor.name}"
