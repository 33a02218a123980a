"""Every use of what Streamlit does not promise to keep. Check each of these when its pinned version changes."""

import sys
from collections.abc import Callable
from typing import Any

from streamlit import net_util, runtime
from streamlit.elements.lib.mutable_expander_container import ExpanderContainer
from streamlit.runtime import memory_media_file_storage
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SessionState
from streamlit.runtime.state.common import user_key_from_element_id

Expander = ExpanderContainer
Session = AppSession
SERVER_LOGGER = "streamlit.web.server.starlette.starlette_server"


def stay_local() -> None:
    """Streamlit looks up this machine's addresses when a page on another site connects. No setting stops it."""
    for look_up in ("get_external_ip", "get_internal_ip"):
        setattr(net_util, look_up, lambda: None)


def tell_downloads_apart() -> None:
    """Streamlit knows a large file by three samples of it, so would serve an earlier one that differs elsewhere."""
    vars(memory_media_file_storage)["_PARTIAL_HASH_THRESHOLD"] = sys.maxsize


def visitor_present() -> Callable[[], bool]:
    """A test, for any thread, of whether this run's visitor is still connected."""
    context = get_script_run_ctx()
    if context is None or not runtime.exists():
        return lambda: True
    server = runtime.get_instance()
    session_id = context.session_id
    return lambda: server.is_active_session(session_id)


def drop_upload(file_id: str) -> None:
    """Streamlit would otherwise keep its copy until the session ends."""
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)


def drop_widgets(prefix: str) -> None:
    """Streamlit keeps each widget's options and callbacks, and so the patients, for the whole session."""
    if context := get_script_run_ctx():
        widgets = context.session_state._state._new_widget_state.widget_metadata
        for widget in list(widgets):
            if (user_key_from_element_id(widget) or "").startswith(prefix):
                del widgets[widget]


def sweep_downloads() -> None:
    """A finished download goes at the second sweep. The end of every run is one."""
    if runtime.exists():
        runtime.get_instance().media_file_mgr.remove_orphaned_files()


def unexpired_sessions() -> dict[str, Session]:
    """By id, whether connected or not."""
    manager: Any = runtime.get_instance()._session_mgr
    with manager._storage_lock:
        manager._session_storage._cache.expire()
    return {each.session.id: each.session for each in manager.list_sessions()}


def end_session(session: Session) -> None:
    """Letting go of it is not enough: Streamlit's main loop holds the session that it served last."""
    try:
        session.shutdown()
    finally:
        session._session_state = SessionState()
        session._fragment_storage.clear()
        session._client_state.Clear()
        session.flush_browser_queue()
