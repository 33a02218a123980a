"""Plain logistic regression by Newton's method, for many sets of weights at once."""

import numpy as np

from eroc.arrays import Array, expit

_RIDGE = 1e-7  # keeps the steps finite under collinearity and separation
_LONGEST_STEP = 4.0  # in log-odds


def fit_logistic(
    design: Array, outcome: Array, weight: Array, offset: Array | float = 0.0, ridge: Array | float = _RIDGE
) -> Array:
    """The coefficients of `design`, which must hold its own intercept column; a row per row of `weight`."""
    weights = np.atleast_2d(weight)
    columns = design.shape[1]
    coefficients = np.zeros((len(weights), columns))
    if len(weights) > 1:  # resamples start from the fit to their average, a few steps away
        coefficients += fit_logistic(design, outcome, weights.mean(axis=0), offset, ridge)
    for _ in range(60):
        risk = expit((coefficients @ design.T + offset).clip(-30, 30))
        gradient = (weights * (outcome - risk)) @ design - ridge * coefficients
        curvature = information(design, weights * risk * (1 - risk)) + ridge * np.eye(columns)
        step = np.linalg.solve(curvature, gradient[..., None])[..., 0]
        reach = np.abs(step @ design.T).max(axis=1, keepdims=True)
        coefficients += step / np.maximum(1, reach / _LONGEST_STEP)
        if reach.max() < 1e-5:
            break
    return coefficients.reshape(*weight.shape[:-1], columns)


def information(design: Array, curvature: Array) -> Array:
    return np.stack([(curvature * column) @ design for column in design.T], axis=-1)


def with_intercept(*columns: Array) -> Array:
    return np.column_stack([np.ones(len(columns[0])), *columns])


def robust_covariance(design: Array, outcome: Array, weight: Array, risk: Array) -> Array:
    """The sandwich estimate (White 1982), which stays valid with weights for censoring."""
    bread = np.linalg.pinv(information(design, weight * risk * (1 - risk)))
    covariance: Array = bread @ information(design, (weight * (outcome - risk)) ** 2) @ bread
    return covariance
