"""Dealing patients into folds."""

from typing import NamedTuple

import numpy as np

from eroc.arrays import Array
from eroc.reading.outcomes import Outcomes

FOLDS = 10


class Split(NamedTuple):
    """Each says, for every patient, whether they are in it."""

    seen: Array
    held: Array


def splits(fold: Array) -> list[Split]:
    """One for each fold. A patient of fold -1 is never held out."""
    return [Split(fold != number, fold == number) for number in np.unique(fold[fold >= 0])]


def stratified_folds(strata: Array, folds: int, random: np.random.Generator) -> Array:
    """A fold number for each patient, dealt so that every fold gets its share of each stratum."""
    order = np.lexsort([random.random(len(strata)), strata])
    fold = np.empty(len(strata), int)
    fold[order] = np.arange(len(strata)) % folds
    return fold


def outcome_folds(outcomes: Outcomes, random: np.random.Generator, folds: int = FOLDS) -> Array:
    return stratified_folds(outcomes.event - outcomes.lost, folds, random)
