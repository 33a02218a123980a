"""Compressing many alternative predictions into the stored form of uncertainty."""

import numpy as np

from eroc.arrays import Array
from eroc.risk.ensemble import Ensemble
from eroc.risk.uncertainty import Uncertainty, correction_basis


def learner_disagreement(ensemble: Ensemble, values: Array, draws: int, random: np.random.Generator) -> Array:
    """Draws of how far one learner stands from the blend, in either direction.

    Resamples share the model's shrinkage and shape, so they cannot show its bias; how far learners of different
    shapes disagree does.
    """
    learners = ensemble.learners.log_odds(values)
    gaps = learners - ensemble.blended(learners)
    errors: Array = gaps[np.arange(draws) % len(gaps)] * random.choice([-1, 1], (draws, 1))
    return errors


def fit_corrections(design: Array, log_odds: Array, errors: Array, random: np.random.Generator) -> Uncertainty:
    """`errors` has a row per draw: how far each patient's log-odds moved in it."""
    basis = correction_basis(design, log_odds)
    # The log-odds are nearly linear in the design; the cut-off keeps that near-duplicate from inflating the draws.
    scale = np.sqrt((basis**2).mean(axis=0)) + 1e-12
    draws = errors @ (np.linalg.pinv(basis / scale, rcond=1e-4) / scale[:, None]).T
    # What the basis cannot express still counts, as noise on the constant term.
    draws[:, 0] += (errors - draws @ basis.T).std(axis=1) * random.standard_normal(len(draws))
    return Uncertainty(draws.astype(np.float32))
