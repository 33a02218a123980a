"""The population model: what an Unknown field is likely to be, given the rest of the report.

It is a latent class model (Lazarsfeld and Henry 1968): P(x) = the sum over classes k of share[k] * the product over
fields j of chance[j, x_j, k]. Within a class the fields are independent, each on a short list of values.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eroc.arrays import Array, kernel
from eroc.study.definition import Study

COMPLETIONS = 100
_SLOTS = 512  # a power of two, well above the number of completions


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

    @cached_property
    def _below(self) -> Array:
        """(predictors, values + 1, classes): the chance of any earlier value."""
        return np.pad(self.chances.cumsum(axis=1), [(0, 0), (1, 0), (0, 0)])

    def draw(self, values: Array, quantiles: Array) -> Array:
        """Fill each patient's unknowns once per row of their `quantiles` (by patient, draw and predictor)."""
        model = self.class_shares, self.support, self._sizes, self.chances, self._below, self.at_most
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
    class_shares: Array,
    support: Array,
    sizes: Array,
    chances: Array,
    below: Array,
    at_most: Array,
    values: Array,
    quantiles: Array,
) -> Array:
    """(patients, draws, predictors). Each unknown field is drawn given the fields before it.

    By Bayes, each field that is known or drawn multiplies a class's weight by its chance in that class. The field's
    distribution is the weighted mix of the classes', and is inverted at the draw's quantile.
    """
    draws = quantiles.shape[1]
    drawn = np.empty((len(values), draws, values.shape[1]))
    weights = np.empty((draws, len(class_shares)))
    for patient in range(len(values)):
        rows = drawn[patient]
        given_known = _class_weights(class_shares, support, sizes, chances, values[patient])
        for draw in range(draws):
            for predictor in range(values.shape[1]):
                rows[draw, predictor] = values[patient, predictor]
            for member in range(len(class_shares)):
                weights[draw, member] = given_known[member]
        for unknown in np.flatnonzero(np.isnan(values[patient])):
            own = support[unknown, : sizes[unknown]], chances[unknown], below[unknown]
            _draw_field(rows, weights, int(unknown), *own, at_most, quantiles[patient % len(quantiles), :, unknown])
    return drawn


@kernel
def _class_weights(class_shares: Array, support: Array, sizes: Array, chances: Array, patient: Array) -> Array:
    """(classes): given the known fields, each at the nearest value on its list."""
    weights = class_shares.copy()
    for predictor in range(len(patient)):
        if not np.isnan(patient[predictor]):
            place = 0
            while place + 1 < sizes[predictor] and (
                support[predictor, place] + support[predictor, place + 1] < 2 * patient[predictor]
            ):
                place += 1
            weights *= chances[predictor, place]
            weights /= weights.sum()
    return weights


@kernel
def _draw_field(
    rows: Array,
    weights: Array,
    predictor: int,
    support: Array,
    chances: Array,
    below: Array,
    at_most: Array,
    quantiles: Array,
) -> None:
    """Fill one column of `rows` (draws, predictors), and update `weights` (draws, classes) for the values drawn."""
    classes = weights.shape[1]
    bounded_by_it = np.flatnonzero(at_most == predictor)

    def mass_below(draw: int, place: int) -> float:
        total = 0.0
        for member in range(classes):
            total += weights[draw, member] * below[place, member]
        return total

    for draw in range(len(rows)):
        # Stay within what the other fields allow, as nodes examined must not be under the positive nodes.
        lowest = -np.inf
        for other in bounded_by_it:
            lowest = rows[draw, other] if rows[draw, other] > lowest else lowest
        highest = np.inf
        if at_most[predictor] >= 0 and not np.isnan(rows[draw, at_most[predictor]]):
            highest = rows[draw, at_most[predictor]]
        first = 0
        last = len(support) - 1
        while first < last and support[first] < lowest:
            first += 1
        while first < last and support[last] > highest:
            last -= 1
        floor = mass_below(draw, first)
        target = floor + quantiles[draw] * (mass_below(draw, last + 1) - floor)
        while first < last:  # bisection
            middle = (first + last) // 2
            is_later = mass_below(draw, middle + 1) < target
            first = middle + 1 if is_later else first
            last = last if is_later else middle
        rows[draw, predictor] = min(max(support[first], lowest), highest)
        total = 0.0
        for member in range(classes):
            weights[draw, member] *= chances[first, member]
            total += weights[draw, member]
        scale = 1 / total
        for member in range(classes):
            weights[draw, member] *= scale


@kernel
def _distinct(values: Array, incomplete: Array, drawn: Array) -> tuple[Array, Array, Array]:
    """The parts of `Completions`. `drawn` (incomplete patients, draws, predictors) has repeats, which are merged."""
    kept = np.empty((len(values) + len(drawn) * (drawn.shape[1] - 1), values.shape[1]))
    shares = np.zeros(len(kept))
    starts = np.zeros(len(values) + 1, np.int64)
    kept_at = np.empty(drawn.shape[1], np.int64)
    taken = 0
    for patient in range(len(values)):
        rows = drawn[taken] if incomplete[patient] else values[patient : patient + 1]
        taken += incomplete[patient]
        first = first_equal_rows(rows, np.flatnonzero(np.isnan(values[patient])))
        end = starts[patient]
        for draw in range(len(rows)):
            if first[draw] == draw:
                for predictor in range(values.shape[1]):
                    kept[end, predictor] = rows[draw, predictor]
                kept_at[draw] = end
                end += 1
            shares[kept_at[first[draw]]] += 1
        shares[starts[patient] : end] /= len(rows)
        starts[patient + 1] = end
    return kept[: starts[-1]], starts, shares[: starts[-1]]


@kernel
def first_equal_rows(rows: Array, columns: Array) -> Array:
    """For each row, the first that equals it in these columns. It uses a hash table with linear probing."""
    first = np.empty(len(rows), np.int64)
    slots = np.full(_SLOTS, -1, np.int16)
    for row in range(len(rows)):
        slot = 0
        for column in columns:
            slot = (slot * 31 + int(rows[row, column] * 101)) & (_SLOTS - 1)
        while slots[slot] >= 0:
            same = True
            for column in columns:
                same &= rows[row, column] == rows[slots[slot], column]
            if same:
                break
            slot = (slot + 1) & (_SLOTS - 1)
        if slots[slot] < 0:
            slots[slot] = row
        first[row] = slots[slot]
    return first
