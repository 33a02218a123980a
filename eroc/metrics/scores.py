"""Proper scoring rules. Here, as in the rest of this package, `weight` may have a row per resample."""

import numpy as np

from eroc.arrays import Array


def weighted_mean(values: Array, weight: Array) -> Array:
    mean: Array = weight @ values / weight.sum(axis=-1)
    return mean


def log_losses(outcome: Array, log_odds: Array, weight: Array | float = 1.0) -> Array:
    losses: Array = weight * (np.logaddexp(0, log_odds) - outcome * log_odds)
    return losses


def log_loss(outcome: Array, log_odds: Array, weight: Array) -> float:
    return float(weighted_mean(log_losses(outcome, log_odds), weight))


def brier(outcome: Array, risk: Array, weight: Array) -> Array:
    return weighted_mean((outcome - risk) ** 2, weight)
