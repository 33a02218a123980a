"""The file that a visitor has given to a page."""

import streamlit as st

from eroc.workflows.intake import Intake


def held_file(key: str) -> Intake | None:
    intake: Intake | None = st.session_state.get(f"{key}-file")
    return intake


def hold_file(key: str, intake: Intake) -> None:
    st.session_state[f"{key}-file"] = intake
