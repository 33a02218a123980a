"""Nothing that is meant to be shared gives a count under five, outright or by subtraction."""

import itertools
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from toy import STUDY, toy_frame

import eroc
from eroc.analyses.curves import curve_performance, curve_result
from eroc.analyses.description import table_one
from eroc.analyses.training import Recipe
from eroc.analyses.validation import decision_curves
from eroc.fitting.workers import Workers
from eroc.locations import DEMO_COHORT
from eroc.metrics.decisions import THRESHOLDS
from eroc.reading.cohort_reader import read_cohort
from eroc.reading.outcomes import Outcomes
from eroc.reading.tables import Table
from eroc.reports.about import about
from eroc.reports.document import Chart
from eroc.reports.rendering import to_markdown
from eroc.results.disclosure import safe_thresholds, withheld
from eroc.results.stored import to_json
from eroc.results.validation import ThresholdChoice
from eroc.workflows.train import train
from eroc.workflows.update import update
from eroc.workflows.validate import validate

COUNTS = {"patients", "events", "non_events", "lost", "competing", "known", "missing", "counts", "histogram"}


def small_counts(data, path=()):
    if isinstance(data, dict):
        return [found for key, each in data.items() for found in small_counts(each, (*path, key))]
    if isinstance(data, list):
        return [found for each in data for found in small_counts(each, path)]
    is_count = path[-1] in COUNTS or path[-2:] == ("values", "rows") or path[-2:-1] in [("cautions",), ("unknown",)]
    return [path] if is_count and isinstance(data, int) and 0 < data < 5 else []


def with_one_woman(cohort, recurred):
    frame = cohort.head(300).assign(sex=["female"] + ["male"] * 299, centre=["Far"] * 12 + ["Near", "Mid"] * 144)
    frame.loc[frame.index[:12], "early_recurrence"] = [recurred] + ["no"] * 9 + ["yes"] * 2
    return frame


def read(model, frame):
    return read_cohort(Table(frame), model.study)


@pytest.mark.parametrize("recurred", ["yes", "no"])
def test_one_womans_outcome_cannot_be_read_off(model, cohort, recurred):
    validation = validate(model, read(model, with_one_woman(cohort, recurred)), "")
    metrics = json.loads(validation.files()["metrics.json"])
    assert small_counts(metrics) == []
    groups = {group["name"]: group for group in metrics["details"]["subgroups"]}
    for name in ("Sex: Female", "Sex: Male"):  # the men's figures would give hers by subtraction
        assert (groups[name]["patients"], groups[name]["events"], groups[name]["measures"]) == (None, None, {})
    assert [groups[f"Centre: {name}"]["events"] is None for name in ("Far", "Mid", "Near")].count(True) == 2
    assert groups["Centre: Far"]["patients"] == 12
    assert "299" not in re.sub(r"[0-9a-f]{8,}|\d\.\d+", "", to_markdown(validation.report))
    [sex] = [column for column in metrics["reading"]["columns"] if column["name"] == "sex"]
    assert [value[2] for value in sex["values"]] == [None, None]


def test_an_updated_model_stores_no_small_count(model, cohort):
    updated = update(model, read(model, with_one_woman(cohort, "yes")), "", method="intercept")
    assert small_counts(to_json(updated.model.lineage)) == []
    assert small_counts(json.loads(updated.reports()["metrics.json"])) == []
    assert validate(updated.model, read(model, with_one_woman(cohort, "no")), "").result.nearly_seen


def test_a_training_run_shares_no_small_count(tmp_path, monkeypatch):
    settings = eroc.load(Path(__file__).with_name("frozen") / "format-1").summary.settings
    monkeypatch.setattr("eroc.fitting.model.tune", lambda *_: settings)  # the search is slow, and no part of this
    frame = toy_frame(150, seed=1).drop(columns="centre").assign(drug=["C"] * 2 + ["A", "B"] * 74)
    folder = tmp_path / "model"
    patients = read_cohort(Table(frame), STUDY)
    train(patients, "", folder, Recipe(resamples=2, folds=2), Workers(1), predictions=tmp_path / "rows.csv")
    metrics = json.loads((folder / "metrics.json").read_text())
    assert small_counts(metrics) == small_counts(json.loads((folder / "manifest.json").read_text())["parts"]) == []
    for name in ("report.html", "MODEL_CARD.md"):
        assert not re.search(r"(<td>|\| )[1-4] \([\d.]+%\)", (folder / name).read_text())
    benefits = metrics["details"]["net_benefit"]["This model"]
    given = [percentage / 100 for percentage, benefit in enumerate(benefits, 1) if benefit is not None]
    assert 3 < len(given) < len(benefits)
    for _, risks in pd.read_csv(tmp_path / "rows.csv").groupby("outcome")["risk"]:
        assert not set(np.histogram(risks, [0, *given, 1])[0]) & {1, 2, 3, 4}


def test_small_counts_in_a_stored_model_stay_out_of_its_card_and_its_children():
    stored = eroc.load(Path(__file__).with_name("frozen") / "format-1")
    next(each.counts for each in stored.summary.fields.values() if each.counts)[:] = [3, 197, 0]
    assert not re.search(r"\| (3|197)( \([\d.]+%\))? \|", to_markdown(about(stored)))
    child = update(stored, read(stored, toy_frame(100, seed=3)), "", method="intercept").model
    assert small_counts(to_json(child.summary)) == []


def test_the_outcome_of_one_row_left_out_cannot_be_read_off(model, cohort):
    frame = cohort.head(200).assign(age=[400, *cohort["age"][1:200]])
    reading = json.loads(validate(model, read(model, frame), "").files()["metrics.json"])["reading"]
    assert [(each["rows"], each["events"], each["non_events"]) for each in reading["left_out"]] == [(1, None, None)]
    assert {value[2] for column in reading["columns"] for value in column["values"]} == {None}


def test_no_two_thresholds_differ_by_a_few_patients(model):
    validation = validate(model, read(model, pd.read_csv(DEMO_COHORT, dtype=str)), "")
    shared = validation.shareable
    assert np.isfinite(shared.accuracy.sensitivity[[9, 19, 29, 39, 49]]).all()
    assert (np.isnan(shared.net_benefit["This model"]) == np.isnan(shared.accuracy.sensitivity)).all()
    events = validation.predictions.query("outcome == 1")["risk"].to_numpy()
    above = [(events >= each).sum() for each in shared.accuracy.threshold[np.isfinite(shared.accuracy.sensitivity)]]
    assert not set(-np.diff([len(events), *above, 0])) & {1, 2, 3, 4}
    high = validation.at(ThresholdChoice(round(np.sort(events)[-2] - 0.005, 2), 4, None))
    assert 0 < high.result.chosen.counts.events[0] < 5
    assert high.shareable.chosen.counts.events == [None, None]


def test_what_is_withheld_cannot_be_had_from_the_total():
    random = np.random.default_rng(0)
    for _ in range(500):
        counts = random.choice([0, 1, 2, 4, 5, 9, 60], random.integers(2, 6)).tolist()
        given = withheld(counts)
        hidden = [count for count, each in zip(counts, given, strict=True) if each is None]
        assert not set(given) & {1, 2, 3, 4}
        assert bool(hidden) == bool(set(counts) & {1, 2, 3, 4})
        assert withheld(given) == given
        if hidden and sum(counts) >= 5:
            assert sum(hidden) >= 5
            assert len(hidden) >= 2


def test_safe_thresholds_have_none_or_five_of_each_outcome_between_them():
    random = np.random.default_rng(0)
    thresholds = np.arange(1, 20) / 20
    for _ in range(30):
        score = random.random(150)
        event = random.random(150) < score
        safe = [0, *thresholds[safe_thresholds(event, score, thresholds, [9])], 1]
        assert len(safe) > 2
        for low, high in itertools.combinations(safe, 2):
            assert not set(np.bincount(event[(low <= score) & (score < high)])) & {1, 2, 3, 4}


def test_the_decision_curve_of_stage_does_not_give_a_rare_stages_outcomes():
    stage = np.repeat([0, 1, 2, 3], [30, 60, 60, 1])
    event = np.r_[np.arange(30) < 1, np.arange(60) < 10, np.arange(60) < 30, True].astype(float)
    curve = decision_curves(Outcomes(event), np.full(151, 0.3), stage)["Stage"]
    odds = THRESHOLDS / (1 - THRESHOLDS)
    expected = np.select([THRESHOLDS <= 11 / 90, THRESHOLDS <= 31 / 61], [42 - 109 * odds, 31 - 30 * odds])
    assert 151 * curve == pytest.approx(expected)


def test_curves_over_time_do_not_count_or_date_a_few_events():
    ends = np.r_[100, 150, 300, np.linspace(400, 900, 40), np.full(160, 1200)]
    outcomes = Outcomes((ends < 1200).astype(float), ends, 365)
    days = np.linspace(0, 1000, 21)
    found = curve_performance(outcomes, days, np.outer(np.linspace(0.5, 0.1, 203), days / 1000), 0)
    assert [each.observed.known for each in found.by_day] == [each.day > 400 for each in found.by_day]
    whole = curve_result(outcomes, days, {}).observed.aalen_johansen * 203
    for counts in (whole, found.thirds[2].observed * 67):
        steps = set(np.diff(counts[np.isfinite(counts)]).round())
        assert max(steps) >= 5
        assert not steps & {1, 2, 3, 4}


def test_table_one_tests_the_groups_that_it_shows(model, cohort):
    frame = cohort.head(200)
    event = frame["early_recurrence"] == "yes"
    timed = frame[model.study.names].assign(recurrence=event, follow_up_days=np.where(event, 200, 500))
    whole = table_one(read(model, timed))
    timed.loc[timed.index[~event][:2], "follow_up_days"] = 50
    assert table_one(read(model, timed)) == whole


def test_a_rare_levels_effect_is_withheld():
    stored = eroc.load(Path(__file__).with_name("frozen") / "format-1-curve")
    kept = [stored.study.predictors[term.predictor] for term in stored.summary.curves.cox.terms]
    rare = next(each for each in kept if each.levels)
    assert f"| {rare.label} | {rare.show(rare.levels[0])}:" in to_markdown(about(stored))
    stored.summary.fields[rare.name].counts[:] = [199, 1, 0, 0, 0][: len(rare.levels)]
    card = to_markdown(about(stored))
    assert f"| {rare.label} | {rare.show(rare.levels[0])}:" not in card
    assert not re.search(rf"\| {rare.label}: [^|]*\| [\d.]+ \([\d.]+ to", card)


@pytest.mark.parametrize(("count", "drawn"), [(60, False), (1000, True)])
def test_a_chart_says_what_it_withholds_and_no_histogram_is_mostly_missing(model, cohort, count, drawn):
    report = validate(model, read(model, cohort.head(count)), "").report
    charts = [block for section in report.sections for block in section.blocks if isinstance(block, Chart)]
    assert any(trace["type"] == "bar" for trace in charts[0].figure["data"]) == drawn
    assert ("withheld" in charts[0].caption) == drawn
    assert "bridge the thresholds that are withheld" in charts[1].caption
