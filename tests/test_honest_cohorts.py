"""A cohort holds the right patients, and none whose record contradicts itself."""

import numpy as np
import pandas as pd
import pytest
from toy import STUDY, timed_frame, toy_frame

from eroc.errors import ErocError
from eroc.locations import DEMO_COHORT
from eroc.reading.cohort_reader import read_cohort
from eroc.reading.tables import Table

CLEAR = {"surgery_date": "2020-01-01", "recurrence_date": "", "death_date": "", "Last contact": "2022-01-01"}
RECURRED = CLEAR | {"recurrence_date": "2020-07-01"}


def toy(frame, **options):
    return read_cohort(Table(frame), STUDY, **options)


@pytest.fixture
def with_one_slip(model, patient):
    """Reads ten patients who are as `usual`, but for a slip in the first."""

    def read(usual, slip):
        rows = [patient(**usual | slip), *[patient(**usual)] * 9]
        return read_cohort(Table(pd.concat(rows, ignore_index=True).assign(id=range(10))), model.study)

    return read


@pytest.mark.parametrize(
    ("usual", "slip", "message"),
    [
        (CLEAR | {"follow_up_days": 731}, {"follow_up_days": 100}, "is at odds"),
        (CLEAR | {"recurrence": "no"}, {"recurrence_date": "2020-07-01"}, "is at odds"),
        (RECURRED | {"follow_up_days": 182}, {"follow_up_days": 500}, "contradicts the time"),
        (CLEAR | {"Date of birth": "1959-06-01", "age": 60}, {"age": 70}, "is at odds"),
    ],
)
def test_a_record_at_odds_with_itself_is_refused(with_one_slip, usual, slip, message):
    cohort = with_one_slip(usual, slip)
    assert cohort.ids.tolist() == list("123456789")
    assert message in cohort.refusals[0]


def test_a_death_of_unknown_date_leaves_the_outcome_unknown(with_one_slip):
    cohort = with_one_slip(CLEAR, {"death_date": "unknown", "Last contact": "2020-03-01"})
    assert cohort.exclusions == {"Outcome not recorded": 1}


def test_rows_that_would_lower_the_rate_are_asked_about():
    frame = toy_frame(100, 1).astype({"lesions": str})
    frame.loc[frame.index[frame["early_relapse"] == "no"][:10], "lesions"] = ""
    with pytest.raises(ErocError, match="could bias the result"):
        toy(frame)


def test_patients_lost_early_are_not_among_the_non_events():
    frame = timed_frame(300, 1)
    ended_early = (frame["days"] < 365) & ~frame["died"]
    assert (ended_early & ~frame["relapsed"]).any()
    assert toy(frame).non_events == (~ended_early).sum()


def test_centres_are_one_however_spelt_and_small_ones_are_pooled():
    centres = ["North"] * 5 + ["NORTH "] * 5 + ["South"] * 9 + [""]
    pooled = toy(toy_frame(20, 1).assign(centre=centres)).pooled_centres()
    assert pooled.tolist() == ["North"] * 10 + ["Other or unnamed"] * 10


def test_one_simulated_patient_marks_the_cohort():
    assert toy(toy_frame(20, 1).assign(simulated=["yes"] + ["no"] * 19)).simulated
    assert not toy(toy_frame(20, 1).assign(simulated="no")).simulated


def test_complete_cases_leave_out_just_those_with_an_unknown():
    frame = toy_frame(50, 1, missing=0.2)
    assert toy(frame, complete_cases=True).ids.tolist() == frame.dropna()["id"].tolist()
    assert len(toy(frame)) == 50 > len(frame.dropna())


def test_a_count_must_be_a_whole_number():
    [refusal] = toy(toy_frame(20, 1).assign(lesions=["2.5"] + ["2"] * 19)).refusals
    assert "lesions: '2.5' must be" in refusal


def test_the_fingerprint_changes_with_the_outcomes():
    frame = toy_frame(50, 1)
    assert toy(frame.assign(early_relapse=np.roll(frame["early_relapse"], 1))).fingerprint != toy(frame).fingerprint


@pytest.mark.parametrize(("side", "step"), [(0, -1), (1, 1)])
def test_a_patient_is_cautioned_beyond_either_end_of_the_fitted_range(model, patient, side, step):
    limit = model.fitted_ranges[model.study.names.index("age"), side]
    assert "beyond the range" not in model.predict(patient(age=limit))["warning"][0]
    assert "beyond the range" in model.predict(patient(age=limit + step))["warning"][0]


@pytest.mark.parametrize("times", [1, 10])
def test_copies_under_new_identifiers_are_read_and_pointed_out(model, times):
    frame = pd.concat([pd.read_csv(DEMO_COHORT, dtype=str)] * times, ignore_index=True)
    cohort = read_cohort(Table(frame.assign(id=range(len(frame)))), model.study)
    assert len(cohort) == 812 * times
    assert ("identical, apart from" in " ".join(cohort.account.caveats())) == (times > 1)
