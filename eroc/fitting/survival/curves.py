"""Fitting the three survival learners, their blend, and the competing event."""

from dataclasses import dataclass, replace

import numpy as np

from eroc.arrays import Array
from eroc.fitting.blend import blend_weights
from eroc.fitting.ensemble import draw_seed
from eroc.fitting.sample import INNER_FOLDS, Sample
from eroc.fitting.survival.cox import select_cox
from eroc.fitting.survival.failure_times import fit_failure_times
from eroc.fitting.survival.forest import fit_survival_forest, tune_survival_forest
from eroc.fitting.survival.intervals import Intervals
from eroc.metrics.folds import splits, stratified_folds
from eroc.reading.outcomes import COMPETING, EVENT, Outcomes
from eroc.results.curves import SurvivalLearners
from eroc.risk.curves import Curves

_FEWEST_COMPETING_FOR_COX = 30  # with fewer, every patient gets the same hazard of the competing event


@dataclass(frozen=True, eq=False)
class CurveFit:
    curves: Curves
    own_baselines: list[Array]  # what each learner would use by itself
    summary: SurvivalLearners

    def each_learner(self) -> list[Curves]:
        alone = zip(np.eye(len(self.own_baselines)), self.own_baselines, strict=True)
        return [replace(self.curves, blend=blend, log_baseline=baseline) for blend, baseline in alone]


def fit_curves(sample: Sample, outcomes: Outcomes, grid: Array, random: np.random.Generator) -> CurveFit:
    days = outcomes.timed_days
    happened = outcomes.status == EVENT
    design = sample.design
    times = Intervals(grid, days, happened)
    fold = stratified_folds(happened, INNER_FOLDS, random)
    unseen = np.empty((3, *times.exposure.shape))
    for seen, held in splits(fold):
        coefficients = select_cox(sample.take(seen), days[seen], happened[seen]).coefficients
        unseen[0, held] = ((design[held] - design.mean(axis=0)) @ coefficients)[:, None]
    cox = select_cox(sample, days, happened)
    settings = tune_survival_forest(sample, times, draw_seed(random))
    forest, unseen[1] = fit_survival_forest(sample, times, settings, draw_seed(random))
    failure_times, unseen[2], failure_settings = fit_failure_times(sample, times, fold, draw_seed(random))
    blend = _fit_blend(unseen, times)
    # The baseline is fitted to predictions for unseen patients, as future patients will be.
    baseline = times.log_baseline(np.tensordot(blend, unseen, 1)) - blend[0] * design.mean(axis=0) @ cox.coefficients
    competing = Intervals(grid, days, outcomes.status == COMPETING)
    rival = np.zeros(design.shape[1])
    if competing.happened.sum() >= _FEWEST_COMPETING_FOR_COX:
        rival = select_cox(sample, days, competing.happened).coefficients
    rival_baseline = competing.log_baseline((design @ rival)[:, None]) - (0 if competing.happened.any() else 100)
    summary = SurvivalLearners(cox.summary, settings, failure_settings, int(competing.happened.sum()))
    return CurveFit(
        Curves(grid, cox.coefficients, forest, failure_times, blend, baseline, rival, rival_baseline),
        [times.log_baseline((design @ cox.coefficients)[:, None]), times.log_baseline(), np.zeros(len(grid) - 1)],
        summary,
    )


def _fit_blend(unseen: Array, times: Intervals) -> Array:
    def likelihood(weights: Array) -> tuple[float, Array]:
        log_hazards = np.tensordot(weights, unseen, 1)
        expected = times.exposure * np.exp(log_hazards + times.log_baseline(log_hazards))
        return times.loss(log_hazards), np.tensordot(unseen, expected - times.events, 2)

    return blend_weights(likelihood, len(unseen))
