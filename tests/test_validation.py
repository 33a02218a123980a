import hashlib
import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, roc_auc_score
from toy import typical_outcomes

from eroc.arrays import expit, logit
from eroc.metrics import decisions
from eroc.metrics.performance import performance
from eroc.metrics.sample_size import validation_sizes
from eroc.metrics.sufficiency import supported_performance
from eroc.reading.cohort_reader import read_cohort
from eroc.reading.outcomes import Outcomes
from eroc.reading.tables import Table
from eroc.reports.rendering import to_markdown
from eroc.reports.verdict import verdict
from eroc.workflows.validate import validate


def sentences(count, intercept=0.0, slope=1.0):
    random = np.random.default_rng(1)
    log_odds = random.normal(-1, 1.4, count)
    event = typical_outcomes(expit(intercept + slope * log_odds), log_odds)
    return " ".join(
        verdict(SimpleNamespace(measures=supported_performance(Outcomes(event), expit(log_odds), 0), stage=None))
    )


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((4000,), ["ranks patients well", "about right on average", "high and low risks is about right"]),
        ((4000, -0.36), ["overestimates risk by about a fifth"]),
        ((4000, 0.6), ["underestimates risk by about a quarter"]),
        ((4000, -0.4, 0.5), ["too extreme, the high"]),
        ((4000, -0.8, 0), ["does not rank patients usefully"]),
        ((80,), ["too few patients to tell whether its risks are right", "too few patients to tell whether its high"]),
    ],
)
def test_the_verdict_follows_the_intervals(arguments, expected):
    said = sentences(*arguments)
    assert [words for words in expected if words not in said] == []


def test_a_handful_of_patients_proves_nothing():
    assert sentences(15).count("too few patients to tell") == 3


def test_sample_sizes_match_the_published_example():
    """Riley et al. (2021): prevalence 0.018, C 0.8, log-odds N(-5, 2.5): 4,252 for C and about 4,555 for the slope."""
    log_odds = np.random.default_rng(2).normal(-5, 2.5, 1_000_000)
    sizes = validation_sizes(0.018, 0.8, log_odds)
    assert sizes.auc == pytest.approx(4252, rel=0.005)
    assert sizes.calibration_slope == pytest.approx(4555, rel=0.02)
    assert validation_sizes(0.5, 0.8, log_odds).observed_expected == pytest.approx(385, abs=1)


def test_thresholds_agree_with_a_confusion_matrix():
    random = np.random.default_rng(3)
    risk, weight = random.integers(1, 100, 500) / 100, random.uniform(1, 2, 500)
    event = (random.random(500) < risk).astype(float)
    found, benefit = decisions.accuracy(event, risk, weight), decisions.net_benefit(event, risk, weight)
    distances = {}
    for index, threshold in list(enumerate(decisions.THRESHOLDS))[1:]:
        tn, fp, fn, tp = confusion_matrix(event, risk >= threshold, sample_weight=weight).ravel() / weight.sum()
        expected = [threshold, tp / (tp + fn), tn / (tn + fp), tp / (tp + fp), tn / (tn + fn), tp + fp]
        assert [column[index] for column in found] == pytest.approx(expected)
        assert benefit[index] == pytest.approx(tp - fp * threshold / (1 - threshold))
        distances[threshold] = (1 - expected[1]) ** 2 + 0.25 * (1 - expected[2]) ** 2
    assert decisions.cut_point(event, risk, weight, 0, cost=4, prevalence=0.5).threshold == min(
        distances, key=distances.get
    )


def test_a_censored_cohort_recovers_the_truth(model, cohort):
    random, count = np.random.default_rng(4), len(cohort)
    recurred = random.random(count) < expit(logit(model.score(cohort)) - 0.5)
    died = ~recurred & (random.random(count) < 0.1)
    ending, contact = np.where(recurred | died, random.integers(1, 365, count), 9999), random.integers(1, 900, count)
    seen = ending <= contact
    frame = cohort[model.study.names].assign(
        recurrence=recurred & seen, died=died & seen, follow_up_days=np.minimum(ending, contact)
    )
    measures = performance(read_cohort(Table(frame), model.study).outcomes, model.score(cohort), 0, 200)
    truths = {
        "calibration_intercept": -0.5,
        "calibration_slope": 1,
        "auc": roc_auc_score(recurred, model.score(cohort)),
    }
    for name, truth in truths.items():
        assert vars(measures)[name].low < truth < vars(measures)[name].high


def test_patients_outside_the_model_are_reported_apart(model, cohort):
    frame = cohort.head(300).assign(histology=["SCC"] * 100 + ["adenocarcinoma"] * 200)
    result = validate(model, read_cohort(Table(frame), model.study), "hash", outside=True)
    assert result.result.flow.patients == 200
    [group] = result.result.outside
    expected = roc_auc_score(frame["early_recurrence"][:100] == "yes", model.score(frame.head(100)))
    assert (group.patients, group.measures.auc.estimate) == (100, pytest.approx(expected))
    assert "for adenocarcinoma) | 100" in to_markdown(result.report)


def test_the_command_writes_a_report_that_can_be_checked(command, model, cohort, tmp_path):
    cohort.head(400).assign(id=range(400), centre=["A", "B", "C", "C"] * 100).to_csv(tmp_path / "in.csv", index=False)
    status, _, messages = command("validate", tmp_path / "in.csv", "--out", tmp_path, "--seed", 7)
    metrics, rows = json.loads((tmp_path / "metrics.json").read_text()), pd.read_csv(tmp_path / "predictions.csv")
    assert (status, metrics["n"], metrics["events"]) == (0, 400, rows["outcome"].sum())
    assert metrics["auc"]["estimate"] == pytest.approx(roc_auc_score(rows["outcome"], rows["risk"]))
    stage = roc_auc_score(rows["outcome"], rows["stage"].map(model.study.staging.order.index))
    assert metrics["details"]["stage"]["gain"]["estimate"] == pytest.approx(metrics["auc"]["estimate"] - stage)
    assert 'Each "no" needs 365 days' in messages
    report = (tmp_path / "report.html").read_text()
    digest = hashlib.sha256((tmp_path / "in.csv").read_bytes()).hexdigest()
    for words in (digest, model.version, "TRIPOD+AI", "FOR THE AUTHORS", "Centre: C", "Age at surgery: under 64 years"):
        assert words in report


@pytest.mark.parametrize("count", [4, 12])
def test_a_tiny_cohort_still_gets_a_report(model, cohort, count):
    frame = cohort.head(count).assign(early_recurrence=["yes"] + ["no"] * (count - 1))
    assert (
        b"too few patients to tell"
        in validate(model, read_cohort(Table(frame), model.study), "").files()["report.html"]
    )


def test_tcga_is_validated(command, real_data, tmp_path):
    assert command("validate", real_data / "tcga.csv", "--out", tmp_path)[0] == 1
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert (metrics["n"], metrics["events"], metrics["details"]["flow"]["lost"]) == (149, 30, 23)
