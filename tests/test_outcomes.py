import datetime

import numpy as np
import pandas as pd
import pytest

from eroc.errors import ErocError
from eroc.reading.cohort_reader import read_cohort
from eroc.reading.mapping import NO_MAPPING, Mapping
from eroc.reading.tables import Table

DATES = ["Date of surgery", "recurrence_date", "death_date", "Last contact"]


@pytest.fixture
def read(model, patient):
    def read_rows(columns, rows, mapping=NO_MAPPING):
        frame = pd.concat([patient(**dict(zip(columns, row, strict=True))) for row in rows], ignore_index=True)
        return read_cohort(Table(frame), model.study, mapping)

    return read_rows


def test_events_deaths_and_losses_follow_the_definition(read):
    rows = [(1, 364, 1), (1, 365, 0), (0, 100, "dead"), (0, 364, "alive"), (0, 365, 0), (0, "", 0), (0, -1, 0)]
    cohort = read(["recurrence", "follow_up_days", "died"], rows)
    assert cohort.outcomes.event.tolist() == [1, 0, 0, 0, 0]
    assert cohort.outcomes.lost.tolist() == [False, False, False, True, False]
    assert cohort.exclusions == {"Outcome not recorded": 1, "No usable value for follow_up_days": 1}


def test_a_yes_or_no_that_contradicts_the_follow_up_is_refused(read):
    cohort = read(["EarlyRec", "recurrence", "follow_up_days"], [("yes", 1, 100), ("no", 1, 100), ("no", 0, 100)])
    assert cohort.refusals == ["Row 1: early_recurrence: 'no' is at odds with '100' under 'follow_up_days'."]
    assert cohort.outcomes.lost.tolist() == [False, True]


@pytest.mark.parametrize(
    "write",
    [
        *(
            f"{{:{style}}}".format
            for style in ("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d-%b-%y", "%B %d, %Y")
        ),
        "{:%Y-%m-%dT09:30:00}".format,
        "{:%d/%m/%Y 00:00}".format,
        lambda date: date,
        lambda date: (date - datetime.date(1899, 12, 30)).days,
    ],
)
def test_dates_as_typed_give_the_same_days(read, write):
    start = datetime.date(2019, 3, 4)
    offsets = [(0, 200, 300, 300), (0, None, 50, None), (0, None, None, 400), (0, None, None, 20)]
    rows = [["" if days is None else write(start + datetime.timedelta(days)) for days in row] for row in offsets]
    outcomes = read(DATES, rows).outcomes
    assert (outcomes.days.tolist(), outcomes.status.tolist()) == ([200, 50, 400, 20], [1, 2, 0, 0])


def test_the_order_of_day_and_month_is_never_guessed(read):
    rows = [("01/02/2020", "", "", "01/03/2020")]
    with pytest.raises(ErocError, match="could be day-first or month-first"):
        read(DATES, rows)
    assert read(DATES, rows, Mapping(dates="day-first")).outcomes.days == [29]
    assert read(DATES, rows, Mapping(dates="month-first")).outcomes.days == [1]
    with pytest.raises(ErocError, match="mix day-first"):
        read(DATES, [("13/02/2020", "", "", "03/14/2020")])


@pytest.mark.parametrize(
    ("dates", "message"),
    [
        (("2020-02-01", "2020-01-01", "", "2021-01-01"), "is before surgery_date"),
        (("2020-02-01", "2020-09-01", "2020-08-01", ""), "is after death_date"),
        (("2020-02-01", "2020-02-30", "", "2021-01-01"), "is not a date"),
        (("2020-02-01", "", "", "2901-01-01"), "is in the future"),
    ],
)
def test_impossible_dates_refuse_the_row(read, dates, message):
    assert message in read(DATES, [dates]).refusals[0]


def test_dates_are_used_when_the_days_are_blank(read):
    cohort = read([*DATES, "recurrence", "follow_up_days"], [("2020-02-01", "2020-03-01", "", "", "yes", "")])
    assert cohort.outcomes.days == [29]


def test_an_unknown_date_of_recurrence_is_not_a_no(read):
    assert read(DATES, [("2020-02-01", "unknown", "", "2022-01-01")]).exclusions == {"Outcome not recorded": 1}


def test_the_fingerprint_ignores_order_and_spelling(model, cohort):
    def fingerprint(frame):
        return read_cohort(Table(frame), model.study).fingerprint

    frame = cohort.head(50)
    assert fingerprint(frame.iloc[::-1].assign(sex=frame["sex"].str.upper())) == fingerprint(frame)
    assert fingerprint(frame.assign(age=np.roll(frame["age"], 1))) != fingerprint(frame)


def test_a_lost_patient_stays_lost_when_another_has_only_a_yes_or_no(read):
    outcomes = read(
        ["EarlyRec", "recurrence", "follow_up_days"], [("no", 0, 100), ("no", 0, ""), ("yes", 1, "")]
    ).outcomes
    assert (outcomes.lost.tolist(), outcomes.event.tolist()) == ([True, False, False], [0, 0, 1])
    assert not outcomes.gives_curves


def test_days_that_run_past_the_date_of_recurrence_are_total_follow_up(read):
    rows = [("2020-02-01", "2020-06-01", "", "2022-02-01", "yes", 731)] * 3
    cohort = read([*DATES, "recurrence", "follow_up_days"], rows)
    assert cohort.outcomes.days.tolist() == [121] * 3
    assert "read as total follow-up" in " ".join(cohort.account.notes)


def test_an_unknown_recurrence_with_a_blank_date_is_not_a_no(read):
    assert len(read([*DATES, "recurrence"], [("2020-02-01", "", "", "2022-01-01", "unknown")])) == 0


def test_a_thousands_point_in_days_is_not_guessed(read):
    assert "thousands point" in read(["recurrence", "follow_up_days"], [(0, "1.032")]).refusals[0]


def test_every_identifier_is_checked_for_repeats(read):
    with pytest.raises(ErocError, match="duplicate id, 'AB1'"):
        read(["Record ID", "MRN", "EarlyRec"], [(1, "ab1", 0), (2, "AB1", 1)])


@pytest.mark.parametrize("field", ["id", "centre", "died"])
def test_a_mapped_column_must_exist(read, field):
    with pytest.raises(ErocError, match="'Typo' for"):
        read(["EarlyRec"], [(0,)], Mapping(columns={field: "Typo"}))
