"""A file's questions, asked in place, and the account of how it was read."""

from collections.abc import Sequence

import streamlit as st

from eroc.reading.account import Account
from eroc.reading.questions import Question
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
            # Each revision has its own widgets, so that a second click cannot answer the next question.
            widget, revision = f"{key}-answer-{intake.revision}", intake.revision
            labels = [literal(choice.label) for choice in question.choices]
            st.radio("Which is true?", range(len(labels)), None, labels.__getitem__, key=widget, width="stretch")

            def answer() -> None:
                if intake.revision == revision and (place := st.session_state.get(widget)) is not None:
                    intake.answer(question.choices[place])

            st.button("Use this answer", key=f"{widget}-use", type="primary", on_click=answer)
        if question.advice:
            show("note", question.advice)


def show_answers(key: str, intake: Intake) -> None:
    if intake.answered:
        with st.container(key=f"answered-{key}", horizontal=True, vertical_alignment="center"):
            show("answered", [choice.label for choice, _ in intake.answered])
            st.button("Take back the last answer", key=f"{key}-take-back-{intake.revision}", on_click=intake.take_back)


def show_account(account: Account) -> None:
    show_sections([reading_section(account)])
