"""What a result offers for the consultation: the patient's view, the letter and the PDF."""

from datetime import date
from functools import partial

import streamlit as st

from eroc.reports.assessment import Assessment
from eroc.reports.letter import letter_paragraph
from eroc.reports.plain_words import plain_words
from eroc.web.markup import show


def offer_to_patient(assessment: Assessment) -> None:
    view, paperwork = st.button("Show the patient"), st.button("Letter and PDF")
    if view:
        _patient_view(assessment)
    elif paperwork:
        _paperwork(assessment)


# Dismissing reruns the page, which takes this patient's dialog out of the browser.
@st.dialog("What this means for you", width="large", on_dismiss="rerun")
def _patient_view(assessment: Assessment) -> None:
    show("patient_view", assessment, plain_words(assessment))


@st.dialog("Letter and PDF", width="medium", on_dismiss="rerun")
def _paperwork(assessment: Assessment) -> None:
    today = date.today()
    st.download_button(
        "Download the one-page PDF",
        partial(_pdf, assessment, today),
        f"risk-handout-{today}.pdf",
        "application/pdf",
        on_click="ignore",
        type="primary",
    )
    show("letter", letter_paragraph(assessment, today))


def _pdf(assessment: Assessment, day: date) -> bytes:
    from eroc.reports.handout import handout_pdf  # reportlab loads only when a PDF is asked for

    return handout_pdf(assessment, day)
