"""How a long job tells its caller where it has got to."""

from collections.abc import Callable, Iterable
from typing import Any

# Given the steps of a stage, the stage's name and the number of steps, it passes the steps through.
Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]


def silently(steps: Iterable[Any], stage: str, total: int) -> Iterable[Any]:
    return steps
