"""Long and odd cells and headers, through files, the API and Python: no crash, and no time out of proportion."""

import json
import random
import time
from contextlib import contextmanager, suppress

import pandas as pd
import pytest

from eroc.errors import ErocError
from eroc.locations import DEMO_COHORT
from eroc.reading.calendar import read_date
from eroc.reading.cohort_reader import read_cohort
from eroc.reading.columns import named_field
from eroc.reading.layout.rows import number
from eroc.reading.predictors.eligibility import verdict
from eroc.reading.tables import read_table
from eroc.reading.values import read_value
from eroc.workflows.api import answer

LENGTH = 30_000
LONG = {
    "digits": "1" * LENGTH + "x",
    "only digits": "1" * LENGTH,
    "spaces": "1" + " " * LENGTH + "x",
    "padded": " " * LENGTH + "1",
    "accents": "a" + "\u0301" * LENGTH + "\u0316" * LENGTH,
    "legend": ("(" + "=" * 399) * (LENGTH // 400),
    "quotes": '"' * LENGTH,
    "words": "no squamous " * (LENGTH // 12),
}
PIECES = [
    *"0123456789.,/-:+eE ()=<>%#'\"\t\n\x00²½٣①ß\u0301\u200b",
    *["1e999", "inf", "nan", "99999", "0000", "2020", "1900", "jan", "of", "mm", "days", "ypT", "N", "8140", "9" * 30],
]
OTHER_COLUMNS = {"Histology": "adenocarcinoma", "TNM": "", "Date of birth": "", "Margin distance mm": "", "Notes": ""}


def odd_texts(count, seed):
    draw = random.Random(seed)
    return ["".join(draw.choices(PIECES, k=draw.randint(1, 6))) for _ in range(count)]


@contextmanager
def promptly():
    start = time.process_time()
    with suppress(ErocError):
        yield
    assert time.process_time() - start < 1.5


@pytest.fixture(scope="module")
def frame(model):
    rows = pd.read_csv(DEMO_COHORT, dtype=object, keep_default_na=False, nrows=12).assign(**OTHER_COLUMNS)
    model.predict(rows)  # loads the kernels, which is not to be timed
    return rows.astype(object)


def read_every_way(model, frame):
    with promptly():
        model.predict(frame)
    with promptly():
        answer(model, json.dumps({"patients": frame.to_dict("records")}).encode())
    with promptly():
        read_cohort(read_table(frame.to_csv(index=False).encode(), model.study), model.study)


def test_each_parser_takes_any_text(model):
    for text in [*odd_texts(1500, seed=0), *LONG.values()]:
        with promptly():
            number(text)
            read_date(text)
            named_field(model.study, text)
            for predictor in model.study.predictors:
                read_value(predictor, text)
            for exclusion in model.study.exclusions:
                verdict(exclusion, text)


@pytest.mark.parametrize("text", LONG.values(), ids=LONG)
def test_long_cells_and_headers_are_read_promptly(model, frame, text):
    filled = frame.copy()
    filled.iloc[-1] = text
    read_every_way(model, filled)
    read_every_way(model, frame.rename(columns={"Notes": text}))


@pytest.mark.parametrize("seed", range(4))
def test_odd_cells_and_headers_crash_nothing(model, frame, seed):
    for column in random.Random(seed).sample(list(frame), 4):
        texts = odd_texts(len(frame) + 1, f"{seed}{column}")
        read_every_way(model, frame.assign(**{column: texts[1:]}).rename(columns={"Notes": texts[0]}))


@pytest.mark.parametrize("cell", [10**5000, [60], {"years": 60}, "\ud800"], ids=["huge", "list", "dict", "half"])
def test_a_python_object_that_is_no_value_refuses_its_patient_alone(model, frame, cell):
    rows = frame.head(2).assign(age=pd.Series([cell, 60], dtype=object))
    assert model.predict(rows)["risk"].isna().tolist() == [True, False]


def test_a_finding_beyond_what_is_read_of_a_cell_is_not_passed_over(model, patient):
    histology = "adenocarcinoma " + "and so on " * 300 + "squamous cell carcinoma"
    assert "is longer than" in model.predict(patient(Histology=histology))["problem"][0]


def test_a_patient_with_endless_keys_is_refused(model):
    with pytest.raises(ErocError, match="keys"):
        answer(model, json.dumps({"patients": [dict.fromkeys(map(str, range(5000)))]}).encode())
