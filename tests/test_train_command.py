import hashlib
import json
import re

import numpy as np
import pandas as pd
import pytest
from toy import STUDY_TEXT, toy_frame

import eroc
from eroc.cli.main import main
from eroc.reports.coefficients import coefficient_blocks
from eroc.versions import software_versions


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    (folder / "study.toml").write_text(STUDY_TEXT)
    return folder


@pytest.fixture(scope="module")
def frame():
    frame = toy_frame(300, seed=1, missing=0.1).astype({"lesions": object})
    frame.loc[0, "lesions"], frame.loc[1, "early_relapse"] = "SECRET", ""
    frame["centre"] = frame["centre"].replace("North", "<script>North</script>")
    return frame


@pytest.fixture(scope="module")
def trained(home, frame):
    frame.to_csv(home / "cohort.csv", index=False)
    words = ["train", home / "cohort.csv", "--study", home / "study.toml", "--out", home / "model"]
    words += ["--predictions", home / "held-out.csv"]
    assert main([*map(str, words), "--resamples=20", "--folds=2", "--workers=1"]) == 1  # one row is refused
    return home / "model"


def test_the_model_learns_the_truth_and_respects_directions(trained):
    model, fresh = eroc.load(trained), toy_frame(2000, seed=2)
    assert np.sqrt(np.mean((model.score(fresh) - fresh["true_risk"]) ** 2)) < 0.1
    assert (model.score(fresh.assign(marker=fresh["marker"] + 0.3)) <= model.score(fresh) + 1e-12).all()
    assert (model.score(fresh.assign(lesions=fresh["lesions"] + 1)) >= model.score(fresh) - 1e-12).all()
    assert model.engine.base_risk == pytest.approx(
        model.predict(toy_frame(300, 1, missing=0.1))["risk"].mean(), abs=0.005
    )
    explanation = model.explain(fresh.head(5))
    np.testing.assert_allclose(explanation.base_values + explanation.values.sum(1), model.score(fresh.head(5)))


def test_metrics_hold_the_cross_validated_headline(trained):
    metrics = json.loads((trained / "metrics.json").read_text())
    assert metrics["n"] == 298
    for name in ("auc", "brier", "log_loss", "observed_expected", "calibration_intercept", "calibration_slope"):
        assert metrics[name]["low"] < metrics[name]["estimate"] < metrics[name]["high"]
    details = metrics["details"]
    assert 0.6 < metrics["auc"]["estimate"] < details["bootstrap"]["models"]["Ensemble"]["auc"]["apparent"]
    assert dict(details["flow"]["exclusions"]) == {"Outcome not recorded": 1, "No usable value for lesions": 1}
    assert [centre["patients"] for centre in details["by_centre"]["centres"]] == [149, 149]
    assert all(sum(shares.values()) == pytest.approx(100, abs=0.1) for shares in details["importance"].values())


def test_reports_follow_the_study_and_keep_text_as_text(trained):
    report = re.sub(r"<script>.*</script>", "", (trained / "report.html").read_text(), flags=re.DOTALL)
    card = (trained / "MODEL_CARD.md").read_text()
    for text in (report, card):
        assert not re.search("oesophag|recurrence|simulated|<b>", text, re.IGNORECASE)
        for words in ("relapse within a year", ".632+", "Hosmer-Lemeshow", "Riley", "fitted to 298 patients"):
            assert words in text
    assert "&lt;script&gt;North" in report


def test_the_held_out_predictions_give_the_headline_and_the_decision_curve(trained, home, frame):
    metrics = json.loads((trained / "metrics.json").read_text())
    rows = pd.read_csv(home / "held-out.csv")
    assert rows["id"].tolist() == frame["id"][2:].tolist()
    assert set(rows["fold"]) == {1, 2}
    assert ((rows["risk"] - rows["outcome"]) ** 2).mean() == pytest.approx(metrics["brier"]["estimate"])
    treated = rows["outcome"][rows["risk"] >= 0.2]
    benefit = (treated.sum() - (1 - treated).sum() * 0.2 / 0.8) / len(rows)
    assert metrics["details"]["net_benefit"]["This model"][19] == pytest.approx(benefit)


def test_the_files_hash_and_the_versions_are_in_the_reports_but_not_the_model(trained, home):
    digest = hashlib.sha256((home / "cohort.csv").read_bytes()).hexdigest()
    details = json.loads((trained / "metrics.json").read_text())["details"]
    assert details["file_hash"] == digest
    assert details["software"] == software_versions()
    assert "median_follow_up_days" not in details
    report = (trained / "report.html").read_text()
    for words in (digest, f"numpy {np.__version__}", "TRIPOD+AI", "decision curve", "one learner of three"):
        assert words in report
    assert not re.search(f"{digest}|numpy", (trained / "manifest.json").read_text())


def test_the_printed_coefficients_give_the_elastic_nets_log_odds(trained):
    model = eroc.load(trained)
    _, grid, _ = coefficient_blocks(model)
    values = {
        "1": 1,
        "1 if A, otherwise 0": 0,
        "1 if B, otherwise 0": 1,
        "1 if C, otherwise 0": 0,
        "The value": -1.5,
        "ln(1 + count)": np.log(4),
        "0 if small; 1 if medium; 2 if large": 2,
    }
    by_hand = sum(values[coding] * float(coefficient) for _, coding, coefficient in grid.rows)
    assert by_hand == pytest.approx(model.ensemble.learners.log_odds(np.array([[1, -1.5, 3, 2]]))[0, 0], abs=1e-3)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("new/rows.csv", "inside a model folder"),
        ("other/../new/deeper/rows.csv", "inside a model folder"),
        ("link/rows.csv", "inside a model folder"),
        ("old/rows.csv", "inside a model folder"),
        ("in.csv", "would overwrite it. Choose another --predictions"),
        ("new", "is a folder"),
        ("in.csv/rows.csv", "Cannot write"),
    ],
)
def test_an_unsafe_place_for_predictions_is_refused_before_the_file_is_read(command, trained, tmp_path, name, message):
    (tmp_path / "in.csv").write_text("not a cohort")
    (tmp_path / "link").symlink_to(tmp_path / "new")
    (tmp_path / "old").symlink_to(trained)
    status, _, said = command("train", tmp_path / "in.csv", "--out", tmp_path / "new", "--predictions", tmp_path / name)
    assert status == 2
    assert message in said
    assert not (tmp_path / "new").exists()


def test_the_folder_holds_no_patient(trained, frame):
    for path in trained.iterdir():
        assert not re.search(rb"PATIENT-|SECRET", path.read_bytes())
    background = eroc.load(trained).background
    assert background.merge(frame.drop(index=0).astype({"lesions": int}), on=list(background.columns)).empty
    for path in trained.glob("*.npz"):
        with np.load(path) as arrays:
            assert all(298 not in array.shape for array in arrays.values())


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda frame: frame.head(40), "Too few events"),
        (lambda frame: frame.assign(early_relapse="no"), "only one outcome class"),
        (lambda frame: pd.concat([frame, frame.tail(1)]), "Rows 301 and 302 have a duplicate id"),
        (lambda frame: frame.drop(columns="early_relapse"), "No outcome was found"),
        (lambda frame: frame.assign(lesions=""), "No row can be used"),
    ],
)
def test_an_unusable_cohort_is_refused_with_its_cause(command, home, frame, tmp_path, spoil, message):
    spoil(frame).to_csv(tmp_path / "in.csv", index=False)
    status, _, messages = command("train", tmp_path / "in.csv", "--study", home / "study.toml", "--out", tmp_path / "m")
    assert status == 2
    assert message in messages
    assert not (tmp_path / "m").exists()
