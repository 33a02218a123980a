"""Large downloads are the right files, and do not use up the browser's six connections."""

import io
import random
from contextlib import closing

import pandas as pd
import pytest
from playwright.sync_api import expect
from test_list_page import download

from eroc.locations import DEMO_COHORT

pytestmark = pytest.mark.slow


def large_list():
    noise = random.Random(0)  # which no compression can shrink
    notes = [f"note {noise.randbytes(15_000).hex()}" for _ in range(200)]
    return pd.read_csv(DEMO_COHORT, dtype=str, nrows=len(notes)).assign(note=notes)


def upload(page, url, patients):
    page.goto(f"{url}/patient_list")
    file = {"name": "large.csv", "mimeType": "text/csv", "buffer": patients.to_csv(index=False).encode()}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("200 patients scored")).to_be_visible(timeout=30_000)


def downloaded_notes(page):
    return pd.read_csv(io.BytesIO(download(page, "Download CSV"))).note


def download_ten_large_files(browser, url, **options):
    patients = large_list()
    with closing(browser.new_page(**options)) as page:
        upload(page, url, patients)
        for _ in range(10):
            assert downloaded_notes(page).eq(patients.note).all()
        page.reload()
        expect(page.locator("input[type=file]")).to_be_attached(timeout=30_000)


def test_ten_large_downloads_in_a_row(browser, server):
    download_ten_large_files(browser, server.url)


def test_large_files_that_differ_in_one_cell_are_told_apart(browser, server):
    original = large_list()
    changed = original.copy()
    changed.loc[50, "note"] = changed.note[50].upper()
    with closing(browser.new_page()) as first, closing(browser.new_page()) as second:
        upload(first, server.url, original)
        upload(second, server.url, changed)
        assert downloaded_notes(first).eq(original.note).all()
        assert downloaded_notes(second).eq(changed.note).all()
