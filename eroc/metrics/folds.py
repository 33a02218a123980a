"""Dealing patients into folds."""

import numpy as np

from eroc.arrays import Array
from eroc.reading.outcomes import Outcomes

FOLDS = 10


def stratified_folds(strata: Array, folds: int, random: np.random.Generator) -> Array:
    """A fold number for each patient, dealt so that every fold gets its share of each stratum."""
    order = np.lexsort([random.random(len(strata)), strata])
    fold = np.empty(len(strata), int)
    fold[order] = np.arange(len(strata)) % folds
    return fold


def outcome_folds(outcomes: Outcomes, random: np.random.Generator, folds: int = FOLDS) -> Array:
    return stratified_folds(outcomes.event - outcomes.lost, folds, random)
