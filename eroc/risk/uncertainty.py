"""The 95% interval, from draws of a small correction to the log-odds."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eroc.arrays import Z95, Array, expit, kernel
from eroc.risk.ensemble import MOST_LOG_ODDS
from eroc.risk.population import Completions


def correction_basis(design: Array, log_odds: Array) -> Array:
    """A correction is linear in 1, the log-odds, and the encoded predictors."""
    return np.column_stack([np.ones(len(design)), log_odds, design])


@dataclass(frozen=True, eq=False)
class Uncertainty:
    draws: Array  # a row per draw, a column per term of `correction_basis`

    @cached_property
    def _second_moment(self) -> Array:
        draws = self.draws.astype(np.float64)
        moment: Array = draws.T @ draws / len(draws)
        return moment

    def spread(self, design: Array, log_odds: Array) -> Array:
        """The root mean square of each patient's corrections. Unlike their quantiles, it has no jumps."""
        basis = correction_basis(design, log_odds)
        spread: Array = np.sqrt(np.einsum("ij,ij->i", basis @ self._second_moment, basis) + 1e-12)
        return spread

    def interval(self, design: Array, log_odds: Array, completions: Completions) -> Array:
        """Lower and upper limits, as two rows. An incomplete patient's come from the mixture over completions."""
        limits = _mixture_limits(log_odds, self.spread(design, log_odds), completions.shares, completions.starts)
        return expit(limits.clip(-MOST_LOG_ODDS, MOST_LOG_ODDS))


@kernel
def _mixture_limits(centres: Array, spreads: Array, shares: Array, starts: Array) -> Array:
    limits = np.empty((2, len(starts) - 1))
    for patient in range(len(starts) - 1):
        for side in range(2):
            z, target = (Z95, 0.975) if side else (-Z95, 0.025)
            # The mixture's quantile lies between those of its parts, which coincide for a complete patient.
            low, high = np.inf, -np.inf
            for part in range(starts[patient], starts[patient + 1]):
                own = centres[part] + z * spreads[part]
                low, high = min(low, own), max(high, own)
            while high - low > 1e-9:
                middle, mass = (low + high) / 2, 0.0
                for part in range(starts[patient], starts[patient + 1]):
                    mass += shares[part] * math.erfc((centres[part] - middle) / (spreads[part] * math.sqrt(2))) / 2
                low, high = (middle, high) if mass < target else (low, middle)
            limits[side, patient] = (low + high) / 2
    return limits
