"""Successive halving (Jamieson and Talwalkar 2016): try many settings cheaply, and the best few thoroughly."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

Candidate = TypeVar("Candidate")


def draw_candidates(
    space: Mapping[str, Sequence[Any]], count: int, random: np.random.Generator
) -> list[dict[str, Any]]:
    """A Latin hypercube over the grid, so that every value of every setting is tried about equally often."""
    columns = [[options[i % len(options)] for i in random.permutation(count)] for options in space.values()]
    return [dict(zip(space, row, strict=True)) for row in dict.fromkeys(zip(*columns, strict=True))]


def best_by_halving(
    candidates: list[Candidate], loss: Callable[[Candidate, int], float], budgets: Sequence[int]
) -> Candidate:
    """At each budget, the best third go on."""
    for budget in budgets:
        losses = [loss(candidate, budget) for candidate in candidates]
        candidates = [candidates[i] for i in np.argsort(losses, kind="stable")[: max(1, len(candidates) // 3)]]
    return candidates[0]
