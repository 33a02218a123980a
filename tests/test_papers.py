"""What a paper needs from the reports."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from toy import timed_frame

from eroc.analyses.follow_up import median_follow_up
from eroc.locations import DEMO_COHORT
from eroc.reading.cohort_reader import read_cohort
from eroc.reading.outcomes import Outcomes
from eroc.reading.tables import Table
from eroc.reports.about import about
from eroc.reports.document import Grid, unfolded
from eroc.reports.rendering import to_markdown
from eroc.versions import VERSION
from eroc.workflows.update import update
from eroc.workflows.validate import validate


def scipys_median(days, censored):
    survival = stats.ecdf(stats.CensoredData.right_censored(days, ~censored)).sf
    return survival.quantiles[survival.probabilities <= 0.5][0]


@pytest.mark.parametrize("rounding", [1, 90])
@pytest.mark.parametrize("seed", range(3))
def test_median_follow_up_agrees_with_scipys_kaplan_meier(seed, rounding):
    frame = timed_frame(500, seed, speed=0.5)
    days = frame["days"].to_numpy(float) // rounding * rounding
    status = (frame["relapsed"] + 2 * frame["died"]).to_numpy(float)
    found = median_follow_up(Outcomes(status, days, 365))
    assert found == scipys_median(days, status == 0)
    assert found > np.median(days)


def test_median_follow_up_is_not_given_without_the_data_for_it():
    days = np.arange(1.0, 21)
    assert median_follow_up(Outcomes(np.zeros(20))) is None
    assert median_follow_up(Outcomes(np.zeros(20), days, 365, rough=True)) is None
    assert median_follow_up(Outcomes(np.zeros(20), days, 365)) == 10
    assert math.isnan(median_follow_up(Outcomes((days > 6) * 1.0, days, 365)))  # never reached
    assert math.isnan(median_follow_up(Outcomes((days < 18) * 1.0, days, 365)))  # three patients' own days


def test_reports_give_follow_up_and_versions_and_name_every_table(model):
    patients = read_cohort(Table(pd.read_csv(DEMO_COHORT, dtype=str).head(200)), model.study)
    median = scipys_median(patients.outcomes.days, patients.outcomes.status == 0)
    validation = validate(model, patients, "")
    updated = update(model, patients, "")
    for report, files in ((validation.report, validation.files()), (updated.report, updated.reports())):
        details = json.loads(files["metrics.json"])["details"]
        assert details["median_follow_up_days"] == median
        assert details["software"]["EROC"] == VERSION
        assert f"Median follow-up was {median:,.0f} days" in to_markdown(report)
        assert f"EROC {VERSION}" in to_markdown(report)
    for report in (validation.report, updated.report, about(model)):
        blocks = [block for section in report.sections for block in unfolded(section.blocks)]
        assert all(block.title for block in blocks if isinstance(block, Grid))
