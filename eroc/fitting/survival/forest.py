"""A random survival forest with log-rank splits (Ishwaran et al. 2008), on binned predictors and binned times.

A leaf holds a hazard for each interval, relative to the whole cohort's, and the forest's is the mean over its trees.
The Python forests for censored times are GPL, and slow.
"""

from dataclasses import replace

import numpy as np

from eroc.arrays import Array
from eroc.fitting.flatten import Nodes, flatten
from eroc.fitting.sample import Sample
from eroc.fitting.survival.intervals import Intervals
from eroc.fitting.survival.log_rank import BinnedPatients
from eroc.fitting.survival.trees import LEFT, grow_trees
from eroc.results.settings import SurvivalForestSettings
from eroc.risk.trees import Trees

TREES = 300
_TUNING_TREES = 80
_LEAF_SIZES = (10, 20, 40)


def _grow(
    sample: Sample, times: Intervals, settings: SurvivalForestSettings, trees: int, seed: int
) -> tuple[Array, Array, Array]:
    """As `grow_trees`, but the out-of-bag relative hazards are logs."""
    patients = BinnedPatients(
        codes=np.ascontiguousarray(sample.binned.T, np.uint8),
        last=times.last,
        happened=times.events.sum(axis=1) > 0,
        expected=times.exposure * np.exp(times.log_baseline()),
    )
    columns = np.isin(sample.encoding.owner, settings.predictors).nonzero()[0]
    per_split = min(settings.columns_per_split, len(columns))
    random = np.random.default_rng(seed)
    nodes, hazards, unseen = grow_trees(patients, columns, per_split, settings.smallest_leaf, trees, random)
    return nodes, hazards, np.log(unseen)


def fit_survival_forest(
    sample: Sample, times: Intervals, settings: SurvivalForestSettings, seed: int, trees: int = TREES
) -> tuple[Trees, Array]:
    """The forest, and the out-of-bag log relative hazards (patients, intervals)."""
    nodes, hazards, unseen = _grow(sample, times, settings, trees, seed)
    splits = (nodes[:, LEFT] >= 0).sum(axis=1)
    sizes = 2 * splits + 1
    # Flattening renumbers the leaves, so it is given each leaf's number here as its value.
    numbered = flatten([Nodes(*tree[:, :size]) for tree, size in zip(nodes, sizes, strict=True)], sample)
    leaves = np.take_along_axis(hazards, numbered.leaves.astype(int)[:, :, None], axis=1) / trees
    return Trees(numbered.masks, leaves.astype(np.float32)), unseen


def tune_survival_forest(sample: Sample, times: Intervals, seed: int) -> SurvivalForestSettings:
    """By out-of-bag likelihood: first the shape of the trees, then backward elimination of predictors."""

    def out_of_bag_loss(settings: SurvivalForestSettings) -> float:
        _, _, unseen = _grow(sample, times, settings, _TUNING_TREES, seed)
        return times.loss(unseen)

    def best_of(candidates: list[SurvivalForestSettings]) -> tuple[float, SurvivalForestSettings]:
        losses = [out_of_bag_loss(candidate) for candidate in candidates]
        return min(losses), candidates[int(np.argmin(losses))]

    everything = tuple(range(sample.values.shape[1]))
    columns = sample.binned.shape[1]
    widths = sorted({round(columns**0.5), (columns + 1) // 2})
    least, best = best_of([SurvivalForestSettings(everything, width, leaf) for width in widths for leaf in _LEAF_SIZES])
    while len(kept := best.predictors) > 1:
        loss, smaller = best_of([replace(best, predictors=kept[:i] + kept[i + 1 :]) for i in range(len(kept))])
        if loss >= least:
            break
        least = loss
        best = smaller
    return best
