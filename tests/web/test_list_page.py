"""The Patient list page, without a browser and then in Chromium."""

import gc
import hashlib
import io
import json
import weakref

import pandas as pd
import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from eroc.locations import APP_ROOT, DEMO_COHORT
from eroc.reading.mapping import Mapping
from eroc.risk.model import Model
from eroc.web import SHELL, list_view, serving
from eroc.workflows.patient_list import demo_list


@pytest.fixture
def app(monkeypatch, reference):
    monkeypatch.setattr(serving, "served_model", lambda: reference)
    return (
        AppTest.from_file(SHELL, default_timeout=120).run().switch_page(str(APP_ROOT / "pages/patient_list.py")).run()
    )


@pytest.fixture
def demo(reference):
    return pd.read_csv(io.BytesIO(demo_list(reference)), dtype=str)


def run(widget):
    assert not widget.run().exception


def upload(app, frame):
    run(app.file_uploader[0].upload("list.csv", frame.to_csv(index=False).encode()))


def grid(app):
    return [*app.dataframe, *app.data_editor][-1].value


def percents(model, frame):
    return [f"{risk:4.0%}" for risk in model.predict(frame).risk]


def test_the_demo_sorts_and_pages_without_scoring_again(app, reference, demo, monkeypatch):
    expected = percents(reference, demo)
    run(app.button[0].click())
    assert grid(app)["Risk"].tolist() == expected
    monkeypatch.setattr(Model, "check", lambda *_: pytest.fail("scored again"))
    monkeypatch.setattr(list_view, "ROWS_PER_PAGE", 5)
    run(app.segmented_control(key="list-order").set_value("Highest risk"))
    run(app.pagination[0].set_value(2))
    assert grid(app)["Risk"].tolist() == sorted(expected, reverse=True)[5:10]


def test_a_file_is_mapped_on_the_page_and_the_mapping_serves_again(app, reference, demo):
    saved = demo.drop(columns="grade").rename(columns={"age": "*Yrs*"}).assign(response="2", sex="1")
    upload(app, saved)
    run(app.selectbox(key="list-map-column-age").set_value("header:*Yrs*"))
    run(app.selectbox(key="list-map-column-grade").set_value("unknown"))
    run(app.selectbox(key="list-map-field").set_value("response"))
    run(app.selectbox(key="list-map-scale-response").set_value("Becker"))
    run(app.selectbox(key="list-map-field").set_value("sex"))
    run(app.selectbox(key="list-map-value-sex-31").set_value("female"))
    expected = percents(reference, demo.assign(grade="", response="TRG3-5", sex="female"))
    assert grid(app)["Risk"].tolist() == expected

    mapping = app.session_state["list-file"].mapping.to_json(reference.study)
    run(app.button(key="list-clear").click())
    upload(app, saved)
    run(app.file_uploader[0].upload("mapping.json", b"not a mapping"))
    assert any("mapping file cannot be used" in element.proto.body for element in app.html)
    run(app.file_uploader[0].upload("mapping.json", mapping.encode()))
    assert grid(app)["Risk"].tolist() == expected


def test_blank_repeated_and_clashing_headers_keep_their_cells(app, demo):
    extra = pd.DataFrame([["a", "b", "c", "007"]] * len(demo), columns=["", "note", "note", "Risk"])
    upload(app, pd.concat([demo, extra], axis=1))
    assert grid(app).iloc[0, -4:].tolist() == ["a", "b", "c", "007"]


def test_a_file_that_cannot_be_read_says_why(app):
    run(app.file_uploader[0].upload("list.xlsx", b"PK\x03\x04 broken"))
    assert any("cannot be opened" in element.proto.body for element in app.html)


def test_another_page_can_take_a_file_with_outcomes():
    def page():
        import streamlit as st

        from eroc.reading.cohort_reader import read_cohort
        from eroc.web.file_input import file_input
        from eroc.web.serving import current_model

        def read(intake):
            return read_cohort(intake.table, study).account

        study = current_model().study
        st.session_state["taken"] = file_input("cohort", study, study.fields, read)

    content = DEMO_COHORT.read_bytes()
    app = AppTest.from_function(page, default_timeout=120).run()
    run(app.file_uploader[0].upload("cohort.csv", content))
    run(app.toggle[0].set_value(True))
    run(app.selectbox(key="cohort-map-dates").set_value("day-first"))
    run(app.selectbox(key="cohort-map-field").set_value("early_recurrence"))
    run(app.selectbox(key=f"cohort-map-value-early_recurrence-{b'no'.hex()}").set_value("unknown"))
    taken = app.session_state["taken"]
    assert taken.mapping == Mapping(values={"early_recurrence": {"no": "unknown"}}, dates="day-first")
    assert taken.sha256 == hashlib.sha256(content).hexdigest()


def click_grid(page, x, y, table=0):
    """A canvas has no controls to wait for, so wait until the page has run, and the grid is still and uncovered."""
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    surface = page.get_by_test_id("stDataFrame").nth(table).locator(".dvn-scroller")
    surface.hover(position={"x": x, "y": y})
    surface.click(position={"x": x, "y": y}, delay=100)


def type_into(page, table, row, column, text):
    """By keyboard, from the table's first cell."""
    canvas = page.get_by_test_id("stDataFrame").nth(table).locator("canvas").first
    click_grid(page, 20, 35 * row + 52, table)
    for step in range(column + 1):
        expect(canvas.locator(f"#glide-cell-{step}-{row}")).to_have_attribute("aria-selected", "true")
        page.keyboard.press("ArrowRight" if step < column else "Enter")
    page.locator(".gdg-input").fill(text)
    page.keyboard.press("Enter")


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    return started.value.path().read_bytes()


def test_corrections_land_on_the_right_patient_and_survive_the_calculator(visit, reference, demo):
    demo.loc[0, "id"], demo.loc[2, "age"] = "007", "400"
    page = visit("/patient_list", height=1000)
    file = {"name": "list.csv", "mimeType": "text/csv", "buffer": demo.to_csv(index=False).encode()}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("11 of 12 patients scored")).to_be_visible()
    type_into(page, 0, 0, 3, "40")
    expect(page.get_by_text(": 12 patients scored")).to_be_visible()
    demo.loc[2, "age"] = "40"

    page.get_by_role("radio", name="Highest risk").click()
    highest = reference.predict(demo).risk.idxmax()
    expect(page.locator("#glide-cell-1-0")).to_have_text(demo.id[highest])
    type_into(page, 0, 0, 8, "31")
    expect(page.get_by_role("button", name="Undo 2 corrections")).to_be_visible()
    demo.loc[highest, "age"] = "31"
    risks = reference.predict(demo).risk

    page.get_by_role("combobox", name="Explain a patient").click()
    page.get_by_role("option", name=demo.id[highest]).click()
    expect(page.locator(".eroc-risk")).to_have_text(f"{risks[highest]:.0%}")
    page.get_by_role("button", name="Open in calculator").click()
    expect(page.get_by_role("textbox", name="Age at surgery")).to_have_value("31")
    expect(page.locator(".eroc-risk")).to_have_text(f"{risks[highest]:.0%}")

    page.get_by_role("link", name="Patient list").click()
    csv = download(page, "Download CSV")
    assert csv.startswith(b"\xef\xbb\xbf")
    excel = pd.read_excel(io.BytesIO(download(page, "Download Excel")), dtype=str, engine="openpyxl")
    for written in pd.read_csv(io.BytesIO(csv), dtype=str), excel:
        pd.testing.assert_frame_equal(written[demo.columns], demo)
        assert written.risk.astype(float).tolist() == pytest.approx(risks.tolist(), abs=1e-12)
    assert reference.provenance.notice.encode() in download(page, "Printable list")
    page.get_by_text("Match columns and values", exact=True).click()
    page.get_by_role("tab", name="Save or load").click()
    assert json.loads(download(page, "Download this mapping")) == {"format": 1}
    page.get_by_role("button", name="Clear", exact=True).click()
    assert download(page, "Excel template").startswith(b"PK")


def test_a_click_on_the_risk_header_sorts_by_number_and_edits_still_land(visit, reference, demo):
    page = visit("/patient_list", height=1000)
    page.get_by_role("button", name="Try the demo list").click()
    expect(page.locator("#glide-cell-1-0")).to_have_text(demo.id[0])
    click_grid(page, 165, 17)
    page.get_by_role("menuitem", name="Sort descending").click()
    highest = reference.predict(demo).risk.idxmax()
    expect(page.locator("#glide-cell-1-0")).to_have_text(demo.id[highest])
    in_order = sorted(percents(reference, demo), key=lambda risk: -int(risk.rstrip("%")))
    expect(page.locator("[id^=glide-cell-2-]")).to_have_text(in_order)
    click_grid(page, 352, 52)
    expect(page.get_by_role("heading", name=demo.id[highest])).to_be_visible()
    page.get_by_role("button", name="Close", exact=True).click()
    expect(page.locator(".eroc-risk")).to_have_count(0)
    type_into(page, 0, 0, 8, "68")
    expect(page.get_by_role("button", name="Undo 1 correction")).to_be_visible()
    demo.loc[highest, "age"] = "68"
    pd.testing.assert_frame_equal(
        pd.read_csv(io.BytesIO(download(page, "Download CSV")), dtype=str)[demo.columns], demo
    )


def test_clear_lets_go_of_the_patients(app, demo):
    upload(app, demo)
    held = [weakref.ref(app.session_state[name]) for name in ("list-file", "list-scored")]
    run(app.button(key="list-clear").click())
    gc.collect()
    assert [reference() for reference in held] == [None, None]
