"""Training a model folder from a cohort."""

from functools import partial
from pathlib import Path

from eroc.analyses.training import Recipe, Training, train_model, training_result
from eroc.files import write_whole
from eroc.fitting.workers import Workers, on_one_thread
from eroc.reading.cohort import Cohort
from eroc.reports.spreadsheets import to_csv
from eroc.reports.training_report import training_report
from eroc.results.headline import Headline, training_headline
from eroc.workflows.folders import Tell, report_files, write_model
from eroc.workflows.validate import prediction_table


def train(
    cohort: Cohort,
    file_hash: str,
    folder: Path,
    recipe: Recipe,
    workers: Workers,
    tell: Tell = lambda _: None,
    predictions: Path | None = None,
) -> Headline:
    """Writes the model folder, and to `predictions` each patient's held-out risk."""
    training = on_one_thread(partial(train_model, cohort, recipe, workers))
    model = training.model
    result = training_result(training, cohort, file_hash)
    headline = training_headline(result, model.byline)
    account = cohort.account.for_sharing()
    write_model(folder, model, report_files(training_report(model, result, account), headline, account), tell)
    if predictions:
        _write_predictions(predictions, training, cohort)
        tell(f"The held-out predictions are in {predictions}. They are patient data: do not share them with the model.")
    return headline


def _write_predictions(path: Path, training: Training, cohort: Cohort) -> None:
    table = prediction_table(training.model, cohort, {"risk": training.held_out_risk, "fold": training.fold + 1})
    write_whole(path, to_csv(table))
