"""Tuning and fitting the three learners and their blend."""

from dataclasses import dataclass

import numpy as np

from eroc.fitting.blend import fit_blend
from eroc.fitting.booster import BoosterSettings, fit_booster, matrix_of, start_boosting, tune_booster
from eroc.fitting.forest import TREES, ForestSettings, fit_forest, tune_forest
from eroc.fitting.net import NetSettings, fit_net, linear_predictor, tune_net
from eroc.fitting.sample import INNER_FOLDS, Sample
from eroc.metrics.folds import stratified_folds
from eroc.risk.ensemble import Ensemble, Learners


@dataclass(frozen=True)
class Settings:
    net: NetSettings
    forest: ForestSettings
    booster: BoosterSettings


def draw_seed(random: np.random.Generator) -> int:
    return int(random.integers(2**31))


def tune(sample: Sample, random: np.random.Generator) -> Settings:
    """Each learner by its own held-out log-loss."""
    fold = stratified_folds(sample.outcome, INNER_FOLDS, random)
    return Settings(
        tune_net(sample, fold),
        tune_forest(sample, draw_seed(random)),
        tune_booster(sample, fold, draw_seed(random)),
    )


def fit_ensemble(
    sample: Sample, settings: Settings, random: np.random.Generator, trees: int = TREES, isotonic: bool = False
) -> Ensemble:
    fold, seed = stratified_folds(sample.outcome, INNER_FOLDS, random), draw_seed(random)
    unseen = np.empty((3, len(fold)))
    for rows in (fold == number for number in np.unique(fold)):
        seen, held = sample.take(~rows), sample.take(rows)
        unseen[0, rows] = linear_predictor(fit_net(seen, settings.net), held.design)
        boosting = start_boosting(seen, settings.booster, seed).grow(settings.booster.rounds)
        unseen[2, rows] = boosting.margin(matrix_of(held))
    forest, unseen[1] = fit_forest(sample, settings.forest, trees, draw_seed(random))
    net, booster = fit_net(sample, settings.net), fit_booster(sample, settings.booster, seed)
    blend, calibration = fit_blend(unseen, sample.outcome, sample.weight, isotonic)
    return Ensemble(Learners(sample.encoding, sample.bins, net, forest, booster), blend, [calibration])
