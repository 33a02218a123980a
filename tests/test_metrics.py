"""Properties of the metrics on seeded data, and what they do when the data cannot answer."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from eroc.analyses.description import difference_p_value
from eroc.arrays import expit, logit
from eroc.errors import ErocError
from eroc.fitting.net import net_path
from eroc.metrics.calibration import calibration_curve, calibration_intercept, calibration_slope, hosmer_lemeshow
from eroc.metrics.censoring import censoring_weights
from eroc.metrics.discrimination import auc, delong, sensitivities
from eroc.metrics.logistic import fit_logistic, with_intercept
from eroc.metrics.performance import auc_estimate, performance, point_632
from eroc.metrics.sample_size import development_size
from eroc.metrics.scores import brier, weighted_mean
from eroc.reading.outcomes import CENSORED, COMPETING, EVENT, Outcomes
from eroc.results.estimate import Estimate
from eroc.results.stored import to_json
from eroc.study.definition import Predictor


def simulate(count, seed):
    """True risks, with outcomes under full follow-up and with about a third lost. Days are tied."""
    random = np.random.default_rng(seed)
    risk = expit(random.normal(-1, 1.2, count).round(1))
    status = np.select([random.random(count) < risk, random.random(count) < 0.15], [EVENT, COMPETING], CENSORED)
    days = np.where(status == CENSORED, 400, 30 * random.integers(1, 13, count))
    seen = 30 * random.integers(1, 30, count)
    censored = Outcomes(np.where(seen < days, CENSORED, status), np.minimum(seen, days), 365)
    return risk, Outcomes(status, days, 365), censored


@pytest.mark.parametrize("seed", range(5))
def test_auc_is_the_weighted_share_of_pairs_ranked_correctly(seed):
    risk, full, _ = simulate(60, seed)
    weight = np.random.default_rng(seed).exponential(size=60)
    pairs = np.outer(weight * full.event, weight * (1 - full.event))
    expected = (pairs * (1 + np.sign(risk[:, None] - risk)) / 2).sum() / pairs.sum()
    assert auc(full.event, risk, weight) == pytest.approx(expected)
    assert auc(full.event, -logit(risk), weight) == pytest.approx(1 - expected)


@pytest.mark.parametrize("seed", range(5))
def test_batched_counts_equal_repeating_the_rows(seed):
    risk, _, outcomes = simulate(120, seed)
    counts = np.random.default_rng(seed).poisson(1, (4, 120))
    weights = censoring_weights(outcomes, counts.astype(float))
    for row, copies in enumerate(counts):
        rows = np.repeat(np.arange(120), copies)
        repeated = censoring_weights(outcomes.take(rows))
        assert_allclose(weights[row], np.bincount(rows, repeated, 120))
        assert repeated.sum() == pytest.approx(len(rows))
        for measure in auc, brier, calibration_intercept, calibration_slope:
            expected = measure(outcomes.event[rows], risk[rows], repeated)
            assert measure(outcomes.event, risk, weights)[row] == pytest.approx(expected, abs=1e-7)


def test_weights_recover_what_full_follow_up_would_show():
    risk, full, censored = simulate(100_000, 1)
    weight, ones = censoring_weights(censored), np.ones(len(risk))
    assert weighted_mean(censored.event, weight) == pytest.approx(full.event.mean(), abs=0.003)
    assert censored.event[~censored.lost].mean() > full.event.mean() + 0.02  # dropping the lost would not do
    for measure, within in (auc, 0.003), (brier, 0.002), (calibration_intercept, 0.02), (calibration_slope, 0.02):
        assert measure(censored.event, risk, weight) == pytest.approx(measure(full.event, risk, ones), abs=within)


def test_intervals_cover_the_truth_under_censoring():
    truths = {"observed_expected": 1, "calibration_intercept": 0, "calibration_slope": 1}
    covered = []
    for seed in range(60):
        risk, _, censored = simulate(300, seed)
        measured = performance(censored, risk, seed, resamples=200)
        covered.append([vars(measured)[name].low < truth < vars(measured)[name].high for name, truth in truths.items()])
    assert np.mean(covered, axis=0).min() >= 0.85
    assert np.mean(covered) < 0.99


@pytest.mark.parametrize("lost", [False, True])
def test_hosmer_lemeshow_of_true_risks_averages_the_number_of_groups(lost):
    statistics = []
    for seed in range(300):
        risk, *outcomes = simulate(800, seed)
        statistics.append(hosmer_lemeshow(outcomes[lost].event, risk, censoring_weights(outcomes[lost])).statistic)
    assert np.mean(statistics) == pytest.approx(10, abs=1)


def test_a_known_miscalibration_is_recovered():
    risk, full, _ = simulate(50_000, 2)
    ones = np.ones(len(risk))
    assert calibration_intercept(full.event, expit(logit(risk) + 0.5), ones) == pytest.approx(-0.5, abs=0.03)
    assert calibration_slope(full.event, expit(2 * logit(risk)), ones) == pytest.approx(0.5, abs=0.02)
    curve = calibration_curve(full.event, expit(2 * logit(risk)), ones)
    assert_allclose(curve.y, expit(logit(curve.x) / 2), atol=0.02)


def test_the_seed_fixes_the_intervals_and_a_score_does_not_differ_from_itself():
    risk, full, censored = simulate(100, 3)
    assert performance(censored, risk, 1, 50) == performance(censored, risk, 1, 50)
    assert performance(censored, risk, 1, 50) != performance(censored, risk, 2, 50)
    for outcomes in full, censored:
        assert auc_estimate(outcomes, risk, 1, logit(risk)) == (0, 0, 0)


def test_632_plus_is_the_weighted_average_of_efron_and_tibshirani():
    for apparent, out_of_bag, no_information in np.sort(np.random.default_rng(4).random((200, 3))):
        share = 0.632 / (1 - 0.368 * (out_of_bag - apparent) / (no_information - apparent))
        expected = [(1 - each) * apparent + each * out_of_bag for each in (0.632, share)]
        assert_allclose(point_632(apparent, out_of_bag, no_information), expected)


@pytest.mark.parametrize(
    ("losses", "expected"),
    [
        ((0, 0.5, 0.5), (0.316, 0.5)),  # the paper's nearest neighbour on noise
        ((0, 0.6, 0.5), (0.3792, 0.5632)),  # the rate of overfitting stops at 1
        ((0.3, 0.2, 0.5), (0.2368, 0.2368)),
        ((0.5, 0.6, 0.5), (0.5632, 0.5632)),
    ],
)
def test_632_at_its_limits(losses, expected):
    assert point_632(*losses) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(30))
def test_the_net_reaches_its_optimum_with_rare_events_and_skewed_columns(seed):
    random = np.random.default_rng(seed)
    design = random.lognormal(0, 1.5, (150, 5))
    design = (design - design.mean(axis=0)) / design.std(axis=0)
    outcome = (random.random(150) < expit(-3 + 2 * design[:, 0])).astype(float)
    signs, mix, strength = np.r_[1, random.integers(-1, 2, 4)], random.choice([0, 0.5, 1]), 10 ** random.uniform(-4, -1)
    net = net_path(design, outcome, np.ones(150), signs, mix, np.array([strength]))[0]
    residual, slopes = outcome - expit((net[0] + design @ net[1:]).clip(-50, 50)), net[1:]
    pull = residual @ design / 150 - strength * (1 - mix) * slopes
    assert abs(residual.mean()) < 1e-5
    assert (slopes * signs >= 0).all()
    assert_allclose(pull[slopes != 0], strength * mix * np.sign(slopes[slopes != 0]), atol=1e-5)
    assert (np.where(signs == 0, np.abs(pull), pull * signs)[slopes == 0] <= strength * mix + 1e-5).all()


@pytest.mark.parametrize("constant", [0, 0.1, 64])
def test_a_constant_column_gets_no_coefficient(constant):
    risk, full, _ = simulate(100, 5)
    design = np.c_[risk, np.full(100, constant)]
    net = net_path(design, full.event, np.ones(100), np.zeros(2), 0, np.array([0.01]))[0]
    assert net[1] > 0
    assert net[2] == 0


@pytest.mark.parametrize("everyone", [0.0, 1.0])
def test_one_outcome_class_gives_no_discrimination_or_calibration(everyone):
    outcome, risk, ones = np.full(20, everyone), np.linspace(0.1, 0.9, 20), np.ones(20)
    assert np.isnan(delong(outcome, risk)).all()
    assert np.isnan(sensitivities(outcome, risk, ones[None], np.array([0.5]))).all()
    for measure in auc, calibration_intercept, calibration_slope:
        assert np.isnan(measure(outcome, risk, ones))


def test_follow_up_that_never_reaches_the_horizon_gives_no_figure():
    status, days = np.repeat([EVENT, COMPETING, CENSORED], [20, 10, 70]), np.repeat([100, 100, 300], [20, 10, 70])
    outcomes = Outcomes(status, days, 365)
    with pytest.raises(ErocError, match="No patient was followed for 365 days"):
        censoring_weights(outcomes)
    assert np.isnan(list(vars(performance(outcomes, np.linspace(0.1, 0.9, 100), 1)).values())).all()
    one_followed = Outcomes(status, np.r_[days[:-1], 365], 365)
    assert weighted_mean(one_followed.event, censoring_weights(one_followed)) == pytest.approx(0.2)


def test_one_risk_for_everyone_gives_chance_and_no_slope_or_test():
    outcome, risk, ones = np.arange(20.0) % 2, np.full(20, 0.3), np.ones(20)
    assert delong(outcome, risk) == (0.5, 0.5, 0.5)
    assert np.isnan(calibration_slope(outcome, risk, ones))
    assert np.isnan(hosmer_lemeshow(outcome, risk, ones).p_value)
    assert_allclose(calibration_curve(outcome, risk, ones).y, 0.5, atol=1e-6)


def test_separation_and_collinearity_leave_the_fit_finite():
    x = np.linspace(-1, 1, 20)
    design = with_intercept(x, x)
    fitted = fit_logistic(design, (x > 0).astype(float), np.ones(20))
    assert np.isfinite(fitted).all()
    assert np.array_equal(design @ fitted > 0, x > 0)


@pytest.mark.parametrize(("first", "second"), [([], [1, 2]), ([np.nan], [1, 2]), ([1, 1], [1, np.nan])])
def test_groups_that_cannot_differ_have_no_p_value(first, second):
    assert np.isnan(difference_p_value(Predictor("x", "number", "x"), np.array(first, float), np.array(second, float)))


def test_weak_models_need_enough_patients_to_shrink_by_a_tenth():
    needed = development_size(20, 0.3, 0.1)
    shrinkage = [1 + 20 / (count * np.log(1 - 0.1 / 0.9)) for count in (needed - 1, needed)]
    assert shrinkage[0] < 0.9 <= shrinkage[1]


def test_what_could_not_be_computed_is_null_in_json():
    estimate = Estimate.percentile(np.array([0.5, np.nan, np.inf]))
    assert json.dumps(to_json(estimate)) == '{"estimate": 0.5, "low": null, "high": null}'
