"""Training patients in the forms that the learners take."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from eroc.arrays import Array
from eroc.risk.trees import Bins
from eroc.study.definition import Study
from eroc.study.encoding import Encoding

MOST_BINS = 64  # so that a set of bins is one machine word
INNER_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Sample:
    """Complete patients, one row each. Copies in a resample are weights, so no split can part a patient's copies."""

    encoding: Encoding
    bins: Bins
    values: Array  # (patients, predictors)
    outcome: Array  # (patients): 0 or 1
    weight: Array  # (patients)

    @classmethod
    def of(cls, study: Study, values: Array, outcome: Array, weight: Array) -> "Sample":
        cuts = np.full((len(study.names), MOST_BINS - 1), np.inf)
        for row, predictor, column in zip(cuts, study.predictors, values.T, strict=True):
            found = np.arange(len(predictor.levels) - 1) + 0.5 if predictor.levels else cut_points(column, MOST_BINS)
            row[: len(found)] = found
        return cls(Encoding.of(study), Bins(cuts), values, outcome.astype(float), weight.astype(float))

    @cached_property
    def design(self) -> Array:
        """(patients, columns of the encoding), for the regressions."""
        return self.encoding.design(self.values)

    @cached_property
    def binned(self) -> Array:
        """(patients, columns of the encoding). Trees learn on bin numbers, which single precision holds exactly."""
        return np.ascontiguousarray(self.encoding.spread(self.bins.codes(self.values)), dtype=np.float32)

    @property
    def rate(self) -> float:
        return float(np.average(self.outcome, weights=self.weight))

    def take(self, rows: Array) -> "Sample":
        return replace(self, values=self.values[rows], outcome=self.outcome[rows], weight=self.weight[rows])


def cut_points(column: Array, most_bins: int) -> Array:
    """Midpoints between neighbouring values; with too many of those, the ones after evenly spaced quantiles."""
    distinct = np.unique(column)
    midpoints: Array = (distinct[:-1] + distinct[1:]) / 2
    if len(distinct) > most_bins:
        quantiles = np.quantile(column, np.arange(1, most_bins) / most_bins, method="lower")
        midpoints = midpoints[np.unique(np.searchsorted(distinct, quantiles).clip(max=len(midpoints) - 1))]
    return midpoints
