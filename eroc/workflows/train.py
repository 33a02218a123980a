"""Training a model folder from a cohort."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from eroc.fitting.names import ENSEMBLE
from eroc.fitting.training import Recipe, train_model
from eroc.fitting.workers import Workers, on_one_thread
from eroc.reading.cohort import Cohort
from eroc.reports.about import about
from eroc.reports.reading import with_reading
from eroc.risk.model import Model
from eroc.workflows.folders import Tell, concordance_of, report_files, write_model


def training_metrics(model: Model) -> dict[str, Any]:
    summary = model.summary
    return {
        "n": summary["patients"],
        "events": summary["events"],
        **summary["cross_validation"]["models"][ENSEMBLE]["measures"],
        **concordance_of(summary.get("curves", {}).get("cross_validation")),
        "model": model.signature,
        "details": summary,
    }


def train(cohort: Cohort, folder: Path, recipe: Recipe, workers: Workers, tell: Tell = lambda _: None) -> Model:
    model = on_one_thread(partial(train_model, cohort, recipe, workers))
    card = about(model)
    report = replace(card, title="Training report", sections=with_reading(card.sections, cohort.account))
    write_model(folder, model, report_files(report, training_metrics(model), cohort.account), tell)
    return model
