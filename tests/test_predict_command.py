import io

import numpy as np
import pandas as pd
import pytest

from eroc.locations import DEMO_COHORT


def read(text):
    return pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)


def test_command_agrees_with_python(command, model):
    status, output, messages = command("predict", DEMO_COHORT)
    demo, written = pd.read_csv(DEMO_COHORT), pd.read_csv(io.StringIO(output))
    assert status == 0
    pd.testing.assert_frame_equal(written[demo.columns], demo)
    np.testing.assert_allclose(written["risk"], model.predict(demo)["risk"], atol=1e-12)
    assert model.provenance.notice in messages


def test_rows_come_back_intact_and_a_bad_one_blocks_no_other(command, patient, tmp_path):
    rows = pd.concat([patient(id="007", risk="None"), patient(id="008", risk="high", age=400)])
    rows.to_csv(tmp_path / "in.csv", index=False)
    status, output, messages = command("predict", tmp_path / "in.csv", "--explain", "--out", tmp_path / "out.csv")
    written = read((tmp_path / "out.csv").read_text())
    assert (status, output) == (1, "")
    assert "Row 3: age: '400'" in messages
    assert written[["id", "risk_input"]].to_numpy().tolist() == [["007", "None"], ["008", "high"]]
    assert (written.filter(regex="^(shap_|base_risk|risk$)").iloc[1] == "").all()
    assert written.filter(regex="^(shap_|base_risk)").iloc[0].astype(float).sum() == pytest.approx(
        float(written["risk"][0])
    )


def test_when_nothing_can_be_done_the_status_is_2(command, patient, tmp_path):
    patient().drop(columns="margin").to_csv(tmp_path / "in.csv", index=False)
    for words, message in [
        ([tmp_path / "absent.csv"], "Cannot read"),
        ([tmp_path / "in.csv"], "No column was found for: margin"),
        ([tmp_path / "in.csv", "--out", tmp_path / "in.csv"], "is the input file"),
        ([DEMO_COHORT, "--model", tmp_path], "manifest.json is missing"),
    ]:
        status, output, messages = command("predict", *words)
        assert (status, output) == (2, "")
        assert message in messages


def test_tcga_refuses_exactly_the_rows_without_nodes(command, real_data):
    status, output, _ = command("predict", real_data / "tcga.csv")
    written = read(output)
    lacking = written["positive_nodes"] == ""
    assert (status, lacking.sum()) == (1, 10)
    assert (written["risk"] == "").equals(lacking)
    assert written["problem"].str.contains("positive_nodes").equals(lacking)
