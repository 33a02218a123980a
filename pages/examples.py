"""The study's example patients, side by side."""

import streamlit as st

from eroc.reports.assessment import Assessment
from eroc.web.markup import literal, show
from eroc.web.navigation import open_in_calculator
from eroc.web.serving import current_model
from eroc.workflows.assess import assess

PER_ROW = 3

model = current_model()
study = model.study

show("heading", "Worked examples", study.examples_note)

for number, example in enumerate(study.examples):
    if number % PER_ROW == 0:
        columns = st.columns(PER_ROW)
    result = assess(model, example.patient)
    with columns[number % PER_ROW], st.container(key=f"card-example-{number}", gap="xsmall"):
        if not isinstance(result, Assessment):
            show("subheading", example.name)
            show("problems", [sentence for sentences in result.problems.values() for sentence in sentences])
            continue
        with st.container(horizontal=True, vertical_alignment="center"):
            show("subheading", example.name)
            if st.button(f"Open in calculator *{literal(example.name)}*", key=f"open-{number}"):
                open_in_calculator(study, result.answers)
        show("headline", result)
        show("inputs", result)
