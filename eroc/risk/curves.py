"""Risk over time: three survival learners, blended as hazards on a fixed grid of days, with a competing event.

Below, `design` is (patients, columns of the encoding) and `rows` is (patients, predictors), from `Bins.rows`.
"""

import math
from dataclasses import dataclass

import numpy as np

from eroc.arrays import Array, kernel
from eroc.errors import ErocError
from eroc.risk.trees import Trees

AFT_DISTRIBUTIONS = ("normal", "logistic", "extreme")
_NORMAL = AFT_DISTRIBUTIONS.index("normal")
_LOGISTIC = AFT_DISTRIBUTIONS.index("logistic")
YEAR = 365.25
_LEAST_HAZARD = 1e-12
_GREATEST_HAZARD = 30.0


@dataclass(frozen=True, eq=False)
class FailureTimes:
    """An accelerated failure time model: log days are the trees' output plus noise of this distribution and scale."""

    trees: Trees
    distribution: str
    scale: float

    def log_hazards(self, log_days: Array, days: Array) -> Array:
        """(patients, intervals), from predicted `log_days` (patients) and the grid's `days`.

        An interval's hazard is the rise over it of the cumulative hazard at z = (log day - predicted) / scale.
        """
        z = (np.log(days[1:]) - log_days[:, None]) / self.scale
        cumulative = _cumulative_hazard(z.clip(-30, 30), AFT_DISTRIBUTIONS.index(self.distribution))
        hazards: Array = np.log(np.diff(cumulative, axis=1, prepend=0).clip(_LEAST_HAZARD, _GREATEST_HAZARD))
        return hazards


@dataclass(frozen=True, eq=False)
class Curves:
    days: Array  # from 0, and including the study's horizon; a hazard is the total over one interval of these
    cox: Array  # a coefficient per column of the encoding
    forest: Trees  # each leaf holds a relative hazard per interval
    failure_times: FailureTimes
    blend: Array  # each learner's weight on the log hazard
    log_baseline: Array
    competing_cox: Array
    competing_log_baseline: Array

    def hazards(self, design: Array, rows: Array) -> tuple[Array, Array]:
        """Of the event and of the competing event, each (patients, intervals).

        The event's log hazard is the baseline plus the weighted sum of the three learners' log hazards.
        """
        aft = self.failure_times.log_hazards(self.failure_times.trees.output(rows), self.days)
        cox = (design @ self.cox)[:, None]
        forest = np.log(self.forest.vectors(rows))
        own = self.log_baseline + self.blend[0] * cox + self.blend[1] * forest + self.blend[2] * aft
        competing = self.competing_log_baseline + (design @ self.competing_cox)[:, None]
        limits = np.log([_LEAST_HAZARD, _GREATEST_HAZARD])
        return np.exp(own.clip(*limits)), np.exp(competing.clip(*limits))

    def incidences(self, design: Array, rows: Array, risk: Array | None = None, horizon: float = 0) -> Array:
        """Cumulative incidence of the event and of the competing event: (2, days of the grid, patients).

        Given `risk`, each patient's hazard before the horizon is scaled so that the curve meets it there.
        """
        own, competing = self.hazards(design, rows)
        if risk is not None:
            _scale_to_risk(own, competing, risk, int(np.searchsorted(self.days, horizon)))
        return _incidences(own, competing).transpose(0, 2, 1)


@dataclass(frozen=True, eq=False)
class Course:
    """Patients' cumulative incidences, a row each, on the days of a grid."""

    days: Array
    event: Array
    competing: Array

    def risk_by(self, days: Array, clear_days: float = 0) -> Array:
        """(patients, days): the risk before each day t, given neither event by day s = `clear_days`.

        That is (F(t) - F(s)) / (1 - F(s) - G(s)), for incidences F of the event and G of the competing event.
        It is NaN past the grid, where data run out.
        """
        if not (np.all(days >= 0) and clear_days >= 0):
            raise ErocError("Days must be numbers, and cannot be negative.")
        wanted = np.r_[clear_days, np.maximum(days, clear_days)]
        event, competing = (self._between_days(curve, wanted) for curve in (self.event, self.competing))
        risks: Array = (event[:, 1:] - event[:, :1]) / np.maximum(1 - event[:, :1] - competing[:, :1], 1e-12)
        return risks.clip(0, 1)

    def _between_days(self, curves: Array, days: Array) -> Array:
        """Linear interpolation, from (patients, days of the grid) to (patients, days)."""
        after = np.searchsorted(self.days, days).clip(1, len(self.days) - 1)
        part = (np.minimum(days, self.days[-1]) - self.days[after - 1]) / (self.days[after] - self.days[after - 1])
        return np.where(days > self.days[-1], np.nan, (1 - part) * curves[:, after - 1] + part * curves[:, after])


def landmarks(last_day: float, horizon: float) -> Array:
    """A few round times to quote: the horizon, half of it, and whole years."""
    years = [round(YEAR * count) for count in (1, 2, 3, 5, 10)]
    days = [horizon, *(day for day in years if abs(day - horizon) > 2)]
    if horizon < 400:
        days.append(horizon // 2)
    return np.array(sorted(day for day in days if 0 < day <= last_day), float)


@kernel
def _cumulative_hazard(z: Array, distribution: int) -> Array:
    """-log(survival(z)) of the standard distribution, for `z` (patients, days)."""
    hazards = np.empty(z.shape)
    for patient in range(z.shape[0]):
        for day in range(z.shape[1]):
            at = z[patient, day]
            if distribution == _NORMAL:
                # Working from the smaller tail keeps the precision at both ends.
                tail = math.erfc(abs(at) / math.sqrt(2)) / 2
                hazards[patient, day] = -math.log(tail) if at > 0 else -math.log1p(-tail)
            elif distribution == _LOGISTIC:
                hazards[patient, day] = math.log1p(math.exp(at))
            else:
                hazards[patient, day] = math.exp(at)
    return hazards


@kernel
def _follow(own: Array, competing: Array, factor: float, event: Array, other: Array) -> float:
    """Fill one patient's incidences `event` and `other` (intervals + 1). Returns the event's last.

    Both hazards are constant within an interval: h = factor * own, and c. Of those still clear, 1 - exp(-h - c) leave
    in it, and they divide between the two events as h to c.
    """
    for interval in range(len(own)):
        total = factor * own[interval] + competing[interval]
        leaving = (1 - event[interval] - other[interval]) * -math.expm1(-total)
        event[interval + 1] = event[interval] + max(leaving, 0.0) * factor * own[interval] / total
        other[interval + 1] = other[interval] + max(leaving, 0.0) * competing[interval] / total
    return float(event[len(own)])


@kernel
def _incidences(own: Array, competing: Array) -> Array:
    curves = np.zeros((2, len(own), own.shape[1] + 1))
    for patient in range(len(own)):
        _follow(own[patient], competing[patient], 1.0, curves[0, patient], curves[1, patient])
    return curves


@kernel
def _scale_to_risk(own: Array, competing: Array, risk: Array, intervals: int) -> None:
    """Multiply each patient's first `intervals` of `own`, in place, by the factor at which the incidence is `risk`.

    A fixed-point iteration: factor *= log(1 - risk) / log(1 - incidence at this factor).
    """
    event = np.zeros(intervals + 1)
    other = np.zeros(intervals + 1)
    for patient in range(len(own)):
        early = own[patient, :intervals]
        rival = competing[patient, :intervals]
        target = math.log1p(-risk[patient])
        factor = 1.0
        # On the scale of cumulative hazard the risk is nearly proportional to the factor, so this soon settles.
        for _ in range(500):
            ratio = target / math.log1p(-min(_follow(early, rival, factor, event, other), 1 - 1e-15))
            factor *= ratio
            if abs(ratio - 1) < 1e-13:
                break
        for interval in range(intervals):
            early[interval] *= factor
