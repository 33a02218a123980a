"""The elastic net's solver: coordinate descent inside Newton steps (Friedman, Hastie and Tibshirani 2010).

`columns` is (columns, patients), standardised. `share` (patients) holds the weights, which sum to 1.
"""

import numpy as np

from eroc.arrays import Array, kernel

_MOST_NEWTON_STEPS = 50
_MOST_SWEEPS = 10_000


@kernel
def descend_path(
    columns: Array, outcome: Array, share: Array, signs: Array, mix: float, strengths: Array, tolerance: float
) -> Array:
    """(strengths, 1 + columns): the intercept and coefficients. Each fit starts from the one before (a warm start).

    A Newton step replaces the log-loss by a quadratic in each patient's log-odds, with downhill gradient
    share * (outcome - risk) and curvature share * risk * (1 - risk).
    """
    path = np.zeros((len(strengths), len(columns) + 1))
    coefficients = np.zeros(len(columns))
    rate = min(max((share * outcome).sum(), 1e-6), 1 - 1e-6)
    intercept = np.log(rate / (1 - rate))
    log_odds = np.full(len(outcome), intercept)
    for step, strength in enumerate(strengths):
        for _ in range(_MOST_NEWTON_STEPS):
            risk = 1 / (1 + np.exp(-log_odds))
            curvature = share * np.maximum(risk * (1 - risk), 1e-5)
            gradient = share * (outcome - risk)
            remaining = gradient.copy()
            before = coefficients.copy()
            shift, sweeps = _sweeps(columns, curvature, remaining, coefficients, signs, mix, strength, tolerance)
            # The gradient fell by curvature * move, which gives the move in log-odds without a matrix product.
            move = (gradient - remaining) / np.maximum(curvature, 1e-300)
            # A long Newton step can overshoot and diverge; one of under 1 in every log-odds always descends.
            while np.abs(move).max() > 1 and (
                _objective(log_odds + move, outcome, share, coefficients, mix, strength)
                > _objective(log_odds, outcome, share, before, mix, strength)
            ):
                move = move / 2
                shift = shift / 2
                coefficients = (coefficients + before) / 2
            intercept += shift
            log_odds += move
            if sweeps == 1:  # nothing moved by more than the tolerance
                break
        path[step, 0] = intercept
        for column in range(len(columns)):
            path[step, column + 1] = coefficients[column]
    return path


@kernel
def _objective(log_odds: Array, outcome: Array, share: Array, slopes: Array, mix: float, strength: float) -> float:
    penalty = mix * np.abs(slopes).sum() + (1 - mix) / 2 * (slopes * slopes).sum()
    return float((share * (np.logaddexp(0.0, log_odds) - outcome * log_odds)).sum() + strength * penalty)


@kernel
def _sweeps(
    columns: Array,
    curvature: Array,
    gradient: Array,
    coefficients: Array,
    signs: Array,
    mix: float,
    strength: float,
    tolerance: float,
) -> tuple[float, int]:
    """Minimise the penalised quadratic, updating `coefficients` and `gradient` (patients) in place.

    With bend = sum of curvature * x^2 and pull = sum of gradient * x + bend * b, a coefficient's best value is the
    soft threshold sign(pull) * max(|pull| - strength * mix, 0) / (bend + strength * (1 - mix)), or 0 if that has the
    forbidden sign. Between full sweeps only the non-zero coefficients (the active set) are visited.
    Gives the intercept's shift and the number of sweeps.
    """
    patients = len(gradient)
    total = curvature.sum()
    shift = 0.0
    full = True
    for sweep in range(1, _MOST_SWEEPS):
        move = gradient.sum() / total
        shift += move
        for patient in range(patients):
            gradient[patient] -= move * curvature[patient]
        largest = total * move * move  # twice the greatest fall in the quadratic from one move
        for column in range(len(columns)):
            if not full and coefficients[column] == 0:
                continue
            x = columns[column]
            slope = 0.0
            bend = 0.0
            for patient in range(patients):
                slope += x[patient] * gradient[patient]
                bend += x[patient] * x[patient] * curvature[patient]
            pull = slope + bend * coefficients[column]
            updated = 0.0
            if abs(pull) > strength * mix and pull * signs[column] >= 0:
                updated = (pull - np.sign(pull) * strength * mix) / (bend + strength * (1 - mix))
            move = updated - coefficients[column]
            if move != 0:
                coefficients[column] = updated
                largest = max(largest, bend * move * move)
                for patient in range(patients):
                    gradient[patient] -= move * x[patient] * curvature[patient]
        if full and largest < tolerance:
            return shift, sweep
        full = largest < tolerance
    return shift, sweep
