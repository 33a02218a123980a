"""Downloads stay out of the browser's cache without using up its six connections."""

import io
import random
from contextlib import closing

import pandas as pd
from playwright.sync_api import expect
from test_list_page import download

from eroc.locations import DEMO_COHORT


def download_ten_large_files(browser, url, folder, **options):
    noise = random.Random(0)  # which no compression can shrink
    notes = [f"note {noise.randbytes(15_000).hex()}" for _ in range(200)]
    file = folder / "large.csv"
    pd.read_csv(DEMO_COHORT, dtype=str, nrows=len(notes)).assign(note=notes).to_csv(file, index=False)
    with closing(browser.new_page(**options)) as page:
        page.goto(f"{url}/patient_list")
        page.locator("input[type=file]").set_input_files(file)
        expect(page.get_by_text("200 patients scored")).to_be_visible(timeout=30_000)
        for _ in range(10):
            assert pd.read_csv(io.BytesIO(download(page, "Download CSV"))).note.tolist() == notes
        page.reload()
        expect(page.locator("input[type=file]")).to_be_attached(timeout=30_000)


def test_ten_large_downloads_in_a_row(browser, server, tmp_path):
    download_ten_large_files(browser, server.url, tmp_path)
