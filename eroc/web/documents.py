"""A report on the screen."""

from pathlib import Path

import streamlit as st

import eroc.reports
from eroc.reports.document import Block, Chart, Folded, Note, Section
from eroc.reports.rendering import block_html
from eroc.web.markup import literal, show
from eroc.web.streamlit_internals import Expander


def style_documents() -> None:
    st.html(Path(__file__).with_name("documents.css"))
    st.html(Path(eroc.reports.__file__).with_name("templates") / "tables.css")


def show_sections(sections: list[Section]) -> None:
    for section in sections:
        if not section.detail:
            show("subheading", section.title)
            show_blocks(section.blocks)
        elif (panel := folded(section.title)).open:
            with panel:
                show_blocks(section.blocks)


def folded(title: str) -> Expander:
    """It knows whether it is open, so that its content need be drawn only then."""
    return st.expander(literal(title), on_change="rerun")


def show_blocks(blocks: list[Block]) -> None:
    for block in blocks:
        if isinstance(block, Folded):
            with st.expander(literal(block.title)):  # not `folded`, since a page may have two of one title
                show_blocks(block.blocks)
            continue
        if isinstance(block, Chart):
            st.plotly_chart(block.figure, theme=None, config={"displayModeBar": False}, alt=block.caption)
        st.html(block_html(Note(block.caption) if isinstance(block, Chart) else block))
