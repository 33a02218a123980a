"""What Streamlit and its server would otherwise send out, log, write down or hold on to."""

import asyncio
import gc
import logging
import sys
import threading
import warnings
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import streamlit as st
from starlette.formparsers import MultiPartParser

from eroc.errors import kind_and_place
from eroc.reading.columns import forget_headers
from eroc.web.streamlit_internals import SERVER_LOGGER, Session, end_session, sweep_downloads, unexpired_sessions

_LONGEST_SWEEP_SECONDS = 10
# These fill their messages with addresses and kinds of error, never with what a visitor sent.
_TRUSTED_LOGGERS = ("eroc.", "uvicorn", SERVER_LOGGER)
_log = logging.getLogger(__name__)
_released = threading.Event()


@asynccontextmanager
async def kept_private() -> AsyncIterator[None]:
    """For as long as visitors are served. Enter it last, so that a failure to start is still logged in full."""
    _keep_off_disk()
    _withhold_values_from_logs()
    sweeping = asyncio.create_task(_sweep())
    try:
        yield
    finally:
        sweeping.cancel()


def note_release() -> None:
    """Ask the next sweep to collect patients that are no longer wanted."""
    _released.set()


def _keep_off_disk() -> None:
    # Starlette would otherwise pass any upload over 1 MB through a temporary file.
    MultiPartParser.spool_max_size = sys.maxsize
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # jobs inherit this


def _withhold_values_from_logs() -> None:
    """The text of an error or a warning can quote a patient's values, so only its kind and place are logged."""

    def log_uncaught(raised: Any) -> None:
        _log.error("Uncaught error", exc_info=(raised.exc_type, raised.exc_value, raised.exc_traceback))

    def log_warning(_text: object, category: type[Warning], file: str, line: int, *_: object) -> None:
        _log.warning("%s at %s:%d", category.__name__, file, line)

    logging.setLogRecordFactory(_record_without_values)
    threading.excepthook = sys.unraisablehook = log_uncaught
    warnings.showwarning = log_warning  # type: ignore[assignment]


def _record_without_values(*arguments: Any, **options: Any) -> logging.LogRecord:
    record = logging.LogRecord(*arguments, **options)
    if record.exc_info or not (record.name or "").startswith(_TRUSTED_LOGGERS):
        # The first line alone: asyncio describes the failed call, with its arguments, on the others.
        record.msg = record.msg.partition("\n")[0] if isinstance(record.msg, str) else type(record.msg).__name__
        record.args = ()
    if record.exc_info and record.exc_info[1] is not None:
        record.exc_text = kind_and_place(record.exc_info[1])
        record.exc_info = None
    return record


async def _sweep() -> None:
    """Streamlit drops an expired session only when another comes or goes, and collects no garbage here."""
    pause = min(max(st.get_option("server.disconnectedSessionTTL"), 1), _LONGEST_SWEEP_SECONDS)
    sessions: dict[str, Session] = {}
    while True:
        await asyncio.sleep(pause)
        with _carrying_on():
            sessions = _end_expired(sessions)
        if _released.is_set():
            _released.clear()
            _collect()


@contextmanager
def _carrying_on() -> Iterator[None]:
    """One step's failure must stop neither the others nor the next sweep, which collects again."""
    try:
        yield
    except Exception:
        _log.exception("A step of the privacy sweep failed")
        note_release()


def _end_expired(before: dict[str, Session]) -> dict[str, Session]:
    """Returns the sessions that remain."""
    now = unexpired_sessions()
    for expired in before.keys() - now.keys():
        with _carrying_on():
            end_session(before[expired])
        note_release()
    return now


def _collect() -> None:
    with _carrying_on():
        forget_headers()
    with _carrying_on():
        sweep_downloads()
    gc.collect()
