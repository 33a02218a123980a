"""Heavy work, one job at a time, each in a low-priority process that ends with it and so keeps nothing."""

import logging
import os
import pickle
import subprocess
import sys
import weakref
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from typing import Generic, TypeVar

import cloudpickle

from eroc.errors import ErocError, kind_and_place

Result = TypeVar("Result")

FAILED = "The calculation stopped before it finished. Your file is still here, so you can try again."
_CHECK_SECONDS = 0.2
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_queue = ThreadPoolExecutor(1, "eroc-jobs")


class JobFailedError(ErocError):
    """The process failed, not the input, so another attempt may succeed."""


class Job(Generic[Result]):
    """It is dropped, whether queued or running, once nobody holds it or `wanted` says no.

    `future` then raises CancelledError. Otherwise it gives the result, or an ErocError for the user.
    """

    def __init__(self, task: Callable[[], Result], wanted: Callable[[], bool] = lambda: True) -> None:
        # The queue keeps even a cancelled entry until its turn, so it must not be what holds the patients.
        self._task = task
        held = weakref.ref(self)

        def take() -> Callable[[], Result] | None:
            return job._task if (job := held()) and wanted() else None

        self.future: Future[Result] = _queue.submit(_run, take)

    @property
    def queued(self) -> bool:
        return not (self.future.running() or self.future.done())


def _run(take: Callable[[], Callable[[], Result] | None]) -> Result:
    if (task := take()) is None:
        raise CancelledError
    try:
        result: Result
        result, failure = pickle.loads(_in_worker(cloudpickle.dumps(task), lambda: take() is not None))
    except (OSError, EOFError, pickle.PickleError) as error:
        failure = kind_and_place(error)
    if isinstance(failure, ErocError):
        raise failure
    if failure:
        logging.getLogger(__name__).warning("A job failed.\n%s", failure)
        raise JobFailedError(FAILED)
    return result


def _in_worker(task: bytes, wanted: Callable[[], bool]) -> bytes:
    """A plain child process: the process pools run `__main__` again, or leave tracker processes behind for good."""
    command = [sys.executable, "-P", "-m", "eroc.web.server.worker"]
    pipe = subprocess.PIPE
    with (
        subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=os.environ | _ONE_THREAD
        ) as worker,
        ThreadPoolExecutor(1) as reader,
    ):
        assert worker.stdin and worker.stdout
        try:
            outcome = reader.submit(worker.stdout.read)
            worker.stdin.write(task)
            worker.stdin.flush()
            while not wait([outcome], _CHECK_SECONDS).done:
                if not wanted():
                    raise CancelledError
            return outcome.result()
        finally:
            worker.kill()
