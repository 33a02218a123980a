"""A figure with its 95% interval."""

import math
from dataclasses import fields, is_dataclass
from typing import Any, NamedTuple

import numpy as np

from eroc.arrays import Z95, Array

OPTIONAL = {"optional": True}  # the metadata of a field that is left out of JSON when it is None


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
    if is_dataclass(value):
        held = [(each, getattr(value, each.name)) for each in fields(value)]
        return {each.name: plain(item) for each, item in held if item is not None or not each.metadata.get("optional")}
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.12g}") if math.isfinite(value) else None
    return value
