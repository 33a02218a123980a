"""Training a model folder from a cohort."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from eroc.analyses.training import Recipe, train_model
from eroc.fitting.workers import Workers, on_one_thread
from eroc.reading.cohort import Cohort
from eroc.reports.about import about
from eroc.reports.reading import with_reading
from eroc.results.headline import Headline, training_headline
from eroc.results.summary import TrainingSummary
from eroc.risk.model import Model
from eroc.workflows.folders import Tell, report_files, write_model


def headline_of(model: Model) -> Headline:
    assert isinstance(model.summary, TrainingSummary)
    return training_headline(model.summary, model.byline)


def train(cohort: Cohort, folder: Path, recipe: Recipe, workers: Workers, tell: Tell = lambda _: None) -> Model:
    model = on_one_thread(partial(train_model, cohort, recipe, workers))
    account = cohort.account.for_sharing(cohort.study.names)
    card = about(model)
    report = replace(card, title="Training report", sections=with_reading(card.sections, account))
    write_model(folder, model, report_files(report, headline_of(model), account), tell)
    return model
