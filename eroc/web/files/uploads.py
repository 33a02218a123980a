"""Taking a file out of Streamlit's hands, so that the page alone decides how long it is kept."""

import secrets
from collections.abc import Callable

import streamlit as st
from streamlit import runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state.common import user_key_from_element_id

from eroc.web.server.privacy import note_release


def file_taker(label: str, key: str, kinds: list[str], take: Callable[[str, bytes], None]) -> None:
    """An uploader that hands each file's name and bytes to `take`, and is then empty again."""
    widget = st.session_state.setdefault(f"{key}-widget", f"{key}-{secrets.token_hex(4)}")

    def hand_over() -> None:
        # A click that comes before the page is redrawn sends the spent uploader's file again.
        if st.session_state.get(f"{key}-widget") != widget or (file := st.session_state[widget]) is None:
            return
        del st.session_state[f"{key}-widget"]
        # Streamlit would otherwise keep its copy until the session ends.
        context = get_script_run_ctx()
        if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
        take(file.name, file.getvalue())

    st.file_uploader(label, kinds, key=widget, on_change=hand_over)


def forget(key: str) -> None:
    """Drop every session entry and widget whose name starts with `key` and a hyphen."""
    for name in [name for name in st.session_state if str(name).startswith(f"{key}-")]:
        del st.session_state[name]
    # Streamlit keeps each widget's options and callbacks, and so the patients, for the whole session. There is no
    # public way to drop them.
    if context := get_script_run_ctx():
        widgets = context.session_state._state._new_widget_state.widget_metadata
        for widget in [widget for widget in widgets if (user_key_from_element_id(widget) or "").startswith(f"{key}-")]:
            del widgets[widget]
    if runtime.exists():  # a finished download goes at the second sweep; the end of this run is the other
        runtime.get_instance().media_file_mgr.remove_orphaned_files()
    note_release()
