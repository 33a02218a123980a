"""Testing the whole recipe on patients it did not see: by fold, by centre and by bootstrap."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from eroc.arrays import Array, logit
from eroc.fitting.comparators import comparator_scores
from eroc.fitting.comparison import fit_rivals
from eroc.fitting.ensemble import Settings
from eroc.fitting.forest import TREES
from eroc.fitting.workers import Workers, stream
from eroc.metrics.censoring import censoring_weights
from eroc.metrics.discrimination import auc
from eroc.metrics.scores import brier, log_loss
from eroc.reading.cohort import Cohort

MEASURES = ("auc", "brier", "log_loss")
FEW_TREES, TREE_TOLERANCE, TREE_CHECKS = 200, 0.005, 20
_FEWEST_TO_FIT = 10


def _held_out(
    cohort: Cohort, held: Array, random: np.random.Generator, comparators: bool, options: dict[str, Any]
) -> dict[str, Array]:
    rivals, values = fit_rivals(cohort, ~held, random, **options), cohort.values[held]
    predictions = {"risks": rivals.risks(values)}
    if rivals.curves:
        predictions["courses"] = rivals.courses(values)
    if comparators:
        predictions["comparators"] = comparator_scores(rivals.fit, cohort.outcomes.take(~held), values)
    return predictions


def held_out(
    cohort: Cohort, group: Array, seed: int, workers: Workers, stage: str, comparators: bool = False, **options: Any
) -> dict[str, Array]:
    """Each group's predictions from models tuned and fitted without it, by model and patient. Group -1 gets NaN."""
    groups = [group == number for number in np.unique(group[group >= 0])]
    tasks = [
        partial(_held_out, cohort, held, stream(seed, stage, i), comparators, options) for i, held in enumerate(groups)
    ]
    predictions: dict[str, Array] = {}
    for found, held in zip(workers.each(stage, tasks), groups, strict=True):
        for kind, part in found.items():
            predictions.setdefault(kind, np.full((len(part), len(cohort), *part.shape[2:]), np.nan))[:, held] = part
    return predictions


def centres_to_leave_out(cohort: Cohort) -> tuple[list[str], Array]:
    """Their names and each patient's number among them. A centre stays in if the rest are too few to fit to."""
    centres = cohort.pooled_centres()
    rests = {name: cohort.take(centres != name) for name in sorted(set(centres.tolist()))}
    names = [name for name, rest in rests.items() if min(rest.events, rest.non_events) >= _FEWEST_TO_FIT]
    return names, np.array([names.index(name) if name in names else -1 for name in centres.tolist()])


def measure(event: Array, risks: Array, weight: Array) -> Array:
    """A row per row of `risks`, a column for each of MEASURES."""
    return np.array(
        [[auc(event, r, weight), brier(event, r, weight), log_loss(event, logit(r), weight)] for r in risks]
    )


class Resample(NamedTuple):
    out_of_bag: Array  # as `measure`
    log_odds: Array  # the ensemble's, for the reference patients


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """Each resample refits imputation, learners, blend and calibration, at the settings tuned on the whole cohort."""

    cohort: Cohort
    settings: Settings
    reference: Array
    seed: int
    isotonic: bool = False

    def resample(self, number: int, trees: int) -> Resample:
        cohort, random = self.cohort, stream(self.seed, "bootstrap", number)
        copies = np.bincount(random.integers(len(cohort), size=len(cohort)), minlength=len(cohort))
        rivals = fit_rivals(cohort, copies, random, settings=self.settings, trees=trees, isotonic=self.isotonic)
        left_out, weight = copies == 0, censoring_weights(cohort.outcomes)
        scores = measure(cohort.outcomes.event[left_out], rivals.risks(cohort.values[left_out]), weight[left_out])
        return Resample(scores, rivals.fit.ensemble.log_odds(self.reference))

    def run(self, resamples: int, workers: Workers) -> tuple[list[Resample], int, float]:
        """The resamples; the trees that their forests had; and how far few trees moved any model's AUC."""
        checked = range(min(TREE_CHECKS, resamples))
        tasks = [partial(self.resample, number, trees) for number in checked for trees in (FEW_TREES, TREES)]
        pairs = workers.run("Checking the number of trees", tasks)
        areas = np.array([each.out_of_bag[:, 0] for each in pairs])
        shift = float(np.abs(np.nanmean(areas[::2] - areas[1::2], axis=0)).max())
        trees, done = (FEW_TREES, pairs[::2]) if shift < TREE_TOLERANCE else (TREES, pairs[1::2])
        tasks = [partial(self.resample, number, trees) for number in range(len(checked), resamples)]
        return done + (workers.run("Bootstrap", tasks) if tasks else []), trees, shift
