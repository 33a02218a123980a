"""A chosen threshold, and patients whom the model is not for."""

import numpy as np
import pandas as pd
import pytest

from eroc.locations import DEMO_COHORT
from eroc.metrics.selection import selection_measures, wilson
from eroc.reading.cohort_reader import read_cohort
from eroc.reading.tables import read_table
from eroc.results.stored import to_json
from eroc.results.validation import ThresholdChoice
from eroc.workflows.validate import validate


@pytest.mark.parametrize(("count", "total"), [(81, 263), (0, 20), (29, 29)])
def test_wilson_agrees_with_scipy(count, total):
    from scipy.stats import binomtest

    limits = binomtest(count, total).proportion_ci(method="wilson")
    assert wilson(np.arange(total) < count, np.ones(total)) == pytest.approx((count / total, *limits), abs=1e-5)


def test_intervals_at_another_prevalence_cover_the_truth():
    random = np.random.default_rng(0)
    event = np.arange(200) < 60
    truth = {"positive_predictive_value": 0.08 / 0.35, "negative_predictive_value": 0.63 / 0.65, "share_positive": 0.35}
    draws = [
        selection_measures(event, random.random(200) < np.where(event, 0.8, 0.3), np.ones(200), 0.1)
        for _ in range(1000)
    ]
    for name, value in truth.items():
        assert 0.93 < np.mean([vars(draw)[name].low <= value <= vars(draw)[name].high for draw in draws]) < 0.97


@pytest.mark.parametrize("prevalence", [None, 0.1])
def test_a_few_patients_give_no_certainty_and_none_give_no_figure(prevalence):
    event = np.arange(100) < 30
    few = selection_measures(event, np.arange(100) < 3, np.ones(100), prevalence).positive_predictive_value
    assert few.estimate == few.high == 1
    assert few.low < 0.5
    none = selection_measures(event, np.zeros(100, bool), np.ones(100), prevalence).positive_predictive_value
    assert np.isnan(none).all()


@pytest.mark.parametrize("prevalence", [None, 0.1])
def test_a_chosen_threshold_counts_everyone_and_agrees_with_the_table(model, prevalence):
    content = pd.read_csv(DEMO_COHORT, dtype=str, nrows=150).to_csv(index=False).encode()
    validation = validate(model, read_cohort(read_table(content, model.study), model.study), "hash")
    figures = to_json(validation.at(ThresholdChoice(0.3, 4, prevalence)).result)
    counts = figures["chosen"]["counts"]
    above = (validation.predictions.risk >= 0.3).sum()
    assert np.sum(list(counts.values()), axis=0).tolist() == [above, 150 - above]
    assert sum(counts["events"]) == figures["flow"]["events"]
    for name, measure in figures["chosen"]["measures"].items():
        assert measure["estimate"] == pytest.approx(figures["accuracy"][name][29])


@pytest.mark.parametrize("verb", ["validate", "update"])
@pytest.mark.parametrize(("column", "value", "expected"), [("histology", "squamous", 0), ("age", "400", 1)])
def test_only_a_faulty_row_gives_status_1(command, tmp_path, verb, column, value, expected):
    frame = pd.read_csv(DEMO_COHORT, dtype=str, nrows=100).assign(histology="adenocarcinoma")
    frame.loc[0, column] = value
    frame.to_csv(tmp_path / "ours.csv", index=False)
    status, _, said = command(verb, tmp_path / "ours.csv", "--out", tmp_path / "out")
    assert status == expected
    assert "Row 2:" in said
    assert "Analysing 99 patients" in said
