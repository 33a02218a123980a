"""Heavy work, one job at a time, each in a low-priority process that ends with it and so keeps nothing."""

import logging
import os
import signal
import sys
import threading
import time
import weakref
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Generic, TypeVar

from eroc.errors import ErocError

Result = TypeVar("Result")

FAILED = "The calculation stopped before it finished. Your file is still here, so you can try again."
_CHECK_SECONDS = 0.2
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_queue = ThreadPoolExecutor(1, "eroc-jobs")


class Job(Generic[Result]):
    """It is dropped, whether queued or running, once nobody holds it or `wanted` says no.

    `future` then raises CancelledError. Otherwise it gives the result, or an ErocError for the user.
    """

    def __init__(self, task: Callable[[], Result], wanted: Callable[[], bool] = lambda: True) -> None:
        # The queue keeps even a cancelled entry until its turn, so it must not be what holds the patients.
        self._task, held = task, weakref.ref(self)

        def take() -> Callable[[], Result] | None:
            return job._task if (job := held()) and wanted() else None

        self.future: Future[Result] = _queue.submit(_run, take)

    @property
    def queued(self) -> bool:
        return not (self.future.running() or self.future.done())


def _run(take: Callable[[], Callable[[], Result] | None]) -> Result:
    # Unlike the standard library's pool, loky does not run `__main__` again, which under Streamlit is a page.
    from joblib.externals.loky import ProcessPoolExecutor

    if (task := take()) is None:
        raise CancelledError
    try:
        with ProcessPoolExecutor(1, initializer=_settle, initargs=(os.getpid(),), env=_ONE_THREAD) as pool:
            worker, working = pool.submit(os.getpid).result(), pool.submit(task)
            while not wait([working], _CHECK_SECONDS).done:
                if take() is None:
                    with suppress(ProcessLookupError):
                        os.kill(worker, signal.SIGTERM)
                    raise CancelledError
            result: Result = working.result()
            return result
    except (CancelledError, ErocError):
        raise
    except Exception as error:
        # Only its kind: an error's text can quote a patient's values.
        logging.getLogger(__name__).warning("A job failed with %s.", type(error).__name__)
        raise ErocError(FAILED) from None


def _settle(server: int) -> None:
    """In the worker: give way to the server, leave nothing in a log, and end when the server does."""
    silence = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(silence, stream)
    if sys.platform != "win32":
        os.nice(19)
        threading.Thread(target=_end_with, args=(server,), daemon=True).start()


def _end_with(server: int) -> None:
    while os.getppid() == server:
        time.sleep(_CHECK_SECONDS)
    os._exit(1)
