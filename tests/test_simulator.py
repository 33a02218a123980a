import json

import evidence
import numpy as np
import pandas as pd
import pytest
import simulator
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from eroc.results.stored import to_json

PREDICTORS = [
    *("sex", "age", "site", "neoadjuvant", "response", "ypt"),
    *("vascular_invasion", "margin", "grade", "positive_nodes", "nodes_examined"),
]


@pytest.fixture(scope="module")
def cohort():
    return simulator.simulate(200_000, seed=1)


def share(patients, condition):
    return patients.eval(condition).mean()


# The published figures are typed here, not read from the evidence file, so that a slip in that file fails.
@pytest.mark.parametrize(
    ("among", "condition", "published"),
    [
        (None, "early_recurrence == 'yes'", 0.291),
        (None, "sex == 'male'", 0.846),
        (None, "site == 'GOJ'", 0.555),
        (None, "ypt in ['ypT3', 'ypT4']", 0.668),
        (None, "positive_nodes > 0", 0.610),
        (None, "margin == 'R1'", 0.291),
        ("early_recurrence == 'yes'", "response == 'TRG1-2'", 0.085),
        ("early_recurrence == 'no'", "response == 'TRG1-2'", 0.217),
    ],
)
def test_shares_match_the_published_cohort(cohort, among, condition, published):
    assert share(cohort.query(among) if among else cohort, condition) == pytest.approx(published, abs=0.005)


def test_median_age_and_attainable_auc(cohort):
    assert cohort["age"].median() == 64
    assert 0.795 < roc_auc_score(cohort["early_recurrence"] == "yes", cohort["true_risk"]) < 0.81


def test_nodes_then_invasion_then_treatment_matter_most_and_response_hardly_at_all(cohort):
    importance = simulator.importance(cohort)
    assert list(importance.index[:3]) == ["positive_nodes", "vascular_invasion", "neoadjuvant"]
    assert importance["vascular_invasion"] > 1.25 * importance["neoadjuvant"]
    assert importance["response"] < 0.01 * importance.sum()


def test_nacrt_gives_better_pathology_but_no_less_recurrence(cohort):
    nacrt, nact = cohort.query("neoadjuvant == 'NACRT'"), cohort.query("neoadjuvant == 'NACT'")
    for adverse in ("positive_nodes > 0", "margin == 'R1'", "vascular_invasion == 'yes'", "response == 'TRG3-5'"):
        assert share(nacrt, adverse) < share(nact, adverse) - 0.1
    assert share(nacrt, "ypt == 'ypT0'") > 2 * share(nact, "ypt == 'ypT0'")
    assert 0 < nacrt["true_risk"].mean() - nact["true_risk"].mean() < 0.05


def test_columns_and_written_values(cohort):
    assert list(cohort) == [*PREDICTORS, "early_recurrence", "true_risk"]
    assert list(cohort.select_dtypes("integer")) == ["age", "positive_nodes", "nodes_examined"]
    assert {column: set(values) for column, values in cohort.select_dtypes(exclude="number").items()} == {
        "sex": {"male", "female"},
        "site": {"oesophagus", "GOJ"},
        "neoadjuvant": {"NACT", "NACRT"},
        "response": {"TRG1-2", "TRG3-5"},
        "ypt": {"ypT0", "ypT1", "ypT2", "ypT3", "ypT4"},
        "vascular_invasion": {"no", "yes"},
        "margin": {"R0", "R1"},
        "grade": {"well", "moderate", "poor"},
        "early_recurrence": {"no", "yes"},
    }


def test_no_patient_is_impossible(cohort):
    assert share(cohort, "0 <= positive_nodes <= nodes_examined") == 1
    assert share(cohort, "1 <= nodes_examined <= 200 and 18 <= age <= 100 and 0 < true_risk < 1") == 1
    no_tumour = cohort.query("ypt == 'ypT0'")
    assert share(no_tumour, "response == 'TRG1-2' and margin == 'R0' and vascular_invasion == 'no'") == 1


def test_unusual_reports_are_rare(cohort):
    assert 0 < share(cohort.query("ypt in ['ypT1', 'ypT2']"), "margin == 'R1'") < 0.05
    assert share(cohort.query("ypt == 'ypT4'"), "response == 'TRG1-2'") < 0.02
    assert 0.001 < share(cohort, "positive_nodes > 20") < 0.02


@pytest.mark.parametrize(
    ("field", "worsening"),
    [
        ("positive_nodes", [0, 1, 2, 7, 30]),
        ("ypt", ["ypT0", "ypT1", "ypT2", "ypT3", "ypT4"]),
        ("vascular_invasion", ["no", "yes"]),
        ("margin", ["R0", "R1"]),
        ("grade", ["well", "moderate", "poor"]),
    ],
)
def test_worse_pathology_raises_the_true_risk(cohort, field, worsening):
    risks = [simulator.true_risk(cohort.head(200).assign(**{field: level})) for level in worsening]
    assert (np.diff(risks, axis=0) > 0).all()


def test_a_logistic_regression_recovers_the_stated_odds_ratios(cohort):
    levels = pd.get_dummies(cohort[PREDICTORS].select_dtypes(exclude="number"), drop_first=True)
    terms = levels.assign(
        nodes=np.log2(1 + cohort["positive_nodes"]), examined=np.log2(cohort["nodes_examined"]), age=cohort["age"] / 10
    )
    fit = LogisticRegression(C=1e6, solver="newton-cholesky").fit(terms, cohort["early_recurrence"] == "yes")
    fitted = dict(zip(terms, np.exp(fit.coef_[0]), strict=True))
    for column, name in {
        "nodes": "positive_nodes",
        "vascular_invasion_yes": "vascular_invasion",
        "margin_R1": "r1",
        "grade_poor": "poor_grade",
        "examined": "nodes_examined",
        "age": "age",
    }.items():
        assert fitted[column] == pytest.approx(evidence.value(f"odds_ratio.{name}"), rel=0.04)


def test_the_seed_decides_the_sample():
    first = simulator.simulate(50, seed=3)
    pd.testing.assert_frame_equal(first, simulator.simulate(50, seed=3))
    assert not first.equals(simulator.simulate(50, seed=4))


def test_a_patient_does_not_depend_on_the_rest_of_the_sample(cohort):
    columns = [*PREDICTORS, "true_risk"]
    pd.testing.assert_frame_equal(simulator.simulate(5, seed=1)[columns], cohort.head(5)[columns])


def test_an_empty_cohort_is_refused():
    with pytest.raises(ValueError, match="at least 1"):
        simulator.simulate(0, seed=1)


def test_demo_cohort_has_the_published_shape_and_its_own_patients(cohort):
    demo = simulator.demo_cohort(seed=1)
    assert list(demo) == ["id", "centre", *PREDICTORS, "early_recurrence"]
    assert (len(demo), demo["id"].nunique(), demo["id"].iloc[0]) == (812, 812, "SIM-001")
    assert set(demo["centre"]) == set("ABCDEFG")
    assert (demo["centre"] == "G").sum() == 162
    assert not (demo[PREDICTORS] == cohort.head(812)[PREDICTORS]).all(axis=1).any()


def test_redrawn_evidence_moves_the_overall_rate_only_by_its_own_uncertainty(cohort):
    patients = cohort.head(20_000)
    errors = simulator.log_odds_errors(patients, draws=500, seed=1)
    assert errors.shape == (500, 20_000)
    rates = expit(logit(patients["true_risk"].to_numpy()) + errors).mean(axis=1)
    assert np.quantile(rates, [0.025, 0.5, 0.975]) == pytest.approx([0.260, 0.291, 0.323], abs=0.008)


def test_redrawn_odds_ratio_spans_its_stated_range(cohort):
    pair = cohort.iloc[[0, 0]].assign(vascular_invasion=["no", "yes"])
    errors = simulator.log_odds_errors(pair, draws=2000, seed=1)
    stated = evidence.parameter("odds_ratio.vascular_invasion")
    redrawn = stated.value * np.exp(errors[:, 1] - errors[:, 0])
    assert np.quantile(redrawn, [0.025, 0.975]) == pytest.approx([stated.low, stated.high], rel=0.05)


def test_comparison_reports_the_cohort_it_is_given(cohort):
    rows = {row["label"]: row for row in simulator.published_against_simulated(cohort.query("sex == 'male'"))}
    assert rows["Male"] == {"label": "Male", "published": "84.6%", "simulated": "100.0%"}
    assert rows["Rank in importance: positive nodes"]["simulated"] == "1 of 11"


def test_parameters_are_plain_data_each_sourced_or_marked_an_assumption():
    parameters = json.loads(json.dumps(to_json(evidence.parameters())))
    assert len({parameter["label"] for parameter in parameters}) == len(parameters) > 0
    for parameter in parameters:
        assert list(parameter) == ["label", "value", "low", "high", "source", "assumption", "note"]
        assert parameter["note"] if parameter["assumption"] else parameter["source"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"range": None}, "lacks range"),
        ({"value": 3}, "has the value 3, outside its range"),
        ({"sources": ["other"]}, "cites other"),
        ({"sources": []}, "needs a source"),
        ({"assumption": True}, "is an assumption, so its note"),
    ],
)
def test_a_faulty_parameter_is_refused_by_name(tmp_path, change, message):
    entry = {"label": "Male", "value": 1, "range": [0, 2], "assumption": False, "sources": ["paper"], "note": ""}
    lines = [f"{key} = {json.dumps(setting)}" for key, setting in (entry | change).items() if setting is not None]
    path = tmp_path / "evidence.toml"
    path.write_text("\n".join(["[cohort.male]", *lines, "[sources]", 'paper = "A paper."']))
    with pytest.raises(ValueError, match=f"cohort.male {message}"):
        evidence.read(path)
