"""A model from a cohort, with the whole analysis of how far it can be trusted."""

from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from eroc.errors import ErocError
from eroc.fitting import analysis
from eroc.fitting.comparison import Rivals, fit_rivals
from eroc.fitting.corrections import fit_corrections, learner_disagreement
from eroc.fitting.importance import importance
from eroc.fitting.names import COMPARED, ENSEMBLE
from eroc.fitting.provenance import trained_provenance
from eroc.fitting.resampling import FOLDS, Bootstrap, centres_to_leave_out, cohort_folds, held_out_risks
from eroc.fitting.workers import Workers, stream
from eroc.metrics.censoring import censoring_weights
from eroc.metrics.description import describe_fields
from eroc.metrics.estimate import plain
from eroc.reading.cohort import Cohort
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
    name: str = "Local model"


def check_trainable(cohort: Cohort) -> None:
    outcome, counts = cohort.study.outcome, {"with": cohort.events, "without": cohort.non_events}
    left_out = "".join(f" {reason}: {count} left out." for reason, count in cohort.exclusions.items())
    if not len(cohort):
        raise ErocError(f"No row can be used.{left_out}")
    for side, count in counts.items():
        if count == 0:
            raise ErocError(f"There is only one outcome class: no patient is {side} {outcome.phrase}.{left_out}")
        if count < FEWEST_EVENTS:
            raise ErocError(
                f"Too few {'events' if side == 'with' else 'non-events'}: {count} patients {side} {outcome.phrase}. "
                f"Training needs at least {FEWEST_EVENTS}, and a sound model usually over 100.{left_out}"
            )
    censoring_weights(cohort.outcomes)  # refuses a cohort that nobody was followed through


def fit_with_bootstrap(cohort: Cohort, recipe: Recipe, workers: Workers) -> tuple[Rivals, Uncertainty, dict[str, Any]]:
    """The final fit, its uncertainty, and the bootstrap's estimates of performance."""
    random = stream(recipe.seed, "final")
    task = partial(fit_rivals, cohort, np.ones(len(cohort)), stream(recipe.seed, "fit"), isotonic=recipe.isotonic)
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


def train_model(cohort: Cohort, recipe: Recipe, workers: Workers) -> Model:
    check_trainable(cohort)
    seed = recipe.seed
    rivals, uncertainty, bootstrap = fit_with_bootstrap(cohort, recipe, workers)
    fold = cohort_folds(cohort, stream(seed, "folds"), recipe.folds)
    risks = held_out_risks(cohort, fold, seed, workers, "Cross-validation", isotonic=recipe.isotonic)
    tasks = [partial(analysis.cross_validated, cohort, risk, seed) for risk in risks]
    models = dict(zip(COMPARED, workers.run("Measuring", tasks), strict=True))
    flow = analysis.cohort_flow(cohort)
    parameters = sum(len(p.levels) - 1 if p.kind == "category" else 1 for p in cohort.study.predictors)
    summary = {
        "patients": len(cohort),
        "events": cohort.events,
        "seed": seed,
        "settings": asdict(rivals.fit.settings),
        "fields": describe_fields(cohort.study, cohort.values),
        "flow": flow,
        "table_one": analysis.by_outcome(cohort),
        "sample_size": analysis.riley_minimum(parameters, flow["rate"], models[ENSEMBLE]["measures"]["auc"].estimate),
        "cross_validation": {
            "folds": recipe.folds,
            "models": models,
            "gain_over_logistic": analysis.gain_over_logistic(cohort, risks, seed),
        },
        "bootstrap": bootstrap,
    }
    names, group = centres_to_leave_out(cohort)
    if names:
        risks = held_out_risks(cohort, group, seed, workers, "Leaving out each centre", isotonic=recipe.isotonic)
        summary["by_centre"] = analysis.by_centre(cohort, names, group, risks, seed)
    provenance = trained_provenance(recipe.name, cohort, plain(summary))
    model = rivals.fit.as_model(provenance, uncertainty, stream(seed, "background"))
    step = {"step": "trained", "patients": len(cohort), "simulated": cohort.simulated, "cohort": cohort.fingerprint}
    return with_version(replace(model, summary=plain(summary | {"importance": importance(model)}), lineage=[step]))
