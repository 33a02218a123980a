"""Repeated cross-validation of marker models. Imputation, filters and selection all happen inside each fold."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from eroc.arrays import Array, expit, logit
from eroc.fitting.markers.filters import passes_filters
from eroc.fitting.markers.pairs import Ranks, fit_signature, score_pairs
from eroc.fitting.markers.wide import WIDE_LEARNERS, Scored, Targets, WideFit, blended, fit_wide
from eroc.fitting.population import fit_population
from eroc.fitting.workers import Workers, stream
from eroc.metrics.censoring import censoring_weights
from eroc.metrics.folds import splits
from eroc.reading.cohort import Cohort
from eroc.reading.outcomes import Outcomes
from eroc.risk.ensemble import MOST_LOG_ODDS
from eroc.study.encoding import Encoding

MARKERS = "Markers alone"
CLINICAL = "Clinical fields alone"
BOTH = "Both"


def risks_of(log_odds: Array) -> Array:
    return expit(log_odds.clip(-MOST_LOG_ODDS, MOST_LOG_ODDS))


def training_of(outcomes: Outcomes) -> Targets:
    return Targets(outcomes.event, censoring_weights(outcomes, np.ones(len(outcomes))))


def imputed(seen: Array, asked: Array) -> tuple[Array, Array]:
    """Missing markers take the training samples' median."""
    gaps = (np.isnan(seen).any(axis=0) | np.isnan(asked).any(axis=0)) & ~np.isnan(seen).all(axis=0)
    medians = np.zeros(seen.shape[1])
    medians[gaps] = np.nanmedian(seen[:, gaps], axis=0)
    return np.where(np.isnan(seen), medians, seen), np.where(np.isnan(asked), medians, asked)


def fit_filtered(seen: Array, asked: Array, training: Targets, random: np.random.Generator) -> tuple[WideFit, Array]:
    """The fit, and which markers passed the filters."""
    kept = passes_filters(seen)
    return fit_wide(seen[:, kept], asked[:, kept], training, random), kept


@dataclass(frozen=True, eq=False)
class Experiment:
    markers: Array | Ranks
    outcomes: Outcomes
    clinical: Cohort | None = None

    def held_out(self, held: Array, random: np.random.Generator) -> dict[str, Array]:
        """Each model's log-odds for the samples held out."""
        training = training_of(self.outcomes.take(~held))
        found: dict[str, Array] = {}
        if isinstance(self.markers, Ranks):
            seen_ranks = self.markers.take(~held)
            asked_ranks = self.markers.take(held)
            if self.clinical is None:
                return {MARKERS: logit(asked_ranks.risks(fit_signature(seen_ranks, training)))}
            alone = score_pairs(seen_ranks, asked_ranks, training, random)
            extra = None
        else:
            seen, asked = imputed(self.markers[~held], self.markers[held])
            filtered, kept = fit_filtered(seen, asked, training, random)
            unfiltered = filtered if kept.all() else fit_wide(seen, asked, training, random)
            for kind, fitted in {"filtered": filtered, "unfiltered": unfiltered}.items():
                found |= {
                    f"{name}, {kind}": each.asked for name, each in zip(WIDE_LEARNERS, fitted.scores, strict=True)
                }
            alone = filtered.scores[0]
            extra = (seen[:, kept], asked[:, kept])
        found[MARKERS] = alone.asked
        if self.clinical is not None:
            found |= _with_clinical(self.clinical, held, alone, extra, training, random)
        return found

    def cross_validate(self, folds: Array, seed: int, workers: Workers) -> dict[str, Array]:
        """Each model's held-out risks. They and `folds` are repeats by samples."""
        tests = [(repeat, split.held) for repeat, fold in enumerate(folds) for split in splits(fold)]
        tasks = [partial(self.held_out, held, stream(seed, "markers", i)) for i, (_, held) in enumerate(tests)]
        risks: dict[str, Array] = {}
        for found, (repeat, held) in zip(workers.each("Cross-validation", tasks), tests, strict=True):
            for name, log_odds in found.items():
                risks.setdefault(name, np.empty(folds.shape))[repeat, held] = risks_of(log_odds)
        return risks


def _with_clinical(
    cohort: Cohort,
    held: Array,
    markers: Scored,
    columns: tuple[Array, Array] | None,
    training: Targets,
    random: np.random.Generator,
) -> dict[str, Array]:
    """Many markers would drown a few clinical fields in one model, so "both" also blends in the separate scores."""
    known = np.where(training.weight > 0, training.outcome, np.nan)
    population, filled = fit_population(cohort.study, cohort.values[~held], known, random)
    design = Encoding.of(cohort.study).design
    completions = population.complete(cohort.values[held])
    seen = design(filled)
    asked = completions.mean(design(completions.values).T).T
    scores = [fit_wide(seen, asked, training, random).scores[0], markers]
    if columns:
        scores.append(
            fit_wide(np.hstack([seen, columns[0]]), np.hstack([asked, columns[1]]), training, random).scores[0]
        )
    return {CLINICAL: scores[0].asked, BOTH: blended(scores, training).asked}
