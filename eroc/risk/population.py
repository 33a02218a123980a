"""The population model: what an Unknown field is likely to be, given the rest of the report.

It is a mixture of classes. Within a class the fields are independent, each on a short list of values.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eroc.arrays import Array, kernel
from eroc.study.definition import Study

COMPLETIONS = 100


@dataclass(frozen=True, eq=False)
class Completions:
    """Each patient's distinct completions, one patient after another. A complete patient has one: themself."""

    values: Array
    starts: Array
    shares: Array  # the part of the patient's draws that gave each completion

    def mean(self, per_completion: Array) -> Array:
        """Average along the last axis, within each patient."""
        if len(self.values) == len(self.starts) - 1:
            return per_completion
        means: Array = np.add.reduceat(per_completion * self.shares, self.starts[:-1], axis=-1)
        return means


@dataclass(frozen=True, eq=False)
class Population:
    class_shares: Array
    support: Array  # a row per predictor: its values in order, padded with infinity
    chances: Array  # by predictor, value and class
    quantiles: Array  # a row per completion: where it falls in each predictor's conditional distribution
    at_most: Array  # the predictor that bounds each one from above, or -1

    @cached_property
    def _sizes(self) -> Array:
        sizes: Array = np.isfinite(self.support).sum(axis=1)
        return sizes

    def draw(self, values: Array, quantiles: Array) -> Array:
        """Fill each patient's unknowns once per row of their `quantiles` (by patient, draw and predictor)."""
        model = self.class_shares, self.support, self._sizes, self.chances, self.at_most
        return _draw(*model, np.ascontiguousarray(values), np.ascontiguousarray(quantiles))

    def impute(self, values: Array, random: np.random.Generator) -> Array:
        """One random completion of each patient."""
        return self.draw(values, random.random((len(values), 1, values.shape[1])))[:, 0]

    def all_completions(self, patient: Array) -> Array:
        return self.draw(patient[None], self.quantiles[None]).reshape(self.quantiles.shape)

    def complete(self, values: Array) -> Completions:
        incomplete = np.isnan(values.sum(axis=1))
        if not incomplete.any():
            return Completions(values, np.arange(len(values) + 1), np.ones(len(values)))
        drawn = self.draw(values[incomplete], self.quantiles[None])
        return Completions(*_distinct(np.ascontiguousarray(values), incomplete, drawn))


def upper_bounds(study: Study) -> Array:
    return np.array([study.names.index(p.at_most) if p.at_most else -1 for p in study.predictors])


@kernel
def _draw(
    class_shares: Array, support: Array, sizes: Array, chances: Array, at_most: Array, values: Array, quantiles: Array
) -> Array:
    """Draw one field after another, each given those before it, by inverting its conditional distribution."""
    draws, predictors = quantiles.shape[1], values.shape[1]
    classes = len(class_shares)
    drawn = np.empty((len(values), draws, predictors))
    given_known, posterior = np.empty(classes), np.empty(classes)
    below = np.zeros((predictors, support.shape[1] + 1, classes))
    for predictor in range(predictors):
        for place in range(sizes[predictor]):
            for member in range(classes):
                below[predictor, place + 1, member] = (
                    below[predictor, place, member] + chances[predictor, place, member]
                )
    for patient in range(len(values)):
        known = values[patient]
        for member in range(classes):
            given_known[member] = class_shares[member]
        for predictor in range(predictors):
            if not np.isnan(known[predictor]):
                place = 0
                while place + 1 < sizes[predictor] and (
                    support[predictor, place] + support[predictor, place + 1] < 2 * known[predictor]
                ):
                    place += 1
                _update(given_known, chances[predictor, place])
        for draw in range(draws):
            row = drawn[patient, draw]
            for predictor in range(predictors):
                row[predictor] = known[predictor]
            for member in range(classes):
                posterior[member] = given_known[member]
            for predictor in range(predictors):
                if np.isnan(known[predictor]):
                    quantile = quantiles[patient % len(quantiles), draw, predictor]
                    place = _draw_field(row, predictor, support, sizes, below, at_most, posterior, quantile)
                    _update(posterior, chances[predictor, place])
    return drawn


@kernel
def _update(posterior: Array, likelihood: Array) -> None:
    scale = 1.0 / _dot(posterior, likelihood)
    for member in range(len(posterior)):
        posterior[member] *= likelihood[member] * scale


@kernel
def _dot(first: Array, second: Array) -> float:
    total = 0.0
    for index in range(len(first)):
        total += first[index] * second[index]
    return total


@kernel
def _draw_field(
    row: Array,
    predictor: int,
    support: Array,
    sizes: Array,
    below: Array,
    at_most: Array,
    posterior: Array,
    quantile: float,
) -> int:
    """Set one field of `row`, within the bounds that its other fields impose; return its place in the support."""
    lowest, highest = -np.inf, np.inf
    if at_most[predictor] >= 0 and not np.isnan(row[at_most[predictor]]):
        highest = row[at_most[predictor]]
    for other in range(len(row)):
        if at_most[other] == predictor and row[other] > lowest:
            lowest = row[other]
    first, last = 0, sizes[predictor] - 1
    while first < last and support[predictor, first] < lowest:
        first += 1
    while first < last and support[predictor, last] > highest:
        last -= 1
    floor = _dot(posterior, below[predictor, first])
    target = floor + quantile * (_dot(posterior, below[predictor, last + 1]) - floor)
    while first < last:
        middle = (first + last) // 2
        if _dot(posterior, below[predictor, middle + 1]) < target:
            first = middle + 1
        else:
            last = middle
    row[predictor] = min(max(support[predictor, first], lowest), highest)
    return first


@kernel
def _distinct(values: Array, incomplete: Array, drawn: Array) -> tuple[Array, Array, Array]:
    draws, predictors = drawn.shape[1], values.shape[1]
    kept = np.empty((len(values) + len(drawn) * (draws - 1), predictors))
    counts = np.zeros(len(kept))
    starts = np.zeros(len(values) + 1, np.int64)
    used = taken = 0
    for patient in range(len(values)):
        rows = drawn[taken] if incomplete[patient] else values[patient : patient + 1]
        taken += incomplete[patient]
        unknown = np.flatnonzero(np.isnan(values[patient]))
        for draw in range(len(rows)):
            match = starts[patient]
            while match < used:
                same = 0
                while same < len(unknown) and kept[match, unknown[same]] == rows[draw, unknown[same]]:
                    same += 1
                if same == len(unknown):
                    break
                match += 1
            if match == used:
                for predictor in range(predictors):
                    kept[used, predictor] = rows[draw, predictor]
                used += 1
            counts[match] += 1
        starts[patient + 1] = used
        for match in range(starts[patient], used):
            counts[match] /= len(rows)
    return kept[:used], starts, counts[:used]
