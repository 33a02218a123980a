"""Running independent fits side by side, with results that do not depend on where each one ran."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import joblib
import numpy as np
from threadpoolctl import ThreadpoolController

from eroc.errors import ErocError
from eroc.progress import Progress, silently

Result = TypeVar("Result")


def stream(seed: int, purpose: str, number: int = 0) -> np.random.Generator:
    """Random numbers that belong to one task, whichever worker takes it."""
    return np.random.default_rng([seed, number, *purpose.encode()])


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def on_one_thread(task: Callable[[], Result]) -> Result:
    """A sum split over threads can differ in its last digit, and that can change a split in a tree."""
    with _thread_pools().limit(limits=1):
        return task()


@dataclass(frozen=True)
class Workers:
    count: int = -1
    progress: Progress = silently

    def each(self, stage: str, tasks: Sequence[Callable[[], Result]]) -> Iterator[Result]:
        """The tasks' results, in order."""
        # Arrays go to workers through pipes: joblib's default would copy patients to a temporary file.
        pool = joblib.Parallel(self.count, return_as="generator", max_nbytes=None)
        return iter(self.progress(pool(joblib.delayed(on_one_thread)(task) for task in tasks), stage, len(tasks)))

    def run(self, stage: str, tasks: Sequence[Callable[[], Result]]) -> list[Result]:
        return list(self.each(stage, tasks))


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Send the work inside this block to the Dask scheduler at `address`, if there is one."""
    if address is None:
        yield
        return
    try:
        import distributed
    except ImportError as error:
        raise ErocError("--scheduler needs Dask: install EROC with its dask extra.") from error
    try:
        client: Any = distributed.Client(address, timeout=10)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise ErocError(f"No Dask scheduler answers at {address}: {error}") from error
    with client, joblib.parallel_config(backend="dask"):
        yield
