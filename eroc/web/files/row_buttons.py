"""A read-only table whose buttons stand for rows of a file, wherever those are on the screen."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from eroc.workflows.intake import Intake

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


class Click(NamedTuple):
    action: str
    row: int  # as numbered in the file
    position: int  # of a column, for a button that stands for one cell


def table_with_buttons(key: str, intake: Intake, markup: str, act: Callable[[Click], None]) -> None:
    """`markup` is escaped HTML, whose buttons have `data-action`, `data-row` and perhaps `data-position`."""

    def clicked() -> None:
        click = st.session_state.get(key, {}).get("click")
        # The sheet may have changed while the click was on its way.
        if click and click["table"] == intake.table_id:
            act(Click(click["action"], int(click["row"]), int(click.get("position", 0))))

    st.components.v2.component("eroc_row_buttons", js=_SCRIPT, isolate_styles=False)(
        key=key,
        data={"markup": markup, "table": intake.table_id, "corrected": bool(intake.corrections_held)},
        on_click_change=clicked,
    )
