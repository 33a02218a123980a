"""Taking a file out of Streamlit's hands, so that the page alone decides how long it is kept."""

import secrets
from collections.abc import Callable

import streamlit as st

from eroc.web.server.privacy import note_release
from eroc.web.streamlit_internals import drop_upload, drop_widgets, sweep_downloads


def file_taker(label: str, key: str, kinds: list[str], take: Callable[[str, bytes], None]) -> None:
    """An uploader that hands each file's name and bytes to `take`, and is then empty again."""
    widget = st.session_state.setdefault(f"{key}-widget", f"{key}-{secrets.token_hex(4)}")

    def hand_over() -> None:
        # A click that comes before the page is redrawn sends the spent uploader's file again.
        if st.session_state.get(f"{key}-widget") != widget or (file := st.session_state[widget]) is None:
            return
        del st.session_state[f"{key}-widget"]
        drop_upload(file.file_id)
        take(file.name, file.getvalue())

    st.file_uploader(label, kinds, key=widget, on_change=hand_over)


def forget(key: str) -> None:
    """Drop every session entry and widget whose name starts with `key` and a hyphen."""
    for name in [name for name in st.session_state if str(name).startswith(f"{key}-")]:
        del st.session_state[name]
    drop_widgets(f"{key}-")
    sweep_downloads()
    note_release()
