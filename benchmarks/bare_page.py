"""The peer in pages.py: the calculator's widgets and chart in stock Streamlit, with no model and nothing of EROC's."""

import json
from pathlib import Path

import plotly.graph_objects as go
import streamlit as st

drawn = json.loads(Path(__file__).with_suffix(".json").read_text())
st.set_page_config(layout="wide")
if not (st.session_state.get("opened") or st.button(drawn["opener"])):
    st.stop()
st.session_state["opened"] = True

questions, result = st.columns(2)
answers = {}
with questions:
    st.button("New patient")
    for field in drawn["fields"]:
        label, options, value, help_text = field["label"], field["options"], field["value"], field["help"]
        if len(options) > 5:
            st.selectbox(label, options, options.index(value), help=help_text)
        elif options:
            answers[label] = st.segmented_control(label, options, default=value, required=True, help=help_text)
        else:
            st.text_input(label, value, help=help_text)
            if not field["required"]:
                st.checkbox("Unknown", key=label)
with result:
    st.header(answer := answers[drawn["clicked"]])
    st.plotly_chart(go.Figure(drawn["figures"][answer]), theme=None, config={"staticPlot": True})
    st.button("Show the patient")
    st.button("Letter and PDF")
