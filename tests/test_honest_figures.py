"""The figures and sentences of a validation or an update point the right way, and count the right patients."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from toy import STUDY, toy_cohort, typical_outcomes

from eroc.analyses.curves import curve_performance
from eroc.analyses.description import describe_fields
from eroc.arrays import expit, logit
from eroc.fitting.recalibration import Scores, compare_lines
from eroc.metrics.decisions import accuracy, cut_point
from eroc.metrics.folds import stratified_folds
from eroc.metrics.performance import roc_band
from eroc.metrics.sample_size import training_size
from eroc.metrics.survival import supported_days
from eroc.reading.cohort_reader import read_cohort
from eroc.reading.outcomes import Outcomes
from eroc.reading.tables import Table
from eroc.reports.rendering import to_markdown
from eroc.results.estimate import Estimate
from eroc.results.stored import to_json
from eroc.risk.population import Completions
from eroc.workflows.update import update
from eroc.workflows.validate import validate


def validated(model, frame):
    """The details of metrics.json, and the report's text."""
    result = validate(model, read_cohort(Table(frame), model.study), "")
    return json.loads(result.files()["metrics.json"])["details"], to_markdown(result.report)


@pytest.fixture(scope="module")
def small(model, cohort):
    return validated(model, cohort.head(600).assign(centre=["Tiny"] * 20 + ["Large"] * 580))


@pytest.mark.parametrize(("truth", "word"), [("risk", "better"), ("stage", "worse")])
def test_the_model_is_said_to_beat_stage_only_when_it_does(model, cohort, truth, word):
    frame = cohort.head(300)
    found = model.predict(frame[model.study.names])
    score = found["risk"] if truth == "risk" else found["stage"].map(model.study.staging.order.index)
    _, report = validated(model, frame.assign(early_recurrence=np.where(score > score.median(), "yes", "no")))
    assert f"It ranks patients {word} than stage alone" in report


def test_riley_validation_sizes_are_met_or_not(small):
    details, report = small
    needed = details["needed"]
    assert needed["auc"] < 600 < needed["calibration_slope"]
    assert f"would need about {max(needed.values()):,} patients" in report
    assert f"| {needed['auc']:,} | Yes" in report
    assert f"| {needed['calibration_slope']:,} | No" in report


@pytest.mark.parametrize(("count", "advised"), [(150, False), (1000, True)])
def test_riley_update_advises_training_only_with_enough_patients(model, cohort, count, advised):
    result = update(model, read_cohort(Table(cohort.head(count)), model.study), "")
    assert ("large enough to fit a model of its own" in to_markdown(result.report)) == advised


def test_a_simulated_model_updated_on_real_patients_is_still_simulated(model, cohort):
    patients = read_cohort(Table(cohort.head(100)[[*model.study.names, "early_recurrence"]]), model.study)
    assert not patients.simulated
    assert update(model, patients, "", method="intercept").model.provenance.simulated


def test_recalibration_is_judged_on_unseen_patients_by_a_two_sided_test(model, cohort):
    frame = cohort.head(200)
    risk = model.score(frame)
    outcomes = Outcomes(typical_outcomes(expit(logit(risk) - 0.3), risk))
    scores = Scores.of(model, model.check(frame).values)
    comparison = compare_lines(scores, outcomes, 0)
    line = comparison.lines["intercept"]
    assert line.p_value == pytest.approx(2 * norm.sf(abs(line.coefficients[0]) / np.sqrt(line.covariance[0, 0])))
    shifts = logit(comparison.held_out_risks["intercept"]) - logit(risk)
    assert len(np.unique(shifts.round(6))) == 10  # a line for each fold


def test_a_significant_change_is_not_recommended_if_it_does_worse_in_unseen_patients():
    """One patient alone keeps the outcomes from separating, so the fold without them fits a wild slope."""
    scores = Scores(Completions(np.linspace(-3, 2, 20), np.arange(21), np.ones(20)))
    comparison = compare_lines(scores, Outcomes(np.r_[np.zeros(9), 1, 0, np.ones(9)]), 0)
    assert comparison.lines["slope"].p_value < 0.01
    assert comparison.lines["slope"].coefficients[1] > 1
    assert comparison.recommended == "none"


def test_the_decision_curve_has_its_two_plain_policies(small):
    details, _ = small
    rate = details["flow"]["rate"]
    thresholds = np.arange(1, 100) / 100
    assert details["net_benefit"]["Treat all"] == pytest.approx(rate - (1 - rate) * thresholds / (1 - thresholds))
    assert not any(details["net_benefit"]["Treat none"])


def test_patients_lost_early_are_stood_in_for_and_raise_the_number_needed(model, cohort):
    frame = cohort.head(200)
    event = frame["early_recurrence"] == "yes"
    timed = frame[model.study.names].assign(recurrence=event, follow_up_days=np.where(event, 200, 500))
    lost = timed.assign(recurrence=False, follow_up_days=50)
    whole, _ = validated(model, timed.assign(id=range(200)))
    halved, _ = validated(model, pd.concat([timed, lost], ignore_index=True).assign(id=range(400)))
    assert halved["flow"]["rate"] == pytest.approx(event.mean())
    assert halved["net_benefit"]["This model"] == pytest.approx(whole["net_benefit"]["This model"])
    assert halved["needed"]["observed_expected"] == 2 * whole["needed"]["observed_expected"]


def test_subgroups_hold_whom_they_name_and_small_ones_are_marked(small, cohort):
    groups = {group["name"]: group for group in small[0]["subgroups"]}
    assert groups["Age at surgery: under 64 years"]["patients"] == (cohort["age"].head(600) < 64).sum()
    tiny = groups["Centre: Tiny"]
    assert 2 <= tiny["events"] < 10
    assert tiny["small"]
    assert not tiny["measures"]
    assert groups["Centre: Large"]["measures"]


@pytest.mark.parametrize(("count", "given"), [(4, False), (5, True)])
def test_quartiles_are_withheld_when_they_would_be_patients_values(count, given):
    assert bool(describe_fields(STUDY, toy_cohort(count, 1).values)["marker"].quartiles) == given


def test_a_cut_point_chosen_on_noise_does_worse_in_unseen_patients():
    random = np.random.default_rng(0)
    weight = np.ones(60)
    optimism = []
    for seed in range(20):
        event = (random.random(60) < 0.4).astype(float)
        risk = random.random(60)
        cut = cut_point(event, risk, weight, seed, cost=1, prevalence=0.5)
        apparent = accuracy(event, risk, weight, np.array([cut.threshold]))
        optimism.append(apparent.sensitivity[0] + apparent.specificity[0] - cut.sensitivity - cut.specificity)
    assert np.mean(optimism) > 0.03


def test_a_percentile_interval_holds_95_in_100():
    assert Estimate.percentile(np.r_[7.0, np.arange(1001), np.nan]) == pytest.approx((7, 25, 975))


def test_the_roc_band_is_as_wide_as_the_binomial_interval():
    """Half of 400 events outscore every non-event and the rest none, so sensitivity is a plain proportion."""
    score = np.r_[np.full(200, 2.0), np.full(200, -1.0), np.linspace(0, 1, 100)]
    band = roc_band(Outcomes(np.r_[np.ones(400), np.zeros(100)]), score, 0)
    assert [band.low[25], band.y[25], band.high[25]] == pytest.approx([0.451, 0.5, 0.549], abs=0.006)


def test_folds_share_rare_events_evenly():
    event = np.arange(500) < 20
    fold = stratified_folds(event, 10, np.random.default_rng(0))
    assert np.bincount(fold, event).tolist() == [2] * 10


def test_a_category_costs_parameters_for_all_levels_but_one():
    assert training_size(STUDY, 0.3, 0.75).parameters == 5


@pytest.mark.parametrize(("count", "last_day"), [(1000, 901), (100, 81), (19, 0)])
def test_a_curve_is_supported_while_a_tenth_and_at_least_twenty_are_followed(count, last_day):
    assert supported_days(Outcomes(np.zeros(count), np.arange(1.0, count + 1), 10)) == last_day


def test_true_curves_match_what_is_observed_by_thirds_and_on_each_day():
    random = np.random.default_rng(0)
    rate = random.uniform(0.1, 1, 300) / 365
    times = random.exponential(1 / rate)
    outcomes = Outcomes((times < 1200).astype(float), times.clip(max=1200), 365)
    days = np.linspace(0, 1100, 12)
    found = to_json(curve_performance(outcomes, days, -np.expm1(-rate[:, None] * days), 0))
    lowest, middle, highest = (max(filter(None, third["observed"])) for third in found["thirds"])
    assert lowest < middle < highest
    assert len(found["by_day"]) > 1
    for each in found["by_day"]:
        assert each["observed"]["estimate"] == pytest.approx(np.mean(times < each["day"]))
