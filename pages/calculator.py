"""One patient's answers beside their risk."""

import streamlit as st

from eroc.reports.assessment import Assessment
from eroc.web.form import Form, clear_form
from eroc.web.markup import show
from eroc.web.result import show_result
from eroc.web.serving import current_model
from eroc.workflows.assess import assess

model = current_model()
study = model.study

with st.container(key="calculator"):
    questions, answer = st.columns(2, gap="medium")

with questions:
    with st.container(key="title", horizontal=True):
        show("heading", study.title, study.population)
        st.button("New patient", on_click=clear_form, args=(study,))
    form = Form(study, ask_time_clear=model.curves is not None)

result = assess(model, form.answers, form.clear_months)

with answer, st.container(key="card-result", gap="xsmall"):
    if isinstance(result, Assessment):
        show_result(result)
        if result.timeline and result.timeline.problem:
            form.show_time_problem(result.timeline.problem)
    else:
        form.show_problems(result.problems)
        show("waiting", study, result.to_answer, result.to_correct)
        show("notice", model.provenance)
