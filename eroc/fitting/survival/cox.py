"""Cox regression with Efron's rule for ties, backward selection by AIC, and a test of proportional hazards.

The hazard is h0(t) exp(x b) (Cox 1972). With r = exp(x b), the log partial likelihood is the sum over events of
log(r / S0). For the k-th (from 0) of d events on one day, Efron (1977) takes

    S0 = sum of r over those at risk - k / d * sum of r over the d,

since on average that share of the tied patients has already left. S1 and S2 are the same sums of r x and r x x'.

statsmodels has the regression, but is too slow to repeat a selection inside every fold.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from eroc.arrays import Array
from eroc.fitting.sample import Sample
from eroc.results.curves import CoxSummary, CoxTerm
from eroc.results.estimate import Estimate

_RUNAWAY = 10.0  # a log hazard ratio, over a column's range, that means that the likelihood has no maximum
_RESCUE_RIDGE = 0.25
_MOST_STEPS = 40
_LONGEST_STEP = 2  # like _SETTLED, a change of log hazard ratio over a column's range
_SETTLED = 1e-8


class CoxFit(NamedTuple):
    coefficients: Array  # (columns)
    covariance: Array  # (columns, columns)
    log_likelihood: float


class Derivatives(NamedTuple):
    log_likelihood: float
    gradient: Array  # (columns)
    information: Array  # (columns, columns)


class RiskSets:
    """Who was at risk at each event. Patients are sorted by day, so every risk set is a tail of their list.

    A tie is all the events of one day, even if there is only one. `design` is always (patients, columns), unsorted.
    """

    def __init__(self, days: Array, happened: Array) -> None:
        self._order = np.argsort(days, kind="stable")
        days = days[self._order]
        self._events = happened[self._order].nonzero()[0]  # (events): places among the sorted patients
        event_days = days[self._events]
        tie_days, tie_starts, tie, tie_sizes = np.unique(
            event_days, return_index=True, return_inverse=True, return_counts=True
        )
        self._tie = tie  # (events): the tie of each
        self._tie_starts = tie_starts  # (ties): the first event of each
        self._first_at_risk = np.searchsorted(days, event_days)  # (events)
        self._already_left = (np.arange(len(event_days)) - tie_starts[tie]) / tie_sizes[tie]  # (events): Efron's k / d
        self._events_so_far = np.searchsorted(event_days, days, side="right")  # (patients)
        at_risk = len(days) - np.searchsorted(days, tie_days)
        kaplan_meier = (1 - tie_sizes / at_risk).cumprod()
        self._share_failed = 1 - np.r_[1, kaplan_meier[:-1]][tie]  # (events): just before each

    def derivatives(self, design: Array, coefficients: Array, event_weights: Array | float = 1.0) -> Derivatives:
        """The log partial likelihood, and its gradient and information with each event's term weighted by w.

        With m = S1 / S0, the gradient is the sum of w (x - m) and the information the sum of w (S2 / S0 - m m').
        S2 is never formed. Swapping the two sums turns its part into the sum over patients of r H x x', where H is
        the patient's cumulative baseline hazard: one matrix product.
        """
        centred = (design - design.mean(axis=0))[self._order]  # changes no result, and keeps exp in range
        risk = np.exp(centred @ coefficients)
        sums = self._efron_sums(risk[:, None] * np.column_stack([np.ones(len(centred)), centred]))
        totals = sums[:, 0]  # (events): S0
        means = sums[:, 1:] / sums[:, :1]  # (events, columns): m
        expected_events = risk * self._cumulative_hazard(totals, event_weights)
        return Derivatives(
            log_likelihood=float(np.log(risk[self._events] / totals).sum()),
            gradient=((centred[self._events] - means).T * event_weights).sum(axis=1),
            information=(centred.T * expected_events) @ centred - (means.T * event_weights) @ means,
        )

    def _efron_sums(self, terms: Array) -> Array:
        """From (sorted patients, n) to (events, n). One cumulative sum from the end gives every risk set's total."""
        at_risk = terms[::-1].cumsum(axis=0)[::-1][self._first_at_risk]
        tied = np.add.reduceat(terms[self._events], self._tie_starts)[self._tie]
        sums: Array = at_risk - self._already_left[:, None] * tied
        return sums

    def _cumulative_hazard(self, totals: Array, event_weights: Array | float) -> Array:
        """H (sorted patients): the sum of w / S0 over the events up to each one's last day.

        A patient who had an event counts for only 1 - k / d in each term of their own tie.
        """
        hazard: Array = np.r_[0, (event_weights / totals).cumsum()][self._events_so_far]
        hazard[self._events] -= np.bincount(self._tie, event_weights * self._already_left / totals)[self._tie]
        return hazard

    def fit(self, design: Array, ridge: float = 0.0) -> CoxFit:
        """Maximise log-likelihood - ridge / 2 * the sum of (b * the column's range)^2, by capped Newton steps.

        A level without events sends its coefficient to minus infinity; the fit then starts again with a small ridge.
        """
        coefficients = np.zeros(design.shape[1])
        ranges = np.ptp(design, axis=0)
        penalty = np.diag(ridge * ranges**2)
        for _ in range(_MOST_STEPS):
            log_likelihood, gradient, information = self.derivatives(design, coefficients)
            covariance = np.linalg.pinv(information + penalty, hermitian=True)  # columns may be collinear
            step = covariance @ (gradient - penalty @ coefficients)
            step_length = np.abs(step * ranges).max(initial=0)
            if step_length < _SETTLED:
                break
            coefficients = coefficients + step / max(1, step_length / _LONGEST_STEP)
            if not ridge and np.abs(coefficients * ranges).max() > _RUNAWAY:
                return self.fit(design, _RESCUE_RIDGE)
        return CoxFit(coefficients, covariance, log_likelihood)

    def proportionality(self, design: Array, coefficients: Array, terms: list[Array]) -> list[float]:
        """p values for each set of columns: the score test of survival::cox.zph (Grambsch and Therneau 1994).

        It tests c = 0 in b(t) = b + c g(t), where g is the centred Kaplan-Meier share failed. Weighting the events by
        1, g and g^2 gives the blocks I0, I1 and I2 of the information for (b, c). With U the gradient weighted by g
        and V = I2 - I1 inv(I0) I1, the statistic U' inv(V) U is chi-square, with a degree of freedom per column.
        """
        time = self._share_failed - self._share_failed.mean()
        constant, linear, squared = (self.derivatives(design, coefficients, time**power) for power in range(3))
        variance = squared.information - linear.information @ np.linalg.pinv(constant.information) @ linear.information
        p_values = []
        for term in terms:
            score = linear.gradient[term]
            statistic = score @ np.linalg.pinv(variance[np.ix_(term, term)]) @ score
            p_values.append(float(chdtrc(len(term), statistic)))
        return p_values


def _estimable_columns(sample: Sample) -> Array:
    """A mask (columns) of those that vary, less each category's first level, which is its reference."""
    owner = sample.encoding.owner
    estimable: Array = np.ptp(sample.design, axis=0) > 0
    for category in np.unique(owner[estimable & (sample.encoding.level >= 0)]):
        estimable[(estimable & (owner == category)).argmax()] = False
    return estimable


def _eliminate_backwards(sets: RiskSets, sample: Sample) -> tuple[Array, float]:
    """A mask (columns) of those kept, and their AIC = 2 * columns - 2 * log-likelihood."""
    owner = sample.encoding.owner

    def aic(columns: Array) -> float:
        return float(2 * columns.sum() - 2 * sets.fit(sample.design[:, columns]).log_likelihood)

    kept = _estimable_columns(sample)
    least = aic(kept)
    while kept.any():
        smaller = [kept & (owner != predictor) for predictor in np.unique(owner[kept])]
        scores = [aic(columns) for columns in smaller]
        if min(scores) >= least:
            break
        kept = smaller[int(np.argmin(scores))]
        least = min(scores)
    return kept, least


@dataclass(frozen=True, eq=False)
class Cox:
    coefficients: Array  # for every column of the encoding; 0 where dropped
    summary: CoxSummary


def select_cox(sample: Sample, days: Array, happened: Array) -> Cox:
    """Drop one predictor at a time for as long as that lowers the AIC."""
    sets = RiskSets(days, happened)
    design = sample.design
    owner = sample.encoding.owner
    kept, best = _eliminate_backwards(sets, sample)
    fitted = sets.fit(design[:, kept])
    coefficients = np.zeros(len(owner))
    coefficients[kept] = fitted.coefficients
    predictors = np.unique(owner[kept])
    terms = [(owner[kept] == predictor).nonzero()[0] for predictor in predictors] + [np.arange(kept.sum())]
    tests = sets.proportionality(design[:, kept], fitted.coefficients, terms) if kept.any() else [np.nan]
    by_predictor = dict(zip(predictors.tolist(), tests, strict=False))
    rows = [
        CoxTerm(
            predictor=int(owner[column]),
            level=int(sample.encoding.level[column]),
            log_hazard_ratio=Estimate.normal(coefficients[column], np.sqrt(variance)),
            proportional_p=by_predictor[owner[column]],
        )
        for column, variance in zip(kept.nonzero()[0], fitted.covariance.diagonal(), strict=True)
    ]
    return Cox(coefficients, CoxSummary(rows, tests[-1], best))
