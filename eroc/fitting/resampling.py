"""Testing the whole recipe on patients it did not see: by fold, by centre and by bootstrap."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from eroc.arrays import Array, logit
from eroc.fitting.comparators import comparator_scores
from eroc.fitting.comparison import fit_rivals
from eroc.fitting.forest import TREES
from eroc.fitting.workers import Workers, stream
from eroc.metrics.censoring import censoring_weights
from eroc.metrics.discrimination import auc
from eroc.metrics.folds import Split, splits
from eroc.metrics.scores import brier, log_loss
from eroc.reading.cohort import Cohort
from eroc.results.settings import Settings

FEW_TREES = 200
TREE_TOLERANCE = 0.005  # of AUC
TREE_CHECKS = 20
_FEWEST_TO_FIT = 10


@dataclass(frozen=True, eq=False)
class Predictions:
    """Each is by model, then patient. Courses have a third axis, the day."""

    risks: Array
    courses: Array | None
    comparators: Array | None


@dataclass(frozen=True, eq=False)
class HoldOut:
    """Predictions for each patient from models that were tuned and fitted without the patient's group."""

    cohort: Cohort
    seed: int
    isotonic: bool = False
    comparators: bool = False
    grid: Array | None = None  # the days of a curve, if one is wanted
    settings: Settings | None = None  # None tunes them for each group
    trees: int = TREES

    def predict(self, split: Split, random: np.random.Generator) -> Predictions:
        rivals = fit_rivals(
            self.cohort, split.seen, random, self.grid, settings=self.settings, trees=self.trees, isotonic=self.isotonic
        )
        values = self.cohort.values[split.held]
        seen = self.cohort.outcomes.take(split.seen)
        return Predictions(
            risks=rivals.risks(values),
            courses=rivals.courses(values) if rivals.curves else None,
            comparators=comparator_scores(rivals.fit, seen, values) if self.comparators else None,
        )

    def run(self, group: Array, workers: Workers, stage: str) -> Predictions:
        """Group -1 gets NaN."""
        groups = splits(group)
        tasks = [partial(self.predict, split, stream(self.seed, stage, i)) for i, split in enumerate(groups)]
        joined: dict[str, Array] = {}
        for found, split in zip(workers.each(stage, tasks), groups, strict=True):
            for kind, part in vars(found).items():
                if part is None:
                    continue
                if kind not in joined:
                    joined[kind] = np.full((len(part), len(group), *part.shape[2:]), np.nan)
                joined[kind][:, split.held] = part
        return Predictions(joined["risks"], joined.get("courses"), joined.get("comparators"))


def centres_to_leave_out(cohort: Cohort) -> tuple[list[str], Array]:
    """Their names and each patient's number among them. A centre stays in if the rest are too few to fit to."""
    centres = cohort.pooled_centres()
    rests = {name: cohort.take(centres != name) for name in sorted(set(centres.tolist()))}
    names = [name for name, rest in rests.items() if min(rest.events, rest.non_events) >= _FEWEST_TO_FIT]
    return names, np.array([names.index(name) if name in names else -1 for name in centres.tolist()])


def measure(event: Array, risks: Array, weight: Array) -> Array:
    """A row per row of `risks`, and a column each for the AUC, the Brier score and the log-loss."""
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
        cohort = self.cohort
        random = stream(self.seed, "bootstrap", number)
        copies = np.bincount(random.integers(len(cohort), size=len(cohort)), minlength=len(cohort))
        rivals = fit_rivals(cohort, copies, random, settings=self.settings, trees=trees, isotonic=self.isotonic)
        left_out = copies == 0
        weight = censoring_weights(cohort.outcomes)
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
