"""What holds for any patient that the form accepts, however unlikely."""

import numpy as np
import pandas as pd
import pytest
import shap

from eroc.reading.patients import written_frame


@pytest.fixture(scope="module")
def anyone(model):
    random = np.random.default_rng(7)
    limits = [p.range or [0, len(p.levels) - 1] for p in model.study.predictors]
    values = np.column_stack([random.integers(low, high + 1, 1500) for low, high in limits]).astype(float)
    values[:, -2] = np.floor(values[:, -1] * random.random(1500) ** 6)
    return written_frame(model.study, values)


@pytest.fixture(scope="module")
def incomplete(model, anyone):
    optional = [not predictor.required for predictor in model.study.predictors]
    return anyone.head(200).mask((np.random.default_rng(8).random((200, 11)) < 0.3) & optional)


@pytest.mark.parametrize("field", ["positive_nodes", "ypt", "vascular_invasion", "margin", "grade"])
def test_worse_pathology_never_lowers_the_risk(model, anyone, field):
    steps = model.study[field].levels or [*range(45), 80, 200]
    risks = np.array([model.score(anyone.assign(**{field: step})) for step in steps])
    assert np.diff(risks, axis=0).min() >= -1e-12
    assert (risks[-1] > risks[0]).all()


def test_risks_and_limits_stay_in_order_inside_0_and_1(model, anyone, incomplete):
    numbers = model.predict(pd.concat([anyone, incomplete]))[["risk_low", "risk", "risk_high"]].to_numpy()
    assert numbers.min() > 0
    assert numbers.max() < 1
    assert np.diff(numbers).min() > 0


def test_a_patient_gets_the_same_result_alone_or_in_a_list(model, incomplete):
    alone = pd.concat(model.predict(incomplete.iloc[[row]]) for row in range(40))
    pd.testing.assert_frame_equal(alone, model.predict(incomplete).head(40), atol=1e-8, rtol=0)


def test_completions_keep_what_is_known_and_are_possible(model, incomplete):
    for values in model.check(incomplete).values:
        completions = model.population.all_completions(values)
        known = ~np.isnan(values)
        assert (completions[:, known] == values[known]).all()
        assert (completions[:, -2] <= completions[:, -1]).all()


def test_explanations_add_up_to_the_risk(model, anyone, incomplete):
    frame = pd.concat([anyone.head(30), incomplete.head(60)])
    explanation = model.explain(frame)
    assert explanation.feature_names == list(frame.columns)
    total = explanation.base_values + explanation.values.sum(axis=1)
    np.testing.assert_allclose(total, model.predict(frame)["risk"], atol=1e-10)


@pytest.mark.filterwarnings("ignore::numba.core.errors.NumbaWarning")
def test_explanations_equal_shaps_exact_explainer(model, anyone):
    frame = pd.concat([pd.DataFrame([example.patient for example in model.study.examples]), anyone.head(2)])
    masker = shap.maskers.Independent(model.check(model.background).values, max_samples=100)
    exact = shap.explainers.Exact(lambda values: model.score(written_frame(model.study, values)), masker)
    expected, found = exact(model.check(frame).values, silent=True), model.explain(frame)
    np.testing.assert_allclose(found.values, expected.values, atol=1e-9, rtol=0)
    np.testing.assert_allclose(found.base_values, expected.base_values, atol=1e-9, rtol=0)
