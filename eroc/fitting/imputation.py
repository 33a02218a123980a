"""Filling a training cohort's blanks so that each field keeps its effect on the outcome.

The population model's few classes cannot hold every field's own link with the outcome, so its draws dilute them.
Chained equations (van Buuren and Groothuis-Oudshoorn 2011) then redraw each field from a regression on the others
and the outcome. A logistic regression of a field on the outcome is compatible with one of the outcome on the field,
because an odds ratio is symmetric.
"""

import numpy as np

from eroc.arrays import Array, expit
from eroc.metrics.logistic import fit_logistic, with_intercept
from eroc.study.definition import Study
from eroc.study.encoding import Encoding

_SWEEPS = 4
_FEWEST_KNOWN = 30  # with fewer, the population model's draws stand
_MOST_COVARIATES = 15
_DONORS = 5
_PRIOR_PRECISION = 1.0  # of a standardised coefficient: enough to stop separation, too little to dilute an effect


def redraw(study: Study, drawn: Array, blank: Array, outcome: Array, random: np.random.Generator) -> Array:
    """`drawn` (patients, predictors) has a first guess wherever `blank` is true. `outcome` is NaN where not known."""
    encoding = Encoding.of(study)
    values = drawn.copy()
    fields = [index for index, column in enumerate(blank.T) if column.any() and (~column).sum() >= _FEWEST_KNOWN]
    given_outcome = np.column_stack([np.nan_to_num(outcome), np.isnan(outcome)])
    for index in fields * (_SWEEPS if fields[1:] else 1):
        predictor = study.predictors[index]
        missing = blank[:, index]
        design = encoding.design(values)
        own = encoding.owner == index
        covariates = _most_related(_standardised(design[:, ~own]), _standardised(design[:, own]), ~missing)
        regressors = with_intercept(covariates, _standardised(given_outcome))
        if predictor.levels:
            values[missing, index] = _draw_level(regressors, values[:, index], missing, random)
        else:
            donors = _match(regressors, design[:, own][:, 0], missing, random)
            values[missing, index] = np.clip(values[donors, index], *_bounds(study, index, values[missing]))
    return values


def _standardised(columns: Array) -> Array:
    """Without those that do not vary."""
    varying = columns[:, np.ptp(columns, axis=0) > 0]
    standardised: Array = (varying - varying.mean(axis=0)) / varying.std(axis=0)
    return standardised


def _most_related(others: Array, own: Array, known: Array) -> Array:
    """A wide study's regressions would otherwise be slow, and fit noise."""
    most = min(_MOST_COVARIATES, known.sum() // 10)
    strength = np.abs(others[known].T @ own[known]).max(axis=1, initial=0)
    return others[:, np.argsort(-strength, kind="stable")[:most]]


def _draw_level(regressors: Array, levels: Array, missing: Array, random: np.random.Generator) -> Array:
    """By continuation ratios: a logistic regression for "this level, given that it is no earlier one"."""
    *earlier, last = np.unique(levels[~missing])
    drawn = np.full(missing.sum(), np.nan)
    for level in earlier:
        rows = ~missing & (levels >= level)
        chance = expit(regressors[missing] @ _penalised_logistic(regressors[rows], levels[rows] == level))
        drawn[np.isnan(drawn) & (random.random(len(drawn)) < chance)] = level
    return np.nan_to_num(drawn, nan=last)


def _penalised_logistic(regressors: Array, response: Array) -> Array:
    ridge = np.r_[0.01, np.full(regressors.shape[1] - 1, _PRIOR_PRECISION)]
    return fit_logistic(regressors, response.astype(float), np.ones(len(response)), ridge=ridge)


def _match(regressors: Array, numbers: Array, missing: Array, random: np.random.Generator) -> Array:
    """Predictive mean matching (Little 1988): for each blank, the row of a patient whose prediction is near its own."""
    known = (~missing).nonzero()[0]
    predicted = regressors @ np.linalg.lstsq(regressors[known], numbers[known])[0]
    predicted += 1e-9 * random.random(len(predicted))  # so that ties do not all take the same few donors
    in_order = known[np.argsort(predicted[known])]
    nearest = np.searchsorted(predicted[in_order], predicted[missing])
    donors: Array = in_order[(nearest + random.integers(-_DONORS, _DONORS, len(nearest))).clip(0, len(known) - 1)]
    return donors


def _bounds(study: Study, index: int, patients: Array) -> tuple[Array | float, Array | float]:
    """As positive nodes and nodes examined bound each other."""
    predictor = study.predictors[index]
    below = [place for place, other in enumerate(study.predictors) if other.at_most == predictor.name]
    highest = patients[:, study.names.index(predictor.at_most)] if predictor.at_most else np.inf
    return patients[:, below].max(axis=1, initial=-np.inf), highest
