import gzip
import json

import numpy as np
import pandas as pd
import pytest
from toy import STUDY, STUDY_TEXT, toy_frame

from eroc.analyses.marker_samples import joined, own_outcome
from eroc.analyses.markers import Plan
from eroc.arrays import expit, logit
from eroc.errors import ErocError
from eroc.fitting.markers import wide
from eroc.fitting.markers.filters import near_zero_variance, passes_filters
from eroc.fitting.markers.pairs import Ranks, fit_signature
from eroc.fitting.workers import Workers
from eroc.metrics.trials import precision_gain
from eroc.reading.cohort_reader import read_cohort
from eroc.reading.mapping import NO_MAPPING
from eroc.reading.markers import read_markers
from eroc.reading.outcomes import Outcomes
from eroc.reading.tables import Table
from eroc.reports.markers import conclusion, tree_chart
from eroc.risk.signature import parse_signature
from eroc.workflows.markers import analyse


@pytest.fixture(autouse=True)
def small_forests(monkeypatch):
    monkeypatch.setattr(wide, "TREES", 40)


def genes(samples, count, seed, signal=0.0):
    """The outcome depends on whether the most variable gene is above the steadiest."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(samples, count)) * np.linspace(0.1, 2, count)).add_prefix("g")
    flipped = frame["g0"] < frame[f"g{count - 1}"]
    outcome = (random.random(samples) < expit(signal * (flipped - 0.5))).astype(int)
    return frame.assign(id=[f"S{seed}-{number}" for number in range(samples)], y=outcome)


def read(frame, outcome="y", **options):
    return read_markers(frame.to_csv(index=False, **options).encode(), outcome, NO_MAPPING)


def result_of(samples, pairs):
    return analyse(samples, None, Plan(pairs, repeats=1), Workers(1), "")[0]


def test_filters_leave_no_close_pair_and_no_flat_column():
    random = np.random.default_rng(0)
    values = random.normal(size=(200, 30))[:, random.integers(30, size=1100)] + random.normal(0, 0.2, (200, 1100))
    values[:, :3] = np.column_stack([np.ones(200), np.arange(200) < 9, np.arange(200) < 11])
    kept = passes_filters(values)
    assert near_zero_variance(values).nonzero()[0].tolist() == [0, 1]
    assert 30 < kept.sum() < 200
    assert np.abs(np.triu(np.corrcoef(values[:, kept].T), 1)).max() <= 0.95 + 1e-6


@pytest.mark.parametrize("pairs", [False, True])
def test_noise_reads_as_chance_and_signal_does_not(pairs):
    noise = result_of(own_outcome(read(genes(300, 150, seed=1)), "y"), pairs)
    assert noise.headline.auc.estimate == pytest.approx(0.5, abs=0.09)
    assert "not shown to predict" in conclusion(noise)
    assert result_of(own_outcome(read(genes(300, 20, seed=2, signal=4)), "y"), pairs).headline.auc.low > 0.7


@pytest.mark.parametrize(("effect", "verdict"), [(0, "little or nothing"), (1.5, "The markers add to")])
def test_added_value_is_found_only_where_it_exists(effect, verdict):
    random, frame, table = np.random.default_rng(3), toy_frame(500, seed=3, missing=0.1), genes(500, 10, seed=3)
    outcome = random.random(500) < expit(logit(frame["true_risk"]) + effect * table["g5"])
    cohort = read_cohort(Table(frame.assign(early_relapse=outcome).iloc[2:]), STUDY)
    markers = read(table.assign(id=frame["id"]).drop(columns="y").iloc[-2::-1])
    result, files, left_out = analyse(joined(markers, cohort), None, Plan(repeats=1), Workers(1), "")
    assert verdict in conclusion(result)
    assert left_out["Samples with no usable patient in the cohort"] == ["PATIENT-00001", "PATIENT-00000"]
    assert left_out["Patients with no sample"] == ["PATIENT-00499"]
    assert b"PATIENT-" not in files["report.html"] + files["metrics.json"]
    assert json.loads(files["metrics.json"])["details"]["left_out"]["Patients with no sample"] is None
    assert b"Patients with no sample: under 5." in files["report.html"]


@pytest.mark.parametrize("seed", range(3))
def test_a_signature_is_unchanged_by_rescaling_each_sample(seed):
    markers, random = read(genes(120, 200, seed, signal=4)), np.random.default_rng(seed)
    rescaled = np.exp(markers.values * random.uniform(0.1, 3, (120, 1))) + random.normal(0, 9, (120, 1))
    training = wide.Targets(markers.outcome, np.ones(120))
    signature, again = (
        fit_signature(Ranks.of(markers.names, values), training) for values in (markers.values, rescaled)
    )
    assert signature == again == parse_signature(signature.to_json().encode())
    used = [markers.names.index(name) for name in signature.markers]
    np.testing.assert_array_equal(signature.risks(markers.values[:, used]), signature.risks(rescaled[:, used]))


def test_a_saved_signature_scores_new_samples_as_its_test_did(command, tmp_path):
    test = genes(100, 20, seed=5, signal=4)
    genes(150, 20, seed=4, signal=4).to_csv(tmp_path / "train.csv", index=False)
    test.iloc[:, ::-1].to_csv(tmp_path / "test.csv", index=False)
    test.drop(columns="y").set_index("id").T.to_csv(tmp_path / "new.csv")
    train = [
        "markers",
        tmp_path / "train.csv",
        "--outcome",
        "y",
        "--pairs",
        "--repeats",
        1,
        "--out",
        tmp_path,
        "--test",
    ]
    assert command(*train, tmp_path / "test.csv")[0] == 0
    score = ["markers", tmp_path / "new.csv", "--transposed", "--signature", tmp_path / "signature.json"]
    assert command(*score, "--out", tmp_path)[0] == 0
    metrics, scores = json.loads((tmp_path / "metrics.json").read_text()), pd.read_csv(tmp_path / "scores.csv")
    assert scores["id"].equals(test["id"])
    assert (metrics["n"], metrics["brier"]["estimate"]) == (
        100,
        pytest.approx(((scores["risk"] - test["y"]) ** 2).mean()),
    )
    assert "is also a training sample" in command(*train, tmp_path / "train.csv")[2]


def test_pairs_are_compared_with_a_cohort_whose_study_has_the_outcome(command, tmp_path):
    frame = toy_frame(120, seed=6)
    frame.to_csv(tmp_path / "cohort.csv", index=False)
    genes(120, 10, seed=6).assign(id=frame["id"], days=frame["true_risk"]).drop(columns="y").to_csv(
        tmp_path / "genes.csv"
    )
    (tmp_path / "study.toml").write_text(STUDY_TEXT)
    cohort = ["--cohort", tmp_path / "cohort.csv", "--study", tmp_path / "study.toml", "--repeats", 1, "--workers", 1]
    status, _, messages = command("markers", tmp_path / "genes.csv", "--pairs", "--out", tmp_path, *cohort)
    assert status == 0
    assert "'days' (set aside)" in messages
    assert "Clinical fields alone" in (tmp_path / "report.html").read_text()


def test_identifiers_are_never_markers():
    random = np.random.default_rng(7)
    numbers = {
        name: random.choice(9999, 20, replace=False) for name in ("ID", "sample_id", "ScanID", "MRN", "BID", "ID1")
    }
    frame = pd.DataFrame(numbers).assign(
        order=random.permutation(20), scanner="GE", time_to_relapse=random.random(20), glcm_Id=random.random(20), y=1
    )
    assert read(frame).names == ["BID", "ID1", "glcm_Id"]


def test_a_table_as_people_save_it_reads_the_same():
    frame = genes(30, 4, seed=8)
    frame.iloc[3, 1] = np.nan
    saved = frame.to_csv(index=False, sep=";", decimal=",", na_rep="n/a")
    for content in (f"Genes\n\n{saved}".encode("utf-16"), gzip.compress(saved.encode())):
        np.testing.assert_allclose(read_markers(content, "Y", NO_MAPPING).values, frame.iloc[:, :4])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,y,a\n1,1,2\n2,0,high\n3,0,4", "Row 3: a is 'high'"),
        ("id,y,a\n1,1,2\n2,0,inf\n3,0,4", "Row 3: a is 'inf'"),
        ("id,y,a\n1,1,2\n1,0,3", "duplicate id"),
        ("sample,patient,y,a\n1,P,1,2\n2,p,1,3", "duplicate id"),
        ("id,y,a,A\n1,1,2,3", "More than one column"),
        ("id,y,a\n1,1,2\n2,2,3", "coded 1 and 2"),
        ("id;y;a\n1;1;1,234\n2;0;987", "decimals or thousands"),
        ("id,y,a\n1,1,x", "no numeric marker"),
        ("id,z,a\n1,1,2", "no column 'y'"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(text, message):
    with pytest.raises(ErocError, match=message):
        own_outcome(read_markers(text.encode(), "y", NO_MAPPING), "y")


def test_simulated_trials_confirm_the_precision_gain():
    random = np.random.default_rng(9)
    risk = expit(random.normal(-1, 1.4, (6000, 400)))
    stated = precision_gain(Outcomes((random.random(10_000) < risk.flat[:10_000]) * 1.0), risk.flat[:10_000], 0)
    arm = np.arange(400) % 2
    outcome = (random.random(risk.shape) < expit(logit(risk) - 0.3 * arm)).astype(float)
    design = np.stack([np.ones(risk.shape), np.broadcast_to(arm, risk.shape), risk], axis=1)
    adjusted = np.linalg.solve(design @ design.transpose(0, 2, 1), design @ outcome[..., None])[:, 1]
    unadjusted = outcome[:, 1::2].mean(axis=1) - outcome[:, ::2].mean(axis=1)
    assert 1 - adjusted.var() / unadjusted.var() == pytest.approx(stated.estimate, abs=0.025)
    assert stated.low > 0.2


@pytest.mark.parametrize(
    "header", ["RFStime", "OS.time", "days_to_death", "futime", "PFI", "Years", "DMFS_5y", "Dead", "X", "Unnamed: 0.1"]
)
def test_follow_up_and_row_numbers_are_set_aside(header):
    numbers = np.random.default_rng(0).choice(3000, 40, replace=False)
    assert header in read(genes(40, 4, seed=1).assign(**{header: numbers})).ignored


def test_row_numbers_with_gaps_are_known_under_any_header():
    numbers = np.random.default_rng(0).choice(300, 200, replace=False)
    assert read(genes(200, 2, seed=1).assign(a=numbers, b=9 * np.sort(numbers))).names == ["g0", "g1"]


@pytest.mark.parametrize("counts", [False, True])
def test_genes_and_features_stay_markers(counts):
    names = ["TIMELESS", "OSM", "OS9", "ID1", "XIST", "EFS", "TTR", "DSS1", "PID1", "X", "TimeToPeak", "age_years"]
    values = np.random.default_rng(0).lognormal(6, 1, (40, len(names)))
    assert read(pd.DataFrame(values.round() if counts else values, columns=names)).names == names


def test_the_radiomic_feature_id_is_not_the_identifier():
    frame = genes(30, 2, seed=1).rename(columns={"g0": "Id"})
    assert read(frame).names == ["Id", "g1"]
    assert read(frame).ids.tolist() == frame["id"].tolist()
    assert not any(read(frame.drop(columns="id")).ids)


@pytest.fixture
def run_pairs(command, tmp_path):
    def run(frame, *options, answers=None):
        frame.to_excel(tmp_path / "in.xlsx", sheet_name="Genes", index=False)
        (tmp_path / "mapping.json").write_text(json.dumps(answers or {}))
        usual = ["--outcome", "y", "--pairs", "--repeats", 1, "--mapping", tmp_path / "mapping.json"]
        status, _, messages = command("markers", tmp_path / "in.xlsx", "--out", tmp_path / "out", *usual, *options)
        return status, messages

    return run


def test_a_lone_perfect_column_is_asked_about(run_pairs):
    frame = genes(60, 6, seed=1)
    frame["q7"] = frame["g0"] - frame["y"]
    status, messages = run_pairs(frame)
    assert status == 2
    assert "'q7' alone predicts" in messages
    assert "'q7' (set aside)" in run_pairs(frame, answers={"ignore": ["q7"]})[1]
    assert run_pairs(frame, "--keep", "q7")[0] == 0


def test_days_of_follow_up_under_a_strange_header_are_asked_about(run_pairs):
    frame = genes(60, 6, seed=1)
    frame["t2e"] = np.random.default_rng(0).integers(1, 1000, 60) + 500 * (1 - frame["y"])
    status, messages = run_pairs(frame)
    assert status == 2
    assert "'t2e' alone predicts the outcome well, in whole numbers" in messages


def test_copies_count_once_and_chance_matches_do_not():
    frame = genes(60, 6, seed=1).drop(columns="id")
    assert len(own_outcome(read(pd.concat([frame] * 3)), "y").outcomes) == 60
    assert len(own_outcome(read((frame > 0).astype(int)), "y").outcomes) == 60


def test_a_patient_gives_one_sample_and_is_in_one_file(run_pairs, tmp_path):
    frame = genes(120, 6, seed=1).assign(donor=[f"D{number // 2}" for number in range(120)])
    genes(60, 6, seed=2).assign(donor=[f"d{number + 50}" for number in range(60)]).to_csv(tmp_path / "test.csv")
    test = ["--test", tmp_path / "test.csv"]
    assert "duplicate id, 'D0'" in run_pairs(frame)[1]
    assert "also in the training file" in run_pairs(frame.iloc[::2], *test)[1]
    assert run_pairs(frame, *test, answers={"answers": {"repeats": "drop"}})[0] == 0
    metrics = json.loads((tmp_path / "out" / "metrics.json").read_text())
    assert (metrics["details"]["samples"], metrics["n"]) == (60, 50)


def test_the_report_names_its_sheet_and_has_no_small_count(run_pairs, tmp_path):
    assert "Read the sheet 'Genes'" in run_pairs(genes(60, 6, seed=1).assign(y=[1, 0, 0, 0] * 15))[1]
    details = json.loads((tmp_path / "out" / "metrics.json").read_text())["details"]
    assert details["sheet"] == "Genes"
    assert details.keys().isdisjoint({"filters", "learners", "added_value"})
    assert details["curves"]["Held-out quarter"]["events"] == 5
    assert "thresholds" not in details["curves"]["Training"]
    assert "n = " not in json.dumps(tree_chart(parse_signature((tmp_path / "out" / "signature.json").read_bytes())))


def test_a_signature_of_format_1_opens():
    root = {"risk": 0.5, "samples": 20, "lower": "a", "higher": "b", "yes": 1, "no": 2}
    leaves = [{"risk": risk, "samples": 10, "lower": "", "higher": "", "yes": 0, "no": 0} for risk in (0.8, 0.2)]
    signature = parse_signature(json.dumps({"outcome": "y", "nodes": [root, *leaves], "format": 1}).encode())
    assert signature.risks(np.array([[1.0, 2.0], [2.0, 1.0]])).tolist() == [0.8, 0.2]
