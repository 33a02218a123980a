"""One patient's result on the screen."""

import streamlit as st

from eroc.reports.assessment import Assessment
from eroc.reports.waterfall import waterfall_steps
from eroc.reports.waterfall_figure import waterfall_figure
from eroc.web.markup import show
from eroc.web.with_patient import offer_to_patient


def show_result(assessment: Assessment) -> None:
    steps = waterfall_steps(assessment)
    show("headline", assessment)
    show("chart_title")
    st.plotly_chart(
        waterfall_figure(steps),
        theme=None,
        config={"staticPlot": True},
        alt="Waterfall from the average risk to this patient's. The chart in words follows.",
    )
    show("chart_caption", assessment.study)
    with st.container(key="result-foot", horizontal=True, gap="xsmall"):
        show("more", assessment, steps)
        offer_to_patient(assessment)
