"""Successive halving (Jamieson and Talwalkar 2016): try many settings cheaply, and the best few thoroughly."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from eroc.arrays import Array

Candidate = TypeVar("Candidate")


def draw_candidates(space: dict[str, list[Any]], count: int, random: np.random.Generator) -> list[dict[str, Any]]:
    """A Latin hypercube over the grid, so that every value of every setting is tried about equally often."""
    columns = [[options[i % len(options)] for i in random.permutation(count)] for options in space.values()]
    return [dict(zip(space, row, strict=True)) for row in dict.fromkeys(zip(*columns, strict=True))]


def best_by_halving(
    candidates: list[Candidate],
    losses: Callable[[Candidate, int], Array],
    budgets: Sequence[int],
    usual: Candidate | None = None,
) -> Candidate:
    """At each budget, the best third go on. `losses` gives each held-out patient's."""
    for budget in budgets:
        found = [losses(candidate, budget) for candidate in candidates]
        order = np.argsort([each.mean() for each in found], kind="stable")
        candidates = [candidates[i] for i in order[: max(1, len(candidates) // 3)]]
    return candidates[0] if usual is None or clearly_better(found[order[0]], losses(usual, budgets[-1])) else usual


def clearly_better(losses: Array, usual_losses: Array) -> bool:
    """By two paired standard errors: among many near-equal settings, the winner is mostly lucky."""
    gain = usual_losses - losses
    return bool(gain.mean() > 2 * gain.std() / np.sqrt(len(gain)))
