"""A visitor's heavy job on a page: started once, waited for, and kept until its inputs change."""

from collections.abc import Callable
from concurrent.futures import CancelledError

import streamlit as st

from eroc.errors import ErocError
from eroc.web.markup import show
from eroc.web.server.jobs import Job, JobFailedError, Result
from eroc.web.streamlit_internals import visitor_present

_POLL_SECONDS = 0.5


def result_of(key: str, task: Callable[[], Result], doing: str) -> Result | None:
    """None while there is a wait or a failure to show. Removing `key` from the session drops the job."""
    state = st.session_state
    if key not in state:
        state[key] = Job(task, visitor_present())
    if not state[key].future.done():
        _wait(key, doing)
        return None
    try:
        result: Result = state[key].future.result()
    except CancelledError:  # the connection was lost, and is back
        del state[key]
        st.rerun()
    except ErocError as error:
        show("problems", [str(error)])
        if isinstance(error, JobFailedError):
            st.button("Try again", key=f"{key}-again", on_click=lambda: drop(key))
        return None
    return result


def drop(*keys: str) -> None:
    for key in keys:
        st.session_state.pop(key, None)


@st.fragment(run_every=_POLL_SECONDS)
def _wait(key: str, doing: str) -> None:
    """Given the key and not the job, since Streamlit keeps a fragment's arguments."""
    if key not in st.session_state or st.session_state[key].future.done():
        st.rerun()
    turn = "Waiting for your turn: the server runs one analysis at a time."
    words = turn if st.session_state[key].queued else f"{doing}."
    st.html(f'<p class="eroc-working" role="status">{words} You can use the other pages meanwhile.</p>')
