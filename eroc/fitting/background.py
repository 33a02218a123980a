"""Choosing the 100 synthetic patients that stand for the population."""

import numpy as np

from eroc.arrays import Array
from eroc.reading.patients import odd_combinations
from eroc.risk.ensemble import Ensemble
from eroc.risk.population import COMPLETIONS, Population
from eroc.study.definition import Study

_CANDIDATES = 6000
_RISK_WEIGHT = 10.0


def choose_background(
    study: Study, ensemble: Ensemble, population: Population, cohort: Array, random: np.random.Generator
) -> Array:
    """(COMPLETIONS, predictors): synthetic patients whose mean risk, its spread and each field's mean match `cohort`.

    A greedy exchange. An offset is a candidate's traits less the cohort's mean, in standard deviations. Twice over,
    each place goes to the candidate that brings the sum of the chosen offsets nearest to zero.
    """
    candidates = _candidates(study, population, cohort, random)

    def traits(values: Array) -> Array:
        risk = ensemble.risk(values)
        return np.column_stack([risk, risk**2, ensemble.learners.encoding.design(values)])

    target = traits(cohort)
    offsets = (traits(candidates) - target.mean(axis=0)) / np.maximum(target.std(axis=0), 1e-3)
    offsets[:, 0] *= _RISK_WEIGHT
    chosen = np.arange(COMPLETIONS)
    for place in np.tile(np.arange(COMPLETIONS), 2):
        others = np.delete(chosen, place)
        mismatch = ((offsets[others].sum(axis=0) + offsets) ** 2).sum(axis=1)
        mismatch[others] = np.inf
        chosen[place] = mismatch.argmin()
    background: Array = candidates[chosen]
    return background


def _candidates(study: Study, population: Population, cohort: Array, random: np.random.Generator) -> Array:
    """Draws from the population model, without any that equals a real patient or would get a caution."""
    drawn = population.impute(np.full((_CANDIDATES, len(study.names)), np.nan), random)
    real = set(map(tuple, cohort.tolist()))
    coincides = np.array([tuple(row) in real for row in drawn.tolist()])
    odd = np.any([np.zeros(len(drawn), bool), *odd_combinations(study, drawn).values()], axis=0)
    fresh: Array = drawn[~coincides & ~odd]
    # With only a few coarse fields, nearly every possible report is shared by many patients and identifies nobody.
    return fresh if len(fresh) >= len(drawn) / 20 else drawn
