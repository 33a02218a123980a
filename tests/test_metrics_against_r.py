"""Agreement with R. reference/metrics.R holds the calls, and wrote the cohort and the values read here."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from eroc.analyses.description import difference_p_value
from eroc.arrays import logit
from eroc.fitting.net import net_path
from eroc.metrics.calibration import calibration_curve, hosmer_lemeshow
from eroc.metrics.censoring import censoring_weights
from eroc.metrics.discrimination import delong, sensitivities
from eroc.metrics.logistic import fit_logistic, with_intercept
from eroc.metrics.performance import performance
from eroc.metrics.sample_size import cox_snell_from_auc, development_size
from eroc.reading.outcomes import Outcomes
from eroc.study.definition import Predictor

FOLDER = Path(__file__).parent / "reference"
R = json.loads((FOLDER / "metrics.json").read_text())
COHORT = {name: column.to_numpy(float) for name, column in pd.read_csv(FOLDER / "metrics_cohort.csv").items()}
Y, RISK, ONES = COHORT["y"], COHORT["risk"], np.ones(len(COHORT["y"]))
FOLLOWED = Outcomes(COHORT["status"], COHORT["days"], R["horizon"])


def test_the_cohort_has_the_awkward_cases():
    assert len(np.unique(RISK)) < len(RISK) / 2
    assert (COHORT["weight"] == 0).any()
    assert set(FOLLOWED.status[FOLLOWED.days == 30]) == {0, 1, 2}
    assert set(FOLLOWED.status[FOLLOWED.days == R["horizon"]]) >= {0, 1}


@pytest.mark.parametrize("score", R["roc"])
def test_auc_and_interval_agree_with_proc(score):
    assert_allclose(delong(Y, COHORT[score]), R["roc"][score]["delong"], atol=1e-10, rtol=0)


def test_paired_difference_agrees_with_proc():
    assert_allclose(delong(Y, RISK, COHORT["stage"]), R["paired"], atol=1e-10, rtol=0)


@pytest.mark.parametrize("score", R["roc"])
def test_roc_points_agree_with_proc(score):
    curve = sensitivities(Y, COHORT[score], ONES[None], np.array(R["false_positive_rates"]))[0]
    assert_allclose(curve, R["roc"][score]["sensitivities"], atol=1e-10, rtol=0)


@pytest.mark.parametrize(("outcomes", "key"), [(Outcomes(Y), "performance"), (FOLLOWED, "censored")])
def test_performance_agrees_with_rms_glm_and_survival(outcomes, key):
    measured = vars(performance(outcomes, RISK, seed=1, resamples=10))
    assert {name: measured[name].estimate for name in R[key]} == pytest.approx(R[key], abs=1e-7)


def test_censoring_weights_agree_with_survfit():
    assert_allclose(censoring_weights(FOLLOWED), R["censoring_weights"], atol=1e-10, rtol=0)


def test_logistic_fit_with_weights_and_offset_agrees_with_glm():
    design = with_intercept(COHORT["age"], COHORT["nodes"], COHORT["margin"])
    assert_allclose(fit_logistic(design, Y, COHORT["weight"], logit(RISK)), R["weighted_fit"], atol=1e-6, rtol=0)


@pytest.mark.parametrize("case", R["spline"], ids=["four knots", "three knots"])
def test_calibration_curve_and_band_agree_with_lrm_and_robcov(case):
    curve = calibration_curve(*(each[: case["rows"]] for each in (Y, RISK, ONES)))
    for name, values in curve._asdict().items():
        assert_allclose(values, case["band"][name], atol=1e-6, rtol=0)


def test_hosmer_lemeshow_agrees_with_pearsons_statistic_in_r():
    assert_allclose(hosmer_lemeshow(Y, RISK, ONES), R["hosmer_lemeshow"], rtol=1e-9)


@pytest.mark.parametrize(("name", "expected"), R["mann_whitney"].items())
def test_numbers_are_compared_as_by_wilcox_test(name, expected):
    found = difference_p_value(Predictor(name, "number", name), COHORT[name][Y == 1], COHORT[name][Y == 0])
    assert_allclose(found, expected, rtol=1e-9)


@pytest.mark.parametrize(("name", "expected"), R["chi_square"].items())
def test_levels_are_compared_as_by_chisq_test(name, expected):
    predictor = Predictor(name, "category", name, list("abcde"))  # levels that nobody has must not count
    assert_allclose(difference_p_value(predictor, COHORT[name][Y == 1], COHORT[name][Y == 0]), expected, rtol=1e-9)


@pytest.mark.parametrize("case", R["nets"], ids=lambda c: f"{c['mix']}-{c['weighted']}-{any(c['signs'])}")
def test_elastic_net_agrees_with_glmnet_from_warm_and_cold_starts(case):
    design = np.column_stack([COHORT[name] for name in R["net_columns"]])
    given = design, Y, COHORT["weight"] if case["weighted"] else ONES, np.array(case["signs"]), case["mix"]
    warm = net_path(*given, np.array(R["strengths"]))
    cold = np.concatenate([net_path(*given, np.array([strength])) for strength in R["strengths"]])
    for path in warm, cold:
        assert_allclose(path, case["path"], atol=1e-5, rtol=0)
        assert np.array_equal(path == 0, np.array(case["path"]) == 0)


@pytest.mark.parametrize("case", R["cox_snell"])
def test_cox_snell_agrees_with_rileys_simulation_in_glm(case):
    assert cox_snell_from_auc(case["rate"], case["auc"]) == pytest.approx(case["value"], abs=1e-4)


def test_sample_size_agrees_with_the_worked_examples_of_pmsampsize():
    # pmsampsize(type = "b", csrsquared = 0.288, parameters = 24, prevalence = 0.174); its third criterion gives 221.
    assert development_size(24, 0.174, 0.288) == 662
    assert development_size(1, 0.174, 0.288) == 221
    # The same with cstatistic = 0.89, which it converts by a random simulation.
    assert cox_snell_from_auc(0.174, 0.89) == pytest.approx(0.2902, abs=0.002)
    assert development_size(24, 0.174, 0.2902) == 661
