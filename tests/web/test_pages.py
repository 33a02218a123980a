"""What the pages show for given answers, without a browser."""

import dataclasses
import html
import json
import re
import subprocess
import sys

import pandas as pd
import pytest
from forms import answer, form, problems
from streamlit.testing.v1 import AppTest

from eroc.locations import APP_ROOT
from eroc.study.loading import parse_study
from eroc.web import SHELL
from eroc.web.calculator.form import UNKNOWN
from eroc.web.server import serving

EXAMPLES = str(APP_ROOT / "pages/examples.py")
PATIENT = {
    "sex": "male",
    "age": "66",
    "site": "oesophagus",
    "neoadjuvant": "NACRT",
    "response": "TRG3-5",
    "ypt": "ypT3",
    "vascular_invasion": "yes",
    "margin": "R0",
    "grade": "moderate",
    "positive_nodes": "3",
    "nodes_examined": "30",
}


@pytest.fixture
def app(monkeypatch, reference):
    monkeypatch.setattr(serving, "served_model", lambda: reference)
    return AppTest.from_file(SHELL, default_timeout=120).run()


def markup(app):
    return " ".join(element.proto.body for element in app.main.get("html") if "<script>" not in element.proto.body)


def text(app):
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", markup(app))).split())


def risks(app):
    return re.findall('class="eroc-risk">(.*?)<', markup(app))


def percentages(model, patient):
    result = model.predict(pd.DataFrame([patient])).iloc[0]
    return [f"{result[column]:.0%}" for column in ("risk", "risk_low", "risk_high")]


def test_it_starts_blank_and_says_who_it_is_for(app, reference):
    assert form(app)["typed"] == {}
    assert reference.study.population in form(app)["markup"]
    assert "%" not in text(app)


@pytest.mark.parametrize("blank", ["sex", "age", "ypt", "positive_nodes"])
def test_blank_is_not_unknown(app, reference, blank):
    answer(app, {name: value for name, value in PATIENT.items() if name != blank})
    assert f"Still to answer: {reference.study[blank].label}." in text(app)
    assert "%" not in text(app)
    assert "eroc-problem" not in markup(app)


def test_the_result_is_the_models_with_its_notice(app, reference):
    answer(app, PATIENT)
    risk, low, high = percentages(reference, PATIENT)
    assert f"{risk} risk of recurrence within a year of surgery 95% interval {low} to {high}" in text(app)
    assert f"Average across patients {reference.engine.base_risk:.0%} ypTNM stage (AJCC 8) IIIB" in text(app)
    for sentence in [reference.provenance.notice, reference.study.explanation_note, *reference.provenance.limits]:
        assert sentence in text(app)


def test_the_waterfall_and_its_words_add_up_to_the_number_shown(app, reference):
    answer(app, PATIENT)
    figure = json.loads(app.get("plotly_chart")[0].proto.spec)
    *bars, total = figure["data"][0]["x"]
    assert [f"{sum(bars)}%"] == [f"{total}%"] == risks(app)
    by_label = dict(zip(figure["layout"]["yaxis"]["ticktext"], bars, strict=False))
    exact = reference.engine.contributions(reference.check(pd.DataFrame([PATIENT])).values)[0]
    points = by_label["Vascular invasion: Present"]
    assert points == pytest.approx(100 * exact[reference.study.names.index("vascular_invasion")], abs=1)
    assert f"Vascular invasion: Present, adds {points} points." in text(app)


def test_unknown_fields_are_named_and_averaged_over(app, reference):
    answer(app, PATIENT | {"neoadjuvant": UNKNOWN, "age": UNKNOWN})
    assert risks(app) == percentages(reference, PATIENT | {"age": None, "neoadjuvant": None})[:1]
    assert "Unknown: Age at surgery and Neoadjuvant treatment." in text(app)
    assert "holds only if neoadjuvant treatment was given" in text(app)


def test_required_fields_offer_no_unknown_and_substages_settle_the_stage(app):
    offered = re.findall(rf'name="(\w+)" value="{re.escape(UNKNOWN)}"', form(app)["markup"])
    assert PATIENT.keys() - offered == {"ypt", "positive_nodes"}
    answer(app, PATIENT | {"ypt": "ypT4b", "positive_nodes": "0"})
    assert "(AJCC 8) IVA" in text(app)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"age": "400"}, "Age at surgery: '400' must be a number from 18 to 100."),
        ({"age": "<b>x</b>"}, "Age at surgery: '<b>x</b>' must be"),
        ({"positive_nodes": "31"}, "Positive nodes: '31' cannot be more than the nodes examined (30)."),
        ({"positive_nodes": "Unknown"}, "Positive nodes: 'Unknown' is needed"),
    ],
)
def test_the_impossible_takes_the_number_away(app, change, message):
    answer(app, PATIENT)
    answer(app, change)
    assert message in problems(app)
    assert "%" not in text(app)
    assert not app.get("plotly_chart")


def test_the_impossible_is_named_while_other_fields_are_blank(app):
    answer(app, {"age": "400"})
    assert "Age at surgery: '400'" in problems(app)


@pytest.mark.parametrize(
    ("change", "caution"),
    [({"ypt": "ypT0"}, "unusual in a non-responder"), ({"nodes_examined": "200"}, "beyond the range")],
)
def test_the_odd_gets_a_number_and_a_caution(app, change, caution):
    answer(app, PATIENT | change)
    assert risks(app)
    assert caution in text(app)


def test_examples_are_computed_by_the_model(app, reference):
    app.switch_page(EXAMPLES).run()
    assert risks(app) == [percentages(reference, example.patient)[0] for example in reference.study.examples]
    assert reference.study.examples_note in text(app)
    assert text(app).count(reference.provenance.notice) == 1


def test_another_study_brings_its_own_words_and_no_examples(app, monkeypatch, reference):
    predictors = {
        f"field_{number}": {"kind": each.kind}
        | ({"levels": [f"<i>{code}" for code in range(len(each.levels))]} if each.levels else {"range": each.range})
        for number, each in enumerate(reference.study.predictors)
    }
    outcome = {"label": "death", "event": "died", "time": "days", "horizon": 1826}
    study = parse_study({"title": "Heart <b>& lung</b>", "outcome": outcome, "predictors": predictors})
    provenance = dataclasses.replace(reference.provenance, name="Local", notice="Fitted here.", limits=[])
    other = dataclasses.replace(reference, study=study, provenance=provenance)
    monkeypatch.setattr(serving, "served_model", lambda: other)
    app = AppTest.from_file(SHELL, default_timeout=120).run()
    answer(app, {each.name: each.levels[0] if each.levels else "30" for each in study.predictors})
    assert "Heart &lt;b&gt;&amp; lung" in form(app)["markup"]
    assert "<i>" not in form(app)["markup"]
    for words in ["risk of death within 5 years", "Field 0: <i>0", "Fitted here."]:
        assert words in text(app)
    assert not re.search("oesoph|recurr|stage|chemo|EROC", text(app), re.IGNORECASE)
    with pytest.raises(ValueError, match="examples"):
        app.switch_page(EXAMPLES)


def test_showing_a_result_imports_no_training_or_pdf_library():
    script = f"""
import runpy, sys
from streamlit.testing.v1 import AppTest
runpy.run_path({str(APP_ROOT / "app.py")!r})
app = AppTest.from_file({str(SHELL)!r}, default_timeout=120)
from eroc.web.calculator.form import ENTRIES, Entries
app.session_state[ENTRIES] = Entries({PATIENT!r})
assert app.run().get("plotly_chart")
print(sorted(sys.modules.keys() & {{"sklearn", "xgboost", "shap", "reportlab"}}))
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=300)
    assert result.stdout.strip() == "[]", result.stderr
