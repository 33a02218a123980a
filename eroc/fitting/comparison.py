"""Every model that the report compares, fitted to some patients and asked about others."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from eroc.arrays import Array, expit
from eroc.fitting.model import Fit, fit
from eroc.metrics.censoring import censoring_weights
from eroc.metrics.logistic import fit_logistic, with_intercept
from eroc.reading.cohort import Cohort
from eroc.risk.ensemble import MOST_LOG_ODDS

_PATIENTS_PER_CHUNK = 512


@dataclass(frozen=True, eq=False)
class Rivals:
    fit: Fit
    logistic: Array

    def log_odds(self, values: Array) -> Array:
        """Of complete patients, a row for each of COMPARED."""
        ensemble = self.fit.ensemble
        learners = ensemble.learners.log_odds(values)
        logistic = with_intercept(ensemble.learners.encoding.spread(values)) @ self.logistic
        rows = np.array([ensemble.combine(learners), ensemble.blended(learners), *learners, logistic])
        return rows.clip(-MOST_LOG_ODDS, MOST_LOG_ODDS)

    def risks(self, values: Array) -> Array:
        """Unknowns are averaged over, exactly as in the calculator."""
        chunks = np.split(values, range(_PATIENTS_PER_CHUNK, len(values), _PATIENTS_PER_CHUNK))
        completed = map(self.fit.population.complete, chunks)
        return np.hstack([each.mean(expit(self.log_odds(each.values))) for each in completed])


def fit_rivals(cohort: Cohort, copies: Array, random: np.random.Generator, **options: Any) -> Rivals:
    """Fit to `copies` of each patient. Nothing is learnt from those with none: not even imputation or weights."""
    seen = cohort.take(copies > 0)
    event, weight = seen.outcomes.event, censoring_weights(seen.outcomes, copies[copies > 0].astype(float))
    fitted = fit(cohort.study, seen.values, event, weight, random, **options)
    # The comparator is the textbook model: no penalty, constraint or transform.
    design = with_intercept(fitted.ensemble.learners.encoding.spread(fitted.imputed))
    return Rivals(fitted, fit_logistic(design, event, weight))
