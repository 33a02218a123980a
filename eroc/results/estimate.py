"""A number with its 95% interval. NaN is one that could not be computed, or is withheld."""

import math
from typing import NamedTuple

import numpy as np

from eroc.arrays import Z95, Array


class Estimate(NamedTuple):
    estimate: float
    low: float
    high: float

    @property
    def known(self) -> bool:
        return math.isfinite(self.estimate)

    @property
    def has_limits(self) -> bool:
        return math.isfinite(self.low) and math.isfinite(self.high)

    def times(self, factor: float) -> "Estimate":
        return Estimate(*(factor * each for each in self))

    @classmethod
    def normal(cls, estimate: float, error: float, lowest: float = -math.inf, highest: float = math.inf) -> "Estimate":
        low, high = np.clip([estimate - Z95 * error, estimate + Z95 * error], lowest, highest).tolist()
        return cls(float(estimate), low, high)

    @classmethod
    def percentile(cls, values: Array) -> "Estimate":
        """The first value is the estimate; the rest are its resamples."""
        resampled = values[1:][np.isfinite(values[1:])]
        low, high = np.quantile(resampled, [0.025, 0.975]).tolist() if len(resampled) else (math.nan, math.nan)
        return cls(float(values[0]), low, high)


UNDEFINED = Estimate(math.nan, math.nan, math.nan)
