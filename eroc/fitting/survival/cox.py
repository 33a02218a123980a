"""Cox regression with Efron's rule for ties, backward selection by AIC, and a test of proportional hazards.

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


class CoxFit(NamedTuple):
    coefficients: Array
    covariance: Array
    log_likelihood: float


class RiskSets:
    """Who was at risk at each event."""

    def __init__(self, days: Array, happened: Array) -> None:
        self._order = np.argsort(days, kind="stable")
        days, self._events = days[self._order], happened[self._order].nonzero()[0]
        times, starts, self._tie, ties = np.unique(days[self._events], True, True, True)
        self._tie_starts, self._first_at_risk = starts, np.searchsorted(days, days[self._events])
        self._used_up = (np.arange(len(self._events)) - starts[self._tie]) / ties[self._tie]
        self._events_so_far = np.searchsorted(days[self._events], days, side="right")
        surviving = (1 - ties / (len(days) - np.searchsorted(days, times))).cumprod()
        self._share_failed = 1 - np.r_[1, surviving[:-1]][self._tie]

    def derivatives(
        self, design: Array, coefficients: Array, by_event: Array | float = 1.0
    ) -> tuple[float, Array, Array]:
        """The log partial likelihood, and its gradient and information with each event's term weighted."""
        x = (design - design.mean(axis=0))[self._order]
        risk = np.exp(x @ coefficients)
        moments = risk[:, None] * np.column_stack([np.ones(len(x)), x])
        tied = np.add.reduceat(moments[self._events], self._tie_starts)[self._tie]
        sums = moments[::-1].cumsum(axis=0)[::-1][self._first_at_risk] - self._used_up[:, None] * tied
        totals, means = sums[:, 0], sums[:, 1:] / sums[:, :1]
        hazard = np.r_[0, (by_event / totals).cumsum()][self._events_so_far]
        hazard[self._events] -= np.bincount(self._tie, by_event * self._used_up / totals)[self._tie]
        gradient = ((x[self._events] - means).T * by_event).sum(axis=1)
        information = (x.T * (risk * hazard)) @ x - (means.T * by_event) @ means
        return float(np.log(risk[self._events] / totals).sum()), gradient, information

    def fit(self, design: Array, ridge: float = 0.0) -> CoxFit:
        coefficients, span = np.zeros(design.shape[1]), np.ptp(design, axis=0)
        penalty = np.diag(ridge * span**2)
        for _ in range(40):
            likelihood, gradient, information = self.derivatives(design, coefficients)
            covariance = np.linalg.pinv(information + penalty, hermitian=True)
            step = covariance @ (gradient - penalty @ coefficients)
            reach = np.abs(step * span).max(initial=0)
            if reach < 1e-8:
                break
            coefficients = coefficients + step / max(1, reach / 2)
            if not ridge and np.abs(coefficients * span).max() > _RUNAWAY:
                return self.fit(design, _RESCUE_RIDGE)
        return CoxFit(coefficients, covariance, likelihood)

    def proportionality(self, design: Array, coefficients: Array, terms: list[Array]) -> list[float]:
        """p values for each set of columns: the score test of survival::cox.zph (Grambsch and Therneau 1994)."""
        time = self._share_failed - self._share_failed.mean()
        (_, _, plain), (_, score, mixed), (_, _, timed) = (
            self.derivatives(design, coefficients, time**power) for power in range(3)
        )
        variance = timed - mixed @ np.linalg.pinv(plain) @ mixed
        statistics = [score[term] @ np.linalg.pinv(variance[np.ix_(term, term)]) @ score[term] for term in terms]
        return [float(chdtrc(len(term), statistic)) for term, statistic in zip(terms, statistics, strict=True)]


@dataclass(frozen=True, eq=False)
class Cox:
    coefficients: Array  # for every column of the encoding; 0 where dropped
    summary: CoxSummary


def select_cox(sample: Sample, days: Array, happened: Array) -> Cox:
    """Drop one predictor at a time for as long as that lowers the AIC."""
    sets, design, owner = RiskSets(days, happened), sample.design, sample.encoding.owner
    usable = np.ptp(design, axis=0) > 0
    for predictor in np.unique(owner[usable & (sample.encoding.level >= 0)]):
        usable[(usable & (owner == predictor)).argmax()] = False  # a category's first level is its reference

    def aic(columns: Array) -> float:
        return float(2 * columns.sum() - 2 * sets.fit(design[:, columns]).log_likelihood)

    kept, best = usable, aic(usable)
    while kept.any():
        smaller = [kept & (owner != predictor) for predictor in np.unique(owner[kept])]
        scores = [aic(columns) for columns in smaller]
        if min(scores) >= best:
            break
        kept, best = smaller[int(np.argmin(scores))], min(scores)
    fitted, coefficients = sets.fit(design[:, kept]), np.zeros(len(owner))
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
