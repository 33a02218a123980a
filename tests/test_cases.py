"""Hospital files that once gave a confident wrong answer, by command and on the page."""

import io
import json
import re

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from eroc.locations import APP_ROOT
from eroc.web import SHELL
from eroc.web.server import serving
from eroc.web.validation import validation_view

# The file, words from the true answer to each question in turn, and then its patients and early recurrences.
COHORTS = [
    ("follow_up_runs_to_death.csv", [], 812, 255),
    ("recurrence_dates_ignored.csv", [], 300, 96),
    ("metastasis_is_the_recurrence.csv", ["found in follow-up"], 812, 255),
    ("recurrence_typed_as_site.csv", ["means yes"], 812, 255),
    ("recurrences_undated.csv", ["all the same"], 692, 177),
    ("recurrence_month_only.csv", [], 600, 188),
    ("death_headed_dod.csv", [], 600, 188),
    ("status_0_1_2.csv", ["2 is death"], 400, 132),
    ("follow_up_in_months.csv", [], 300, 95),
    ("recurrences_notified_late.csv", ["closing date"], 2000, 495),
    ("placeholder_surgery_dates.csv", ["not known", "all the same"], 370, 102),
    ("impossible_dates.csv", [], 144, 41),
    ("dates_half_converted.xlsx", ["swap them back"], 812, 255),
    ("two_sheets.xlsx", ["2023"], 150, 49),
    ("hidden_rows.xlsx", [], 400, 132),
    ("nodes_coded_99.csv", ["not known", "not known"], 262, 86),
    ("ypt_coded_1_to_5.csv", ["1 is ypT0"], 300, 96),
    ("grade_coded_0_to_2.csv", ["0 is Well"], 300, 96),
    ("morphology_codes.csv", [], 609, 203),
    ("pasted_three_times.csv", ["copies"], 150, 41),
    ("stata_export.csv", [], 300, 96),
]
LISTS = [
    ("split_columns.csv", ["together"], [59, 59]),
    ("clinical_t.csv", ["'Path T stage' gives"], [8]),
    ("outside_the_model.csv", [], [None, None]),
    ("eligible.csv", [], [13, 13, 13]),
    ("formula_stored_as_zero.xlsx", [], [None, 31]),
    ("cut_off_row.csv", [], [62, None]),
    ("invasion_coded_1_2.csv", ["1 is Absent"], [14, 14, 30, 14, 14]),
    ("cap_header.csv", [], [13]),
    ("redcap_missing_codes.csv", [], [13, 29, 20, 20, 20, 20, 20]),
    ("r_write_table.txt", [], [38, 6, 12, 9]),
]


@pytest.fixture
def cases(real_data):
    return real_data.parent / "cases"


@pytest.fixture
def answered(command, tmp_path):
    """Runs a command, pasting the entry of each answer that it prints, until it asks no more."""

    def run(answers, *words):
        for number, answer in enumerate(answers):
            status, _, messages = command(*words)
            assert status == 2
            (path := tmp_path / f"{number}.json").write_text(re.search(f"  - .*{answer}.*\n(.*)", messages)[1])
            words += ("--mapping", path)
        return command(*words)

    return run


@pytest.fixture
def on_page(monkeypatch, model):
    monkeypatch.setattr(serving, "served_model", lambda: model)
    monkeypatch.setattr(validation_view, "result_of", lambda *_: None)

    def run(page, path, answers):
        app = AppTest.from_file(SHELL, default_timeout=120).run().switch_page(str(APP_ROOT / "pages" / page)).run()
        app.file_uploader[0].upload(path.name, path.read_bytes()).run()
        for answer in answers:
            labels = [label.replace("\\", "") for label in app.radio[0].options]
            app.radio[0].set_value(next(place for place, label in enumerate(labels) if answer in label)).run()
            next(button for button in app.button if button.label == "Use this answer").click().run()
        assert not app.exception
        return app.session_state

    return run


@pytest.mark.parametrize(("name", "answers", "patients", "events"), COHORTS)
def test_a_cohort_gives_its_right_counts(answered, on_page, cases, tmp_path, name, answers, patients, events):
    assert answered(answers, "validate", cases / name, "--out", tmp_path / "out")[0] in (0, 1)
    metrics = json.loads((tmp_path / "out" / "metrics.json").read_text())
    cohort = on_page("validate.py", cases / name, answers)["validate-cohort"]
    assert (metrics["n"], metrics["events"]) == (len(cohort), cohort.events) == (patients, events)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("error_cells.xlsx", "#VALUE!"), ("formulas_not_calculated.xlsx", "formula"), ("node_flag.csv", "yes or no")],
)
@pytest.mark.parametrize("verb", ["validate", "update", "train"])
def test_a_cohort_that_cannot_be_read_stops_with_its_cause(command, cases, tmp_path, verb, name, cause):
    status, _, messages = command(verb, cases / name, "--out", tmp_path / "out")
    assert (status, (tmp_path / "out").exists()) == (2, False)
    assert cause in messages


@pytest.mark.parametrize(("name", "answers", "percents"), LISTS)
def test_a_list_gives_its_right_risks(answered, on_page, cases, name, answers, percents):
    written = pd.read_csv(io.StringIO(answered(answers, "predict", cases / name)[1]))
    shown = on_page("patient_list.py", cases / name, answers)["list-scored"].scored.results
    for results in (written, shown):
        assert [round(100 * risk) if risk == risk else None for risk in results["risk"]] == percents
