"""Risk over time in the calculator, the patient's view, the letter, the PDF and the API."""

import dataclasses
import html
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from forms import answer, form, problems
from streamlit.testing.v1 import AppTest
from test_handout import DAY, printed

import eroc
from eroc.consultation import wording
from eroc.consultation.letter import letter_paragraph
from eroc.consultation.timeline_figure import timeline_figure
from eroc.errors import ErocError
from eroc.locations import APP_ROOT
from eroc.risk.engine import NO_CURVE
from eroc.study.definition import Example
from eroc.web import SHELL
from eroc.web.calculator.form import CLEAR_MONTHS
from eroc.web.server import serving
from eroc.workflows import api
from eroc.workflows.assess import assess

FOLDER = Path(__file__).parents[1] / "frozen/format-1-curve"  # its follow-up reaches 56 whole months
PATIENT = {"drug": "B", "marker": "0.5", "lesions": "2", "size": "large"}
TIMES = {"6 months": 182, "1 year": 365, "2 years": 730, "3 years": 1096, "4 years": 1461}
START = "From the start, not counting the time clear so far:"
NOW = "From now (alive and clear at 6 months)"


@pytest.fixture(scope="module")
def toy():
    return eroc.load(FOLDER)


def curve(model, days, clear_days=0, patient=PATIENT):
    return model.curve(pd.DataFrame([patient]), days, clear_days).iloc[0].tolist()


def expected_rows(model, worded):
    """For a patient clear at 6 months."""
    start, now = ([worded(risk) for risk in curve(model, TIMES.values(), clear)] for clear in (0, 183))
    return " ".join(" ".join(row) for row in zip(TIMES, start, ["already reached", *now[1:]], strict=True))


def calculator(monkeypatch, model, patient):
    monkeypatch.setattr(serving, "served_model", lambda: model)
    return answer(AppTest.from_file(SHELL, default_timeout=120), patient)


def text(app):
    assert not app.exception
    markup = " ".join(element.proto.body for element in app.get("html"))
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", markup)).split())


def clear_at(app, months):
    return answer(app, {CLEAR_MONTHS: months})


def press(app, label):
    return next(button for button in app.button if button.label.startswith(label)).click().run()


@pytest.mark.parametrize(("days", "words"), [(30, "30 days"), (100, "100 days"), (182, "6 months"), (1825, "5 years")])
def test_a_time_is_named_only_as_what_it_is(days, words):
    assert wording.exact_period(days) == words


@pytest.mark.parametrize("months", [1, 6, 11, 12, 24, 47, 48, 55])
def test_the_figures_are_the_models_and_meet_the_headline(toy, months):
    random = np.random.default_rng(months)
    patient = PATIENT | {"lesions": int(random.integers(6)), "marker": random.normal() if months % 2 else None}
    result = assess(toy, patient, str(months))
    start, now = result.timeline.curves
    clear_days = round(months * 365.25 / 12)
    assert start.quoted[365] == result.risk
    assert min(now.quoted) > clear_days
    assert (now.days[0], now.risks[0]) == (clear_days, 0)
    for each, clear, line in zip([start, now], [0, clear_days], timeline_figure(result.timeline).data, strict=True):
        assert list(each.quoted.values()) == pytest.approx(curve(toy, each.quoted, clear, patient))
        assert list(line.y) == pytest.approx(curve(toy, line.x, clear, patient))
        assert (line.name, line.x[-1]) == (each.name, toy.curves.days[-1])


@pytest.mark.parametrize(
    ("typed", "message"),
    [("56", "only 56 months"), ("900", "only 56 months"), *((bad, "whole number") for bad in ["-1", "1.5", "nan"])],
)
def test_a_time_that_cannot_be_used_gives_a_message_and_no_risk_from_now(toy, typed, message):
    result = assess(toy, PATIENT, typed)
    assert message in result.timeline.problem
    letter = letter_paragraph(result, DAY)
    assert letter.startswith(START)
    assert "No risk from now can be given" in letter
    assert "From now" not in letter


def test_the_letter_and_the_pdf_say_which_risk_is_which(toy):
    result = assess(toy, PATIENT, "6")
    letter, (page, smallest) = letter_paragraph(result, DAY), printed(result)
    half, now = wording.percent(*curve(toy, [182])), wording.percent(*curve(toy, [365], 183))
    headline = wording.percent(result.risk)
    assert letter.startswith(f"{START} the estimated risk of relapse within a year is {headline}")
    assert f"From the start, the risk of relapse is {half} by 6 months, {headline} by 1 year," in letter
    assert f"From now, being alive and clear at 6 months, the remaining risk is {now} by 1 year after the" in letter
    assert f"From the start {NOW} {expected_rows(toy, wording.people)}" in page
    assert page.count(START) == 2
    assert smallest >= 7
    for words in (letter, page):
        assert "have no interval" in words
        assert "An earlier death counts as no relapse." in words
        assert not re.search("oesoph|surgery|cancer|recurrence", words)


def test_the_study_names_the_start_of_follow_up(monkeypatch, toy):
    study = dataclasses.replace(toy.study, outcome=dataclasses.replace(toy.study.outcome, origin="first dose"))
    model = dataclasses.replace(toy, study=study)
    result, app = assess(model, PATIENT, "6"), clear_at(calculator(monkeypatch, model, PATIENT), "6")
    chart, help_text = app.get("plotly_chart")[0].proto.spec, form(app)["markup"]
    for words in (letter_paragraph(result, DAY), printed(result)[0], text(app), chart, help_text):
        assert "from first dose" in words
        assert "the start" not in words


def test_deaths_are_mentioned_only_where_they_compete(toy):
    study = dataclasses.replace(toy.study, outcome=dataclasses.replace(toy.study.outcome, competing=""))
    assert "death" not in letter_paragraph(assess(dataclasses.replace(toy, study=study), PATIENT), DAY)


def test_the_calculator_and_the_patients_view_add_the_risk_from_now(monkeypatch, toy):
    app = calculator(monkeypatch, toy, PATIENT)
    assert f"1 year {wording.percent(toy.predict(pd.DataFrame([PATIENT])).risk[0])} 2 years" in text(app)
    assert "From now" not in text(app)
    assert START not in text(app)
    assert f"From the start {NOW} {expected_rows(toy, wording.percent)}" in text(clear_at(app, "6"))
    view = text(press(app, "Show the patient"))
    assert f"From the start {NOW} {expected_rows(toy, wording.people)}" in view
    assert view.count(START) == 2
    assert "reaches only 56 months" in problems(clear_at(app, "60"))
    assert "From now" not in text(app)
    app.session_state["result-chart"] = "Why this risk"
    assert "From the average to this patient" in text(app.run())


def test_the_time_clear_does_not_pass_to_the_next_patient(monkeypatch, toy):
    study = dataclasses.replace(toy.study, examples=[Example(name="Next", patient=PATIENT)])
    app = clear_at(calculator(monkeypatch, dataclasses.replace(toy, study=study), PATIENT), "6")
    app.switch_page(str(APP_ROOT / "pages/examples.py")).run()
    assert CLEAR_MONTHS not in form(press(app, "Open in calculator"))["typed"]
    assert "Risk of relapse over time" in text(app)


def test_without_a_curve_the_calculator_says_what_one_needs(monkeypatch, toy):
    app = calculator(monkeypatch, dataclasses.replace(toy, curves=None), PATIENT)
    assert NO_CURVE in text(app)
    assert CLEAR_MONTHS not in form(app)["markup"]
    assert not app.tabs


def test_showing_a_curve_imports_no_training_or_pdf_library():
    script = f"""
import os, sys
from streamlit.testing.v1 import AppTest
os.environ["EROC_MODEL"] = {str(FOLDER)!r}
app = AppTest.from_file({str(SHELL)!r}, default_timeout=120)
from eroc.web.calculator.form import ENTRIES, Entries
app.session_state[ENTRIES] = Entries({PATIENT | {CLEAR_MONTHS: "6"}!r})
assert "From now" in app.run().get("plotly_chart")[0].proto.spec
print(sorted(sys.modules.keys() & {{"scipy.stats", "sklearn", "xgboost", "shap", "reportlab"}}))
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=300)
    assert result.stdout.strip() == "[]", result.stderr


def ask(model, **request):
    patients = [PATIENT | {"lesions": "many"}, PATIENT]
    return json.loads(api.answer(model, json.dumps({"patients": patients, **request}).encode()))["results"]


@pytest.mark.parametrize("asked", [{}, {"days": [900, 0, 365.5]}, {"days": [100, 730], "clear_days": 183}])
def test_the_api_gives_the_models_curve(toy, asked):
    refused, scored = ask(toy, **asked)
    days = asked.get("days", [182, 365, 730, 1096])
    assert refused["curve"] is None
    assert [point["day"] for point in scored["curve"]] == days
    assert [point["risk"] for point in scored["curve"]] == pytest.approx(curve(toy, days, asked.get("clear_days", 0)))


@pytest.mark.parametrize("asked", [{"days": [9000]}, {"days": ["365"]}, {"clear_days": 9000}, {"clear_days": -1}])
def test_the_api_refuses_days_outside_follow_up(toy, asked):
    with pytest.raises(ErocError, match="as far as follow-up supports"):
        ask(toy, **asked)
