"""A figure with its 95% interval."""

import math
from typing import Any, NamedTuple

import numpy as np

from eroc.arrays import Z95, Array


class Estimate(NamedTuple):
    estimate: float
    low: float
    high: float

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


def plain(value: Any) -> Any:
    """Results as JSON data. A figure that could not be computed becomes null."""
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.12g}") if math.isfinite(value) else None
    return value
