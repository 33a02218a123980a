"""A report on the screen."""

import streamlit as st

from eroc.reports.document import Block, Chart, Note, Section
from eroc.reports.rendering import block_html
from eroc.web.markup import literal, show


def show_sections(sections: list[Section]) -> None:
    for section in sections:
        if not section.detail:
            show("subheading", section.title)
            show_blocks(section.blocks)
        # A folded section is drawn only once it is opened.
        elif (folded := st.expander(literal(section.title), on_change="rerun")).open:
            with folded:
                show_blocks(section.blocks)


def show_blocks(blocks: list[Block]) -> None:
    for block in blocks:
        if isinstance(block, Chart):
            st.plotly_chart(block.figure, theme=None, config={"displayModeBar": False}, alt=block.caption)
        st.html(block_html(Note(block.caption) if isinstance(block, Chart) else block))
