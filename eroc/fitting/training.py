"""A model from a cohort, with the whole analysis of how far it can be trusted."""

from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from eroc.arrays import Array
from eroc.fitting import analysis
from eroc.fitting.comparators import COMPARATORS
from eroc.fitting.comparison import Rivals, fit_rivals
from eroc.fitting.corrections import fit_corrections, learner_disagreement
from eroc.fitting.importance import importance
from eroc.fitting.names import COMPARED, ENSEMBLE
from eroc.fitting.provenance import trained_provenance
from eroc.fitting.resampling import Bootstrap, centres_to_leave_out, held_out
from eroc.fitting.survival.intervals import day_grid
from eroc.fitting.workers import Workers, stream
from eroc.metrics.description import cohort_flow, describe_fields
from eroc.metrics.estimate import plain
from eroc.metrics.folds import FOLDS, outcome_folds
from eroc.metrics.performance import auc_estimate
from eroc.metrics.sample_size import training_size
from eroc.metrics.survival import curve_figures, curve_performance
from eroc.reading.cohort import Cohort
from eroc.risk.curves import COMPARED_CURVES
from eroc.risk.folder import with_version
from eroc.risk.model import Model
from eroc.risk.uncertainty import Uncertainty

FEWEST_EVENTS = 25
_REFERENCE_PATIENTS = 1000


@dataclass(frozen=True)
class Recipe:
    seed: int = 0
    resamples: int = 1000
    folds: int = FOLDS
    isotonic: bool = False
    comparators: bool = False
    name: str = "Local model"


def fit_with_bootstrap(
    cohort: Cohort, recipe: Recipe, workers: Workers, grid: Array | None = None
) -> tuple[Rivals, Uncertainty, dict[str, Any]]:
    """The final fit, its uncertainty, and the bootstrap's estimates of performance."""
    random = stream(recipe.seed, "final")
    task = partial(fit_rivals, cohort, np.ones(len(cohort)), stream(recipe.seed, "fit"), grid, isotonic=recipe.isotonic)
    [rivals] = workers.run("Tuning and fitting", [task])
    ensemble, reference = rivals.fit.ensemble, random.permutation(rivals.fit.imputed)[:_REFERENCE_PATIENTS]
    bootstrap = Bootstrap(cohort, rivals.fit.settings, reference, recipe.seed, recipe.isotonic)
    resamples, trees, shift = bootstrap.run(recipe.resamples, workers)
    log_odds = ensemble.log_odds(reference)
    errors = np.array([resample.log_odds for resample in resamples]) - log_odds
    errors += learner_disagreement(ensemble, reference, len(errors), random)
    uncertainty = fit_corrections(ensemble.learners.encoding.design(reference), log_odds, errors, random)
    estimates = analysis.bootstrap_estimates(cohort, rivals.risks(cohort.values), resamples)
    return rivals, uncertainty, {"resamples": len(resamples), "trees": trees, "auc_shift": shift, "models": estimates}


def _curve_summary(
    model: Model, cohort: Cohort, days: Array, courses: Array, seed: int, workers: Workers
) -> dict[str, Any]:
    background = model.background_values
    tasks = [partial(curve_performance, cohort.outcomes, days, curves, seed) for curves in courses]
    models = dict(zip(COMPARED_CURVES, workers.run("Measuring the curves", tasks), strict=True))
    shapley, highest = model.time_contributions(background), int(model.ensemble.risk(background).argmax())
    return {
        "cross_validation": curve_figures(cohort.outcomes, days, models),
        "time_shapley": np.abs(shapley).mean(axis=0),
        "time_shapley_example": {"answers": model.background.iloc[highest].tolist(), "values": shapley[highest]},
    }


def train_model(cohort: Cohort, recipe: Recipe, workers: Workers) -> Model:
    cohort.require(FEWEST_EVENTS, "Training")
    flow = cohort_flow(cohort)
    seed = recipe.seed
    grid = day_grid(cohort.outcomes) if cohort.outcomes.gives_curves else None
    rivals, uncertainty, bootstrap = fit_with_bootstrap(cohort, recipe, workers, grid)
    fold = outcome_folds(cohort.outcomes, stream(seed, "folds"), recipe.folds)
    unseen = held_out(
        cohort, fold, seed, workers, "Cross-validation", recipe.comparators, grid=grid, isotonic=recipe.isotonic
    )
    risks = unseen["risks"]
    tasks = [partial(analysis.cross_validated, cohort, risk, seed) for risk in risks]
    models = dict(zip(COMPARED, workers.run("Measuring", tasks), strict=True))
    summary = {
        "patients": len(cohort),
        "events": cohort.events,
        "seed": seed,
        "settings": asdict(rivals.fit.settings),
        "fields": describe_fields(cohort.study, cohort.values),
        "flow": flow,
        "table_one": analysis.by_outcome(cohort),
        "sample_size": training_size(cohort.study, flow["rate"], models[ENSEMBLE]["measures"]["auc"].estimate),
        "cross_validation": {
            "folds": recipe.folds,
            "models": models,
            "gain_over_logistic": analysis.gain_over_logistic(cohort, risks, seed),
        },
        "bootstrap": bootstrap,
    }
    if recipe.comparators:
        scores = zip(COMPARATORS, unseen["comparators"], strict=True)
        summary["comparators"] = {name: auc_estimate(cohort.outcomes, score, seed) for name, score in scores}
    names, group = centres_to_leave_out(cohort)
    if names:
        risks = held_out(cohort, group, seed, workers, "Leaving out each centre", isotonic=recipe.isotonic)["risks"]
        summary["by_centre"] = analysis.by_centre(cohort, names, group, risks, seed)
    provenance = trained_provenance(recipe.name, cohort, plain(summary))
    model = rivals.fit.as_model(provenance, uncertainty, stream(seed, "background"))
    if rivals.curves:
        model = replace(model, curves=rivals.curves.curves)
        summary["curves"] = rivals.curves.summary | _curve_summary(
            model, cohort, rivals.curves.curves.days, unseen["courses"], seed, workers
        )
    step = {"step": "trained", "patients": len(cohort), "simulated": cohort.simulated, "cohort": cohort.fingerprint}
    return with_version(
        replace(model, summary=plain(summary | {"importance": importance(model, workers.progress)}), lineage=[step])
    )
