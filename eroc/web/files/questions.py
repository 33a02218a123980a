"""A file's questions, asked in place, and the account of how it was read."""

from collections.abc import Sequence

import streamlit as st

from eroc.reading.account import Account
from eroc.reading.outcome.late_events import closing_date_of, closing_on
from eroc.reading.questions import Choice, Question
from eroc.reports.reading import reading_section
from eroc.web.documents import show_sections
from eroc.web.markup import literal, show
from eroc.workflows.intake import Intake


def ask(key: str, intake: Intake, questions: Sequence[Question]) -> None:
    """One at a time, since an answer can settle or change the next."""
    question = questions[0]
    with st.container(key=f"card-question-{key}", gap="xsmall"):
        show("question", question, len(questions))
        if question.choices:
            _choices(f"{key}-answer-{intake.revision}", intake, question.choices)
        if question.advice:
            show("note", question.advice)


def _choices(widget: str, intake: Intake, choices: list[Choice]) -> None:
    """Each revision has its own widgets, so that a second click cannot answer the next question."""
    revision = intake.revision
    labels = [literal(choice.label) for choice in choices]
    place = st.radio("Which is true?", range(len(labels)), None, labels.__getitem__, key=widget, width="stretch")
    if place is not None and (latest := closing_date_of(choices[place])):
        st.date_input("Closing date", latest, max_value="today", key=f"{widget}-date", format="DD/MM/YYYY", width=200)

    def answer() -> None:
        if intake.revision != revision or (place := st.session_state.get(widget)) is None:
            return
        closing = closing_date_of(choices[place]) and st.session_state.get(f"{widget}-date")
        intake.answer(closing_on(closing, intake.study.outcome.label) if closing else choices[place])

    st.button("Use this answer", key=f"{widget}-use", type="primary", on_click=answer)


def show_answers(key: str, intake: Intake) -> None:
    if intake.answered:
        with st.container(key=f"answered-{key}", horizontal=True, vertical_alignment="center"):
            show("answered", [choice.label for choice, _ in intake.answered])
            st.button("Take back the last answer", key=f"{key}-take-back-{intake.revision}", on_click=intake.take_back)


def show_account(account: Account) -> None:
    show_sections([reading_section(account)])
