"""The blend and its calibration, fitted to predictions for patients that the learners did not see."""

import numpy as np
from scipy.optimize import minimize
from sklearn.isotonic import IsotonicRegression

from eroc.arrays import Array, expit, logit
from eroc.risk.ensemble import Calibration

# The learners agree so closely that a few hundred events cannot separate their weights. A normal prior around
# equal weights settles what the data leave open, and gives way in a large cohort.
_WEIGHT_PRIOR_SD = 0.2
_LEAST_WEIGHT = 1e-6


def fit_blend(unseen: Array, outcome: Array, weight: Array, isotonic: bool = False) -> tuple[Array, Calibration]:
    """Logistic regression on the learners' log-odds (a row each), with no negative weight."""
    learners = len(unseen)
    centre = np.average(unseen, axis=1, weights=weight)
    centred = unseen - centre[:, None]

    def objective(parameters: Array) -> tuple[float, Array]:
        log_odds = parameters[0] + parameters[1:] @ centred
        residual = weight * (expit(log_odds) - outcome)
        pull = (parameters[1:] - 1 / learners) / _WEIGHT_PRIOR_SD
        loss = weight @ (np.logaddexp(0, log_odds) - outcome * log_odds) + pull @ pull / 2
        return loss, np.array([residual.sum(), *(centred @ residual + pull / _WEIGHT_PRIOR_SD)])

    start = [centre.mean(), *[1 / learners] * learners]
    bounds = [(None, None), *[(_LEAST_WEIGHT, None)] * learners]
    fitted = minimize(objective, start, jac=True, bounds=bounds, method="L-BFGS-B", options={"ftol": 1e-13}).x
    blend = fitted[1:] / fitted[1:].sum()
    if isotonic:
        return blend, _fit_isotonic(blend @ unseen, outcome, weight)
    return blend, Calibration(float(fitted[0] - fitted[1:] @ centre), float(fitted[1:].sum()))


def _fit_isotonic(log_odds: Array, outcome: Array, weight: Array) -> Calibration:
    """The paper's scaling. One imagined event at the bottom and one non-event at the top keep it off 0 and 1."""
    padded = np.r_[log_odds.min(), log_odds, log_odds.max()]
    steps = IsotonicRegression().fit(padded, np.r_[1, outcome, 0], sample_weight=np.r_[1, weight, 1])
    return Calibration(knots=steps.X_thresholds_.tolist(), heights=logit(steps.y_thresholds_).tolist())
