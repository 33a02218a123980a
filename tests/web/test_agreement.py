"""The form, the list, the PDF, the command line, the API and Python give the same patients the same risk."""

import io

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from pypdf import PdfReader
from test_list_page import download

from eroc.cli.main import main

RISKS = ["risk", "risk_low", "risk_high"]


def test_every_interface_agrees(visit, server, reference, tmp_path, capsys):
    complete = reference.study.examples[1].patient
    patients = [complete, complete | {"grade": None, "positive_nodes": 7}]
    frame, file = pd.DataFrame(patients), tmp_path / "patients.csv"
    frame.to_csv(file, index=False)
    python = reference.predict(frame)[RISKS]
    worded = [[f"{each:.0%}" for each in row] for row in python.to_numpy()]
    assert worded[0] != worded[1]

    assert main(["predict", str(file)]) == 0
    command = pd.read_csv(io.StringIO(capsys.readouterr().out))
    page = visit("/patient_list")
    api = pd.DataFrame(page.request.post(f"{server.url}/api/v1/predict", data={"patients": patients}).json()["results"])
    page.locator("input[type=file]").set_input_files(file)
    listed = pd.read_csv(io.BytesIO(download(page, "Download CSV")))
    for results in (command, api, listed):
        np.testing.assert_allclose(results[RISKS], python, rtol=0, atol=1e-6)
        assert set(results["model"]) == {reference.byline}
    for row, (risk, _, _) in enumerate(worded):
        expect(page.locator(".eroc-patients .risk").nth(row)).to_have_text(risk)

    page.get_by_role("link", name="Worked examples").click()
    page.get_by_role("button", name="Open in calculator Example 2").click()
    for unknown, (risk, low, high) in enumerate(worded):
        if unknown:
            page.get_by_role("radiogroup", name="Differentiation").get_by_role("radio", name="Unknown").click()
            page.get_by_role("textbox", name="Positive nodes").fill("7")
        result = page.locator(".st-key-card-result")
        expect(result.locator(".eroc-risk")).to_have_text(risk)
        expect(result.locator(".eroc-interval")).to_have_text(f"95% interval {low} to {high}")
        page.get_by_role("button", name="Letter and PDF").click()
        (sheet,) = PdfReader(io.BytesIO(download(page, "Download the one-page PDF"))).pages
        assert f"{risk} (95% interval {low} to {high})" in " ".join(sheet.extract_text().split())
        page.get_by_role("button", name="Close").click()
        expect(page.get_by_role("dialog")).to_have_count(0)
