"""Training never sees the patients that it is tested on, keeps to the study's directions, and admits its limits."""

import json
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pytest
from toy import STUDY, toy_cohort, toy_frame

import eroc
from eroc.analyses.training import Recipe
from eroc.arrays import Z95, logit
from eroc.fitting import resampling
from eroc.fitting.booster import best_rounds
from eroc.fitting.comparison import fit_rivals
from eroc.fitting.forest import fit_forest
from eroc.fitting.halving import best_by_halving
from eroc.fitting.sample import Sample
from eroc.fitting.workers import Workers
from eroc.reading.cohort_reader import read_cohort
from eroc.reading.tables import Table
from eroc.results.settings import BoosterSettings, ForestSettings, NetSettings, Settings
from eroc.risk.model import Model
from eroc.workflows.train import train

# Free to overfit, so that any leak shows.
LOOSE = Settings(NetSettings(0.5, 0.001), ForestSettings(3, "gini", 1), BoosterSettings(0.5, 6, 0, 1, 0, 1, 10))
TAME = Settings(NetSettings(0.5, 0.01), ForestSettings(2, "gini", 20), BoosterSettings(0.5, 1, 0, 1, 3, 1, 10))
TREES = 15


class Trained(NamedTuple):
    model: Model
    details: dict
    card: str
    tuned_on: list[int]  # the number of patients, each time


@pytest.fixture(scope="module")
def quickly(tmp_path_factory):
    """The whole of training, but with small forests, and with given settings in place of a search."""

    def run(frame, settings, resamples=2):
        folder = tmp_path_factory.mktemp("model")
        tuned_on = []

        def tune(sample, _):
            tuned_on.append(len(sample.outcome))
            return settings

        def small_forest(sample, settings, _, seed):
            return fit_forest(sample, settings, TREES, seed)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("eroc.fitting.model.tune", tune)
            patch.setattr("eroc.fitting.ensemble.fit_forest", small_forest)
            train(read_cohort(Table(frame), STUDY), "", folder, Recipe(resamples=resamples, folds=2), Workers(1))
        details = json.loads((folder / "metrics.json").read_text())["details"]
        return Trained(eroc.load(folder), details, (folder / "MODEL_CARD.md").read_text(), tuned_on)

    return run


def two_centres(count, **options):
    return toy_frame(count, seed=1, **options).assign(centre=np.resize(["North", "South", "South"], count))


@pytest.fixture(scope="module")
def sound(quickly):
    return quickly(two_centres(450), TAME, resamples=8)


@pytest.fixture(scope="module")
def noise(quickly):
    return quickly(two_centres(300, signal=0), LOOSE)


def flipped(cohort, rows):
    status = np.where(rows, 1 - cohort.outcomes.status, cohort.outcomes.status)
    return replace(cohort, outcomes=replace(cohort.outcomes, status=status))


@pytest.mark.parametrize("kind", ["risks", "comparators"])
def test_outcomes_cannot_move_the_predictions_for_their_own_fold(kind):
    cohort = toy_cohort(160, seed=2, missing=0.2)
    fold = np.arange(160) % 2
    before, after = (
        getattr(
            resampling.HoldOut(each, 0, comparators=kind == "comparators", settings=LOOSE, trees=TREES).run(
                fold, Workers(1), ""
            ),
            kind,
        )
        for each in (cohort, flipped(cohort, fold == 0))
    )
    np.testing.assert_array_equal(after[:, fold == 0], before[:, fold == 0])
    assert (after[:, fold == 1] != before[:, fold == 1]).any(axis=1).all()


def test_the_forest_gives_the_blend_votes_that_owe_nothing_to_a_patients_own_outcome():
    cohort = toy_cohort(100, seed=2)
    before, after = (
        fit_forest(Sample.of(STUDY, each.values, each.outcomes.event, np.ones(100)), LOOSE.forest, TREES, 0)[1]
        for each in (cohort, flipped(cohort, np.arange(100) == 0))
    )
    assert after[0] == before[0]
    assert (after != before).any()


def test_a_centre_is_predicted_without_its_own_outcomes(quickly, sound):
    """Reversing outcomes under unchanged risks turns an AUC into its complement."""
    frame = two_centres(450)
    frame.loc[frame["centre"] == "North", "early_relapse"] = frame["early_relapse"].map({"yes": "no", "no": "yes"})
    before = sound.details["by_centre"]["centres"][0]
    after = quickly(frame, TAME).details["by_centre"]["centres"][0]
    assert before["name"] == "North"
    assert before["auc"]["Ensemble"]["estimate"] > 0.65
    for name, area in before["auc"].items():
        assert after["auc"][name]["estimate"] == pytest.approx(1 - area["estimate"], abs=1e-9)


def test_out_of_bag_outcomes_are_scored_but_cannot_move_the_fit(monkeypatch):
    drawn = []

    def noting_copies(cohort, copies, *arguments, **options):
        drawn.append(copies)
        return fit_rivals(cohort, copies, *arguments, **options)

    monkeypatch.setattr(resampling, "fit_rivals", noting_copies)
    cohort = toy_cohort(200, seed=3, missing=0.2)
    bootstrap = resampling.Bootstrap(cohort, LOOSE, toy_cohort(20, seed=4).values, seed=5)
    before = bootstrap.resample(0, TREES)
    left_out = drawn[0] == 0
    assert left_out.mean() == pytest.approx(0.368, abs=0.08)
    after = replace(bootstrap, cohort=flipped(cohort, left_out)).resample(0, TREES)
    np.testing.assert_array_equal(after.log_odds, before.log_odds)
    np.testing.assert_allclose(after.out_of_bag[:, 0], 1 - before.out_of_bag[:, 0])


def test_each_fold_and_centre_is_tuned_afresh(sound):
    assert sorted(sound.tuned_on) == [150, 225, 225, 300, 450]


def test_a_model_of_noise_is_timid_and_says_that_it_is_no_better_than_chance(noise, sound):
    assert noise.details["bootstrap"]["models"]["Ensemble"]["auc"]["apparent"] > 0.65
    assert noise.details["by_centre"]["mean"]["Ensemble"]["estimate"] == pytest.approx(0.5, abs=0.1)
    assert noise.model.score(toy_frame(500, seed=2)).std() < 0.1
    assert "not shown to rank them better than chance" in noise.model.provenance.notice
    assert "chance" not in sound.model.provenance.notice


def test_intervals_cover_the_true_risk_without_being_useless(sound):
    fresh = toy_frame(1000, seed=2)
    found = sound.model.predict(fresh[STUDY.names])
    assert fresh["true_risk"].between(found["risk_low"], found["risk_high"]).mean() > 0.9
    assert (found["risk_high"] - found["risk_low"]).median() < 0.35


def test_intervals_are_wide_where_the_learners_disagree(quickly):
    flat_net = replace(TAME, net=NetSettings(1, 1))
    frame = toy_frame(600, seed=1, signal=1.5).drop(columns="centre")
    model = quickly(frame, flat_net, resamples=6).model
    learners = model.ensemble.learners.log_odds(model.check(frame).values)
    disagreement = np.mean((learners - model.ensemble.blended(learners)) ** 2)
    risk, high = logit(model.predict(frame[STUDY.names])[["risk", "risk_high"]].to_numpy()).T
    assert np.mean(((high - risk) / Z95) ** 2) > 0.8 * disagreement


@pytest.mark.parametrize(("name", "step"), [("marker", -0.5), ("lesions", 1), ("size", 1)])
def test_every_learner_keeps_a_direction_that_the_data_contradict(name, step):
    cohort = toy_cohort(300, seed=5, signal=-1)
    rivals = fit_rivals(cohort, np.ones(300), np.random.default_rng(0), settings=LOOSE, trees=TREES)
    learners = rivals.fit.ensemble.learners
    values = cohort.values[cohort.values[:, STUDY.names.index("size")] < 2]
    worse = values.copy()
    worse[:, STUDY.names.index(name)] += step
    assert (learners.log_odds(worse) - learners.log_odds(values)).min() >= -1e-9


def test_riley_training_caveats_are_for_the_cohort_that_is_too_small(sound, quickly):
    small = quickly(toy_frame(150, seed=1).drop(columns="centre"), TAME)
    assert small.details["sample_size"]["needed"] > 150
    assert "fewer than a stable model needs" in small.model.provenance.notice
    assert "where Riley's criteria ask for" in small.card
    assert "this cohort has 150, which is too few" in small.card

    assert sound.details["sample_size"]["needed"] < 450
    assert "fewer than" not in sound.model.provenance.notice
    assert "where Riley's criteria ask for" not in sound.card
    assert "this cohort has 450, which is enough" in sound.card


def test_few_resamples_are_admitted(sound):
    assert "only 8 resamples" in sound.card


def test_the_summary_adds_up(sound):
    details = sound.details
    validation = details["cross_validation"]
    areas = {name: each["measures"]["auc"]["estimate"] for name, each in validation["models"].items()}
    gain = areas["Ensemble"] - areas["Logistic regression"]
    assert validation["gain_over_logistic"]["estimate"] == pytest.approx(gain)
    assert details["table_one"]["with"]["marker"]["known"] == details["events"]
    north, south = (centre["auc"]["Ensemble"]["estimate"] for centre in details["by_centre"]["centres"])
    assert details["by_centre"]["mean"]["Ensemble"]["estimate"] == pytest.approx((north + 2 * south) / 3)
    area = details["bootstrap"]["models"]["Ensemble"]["auc"]
    assert area["out_of_bag"] < area["632_plus"] < area["632"] < area["apparent"]


@pytest.mark.parametrize(("gain", "chosen"), [(0.5, "best"), (0.05, "usual")])
def test_halving_leaves_the_usual_settings_only_for_a_clear_gain(gain, chosen):
    scatter = np.resize([-1.0, 1.0], 100)  # a standard error of 0.1
    losses = {"usual": np.full(100, 2.0), "best": 2 - gain + scatter, "poor": 3 + scatter, "worst": 4 + scatter}
    assert best_by_halving(["poor", "best", "worst"], lambda name, _: losses[name], [1], "usual") == chosen


def test_early_stopping_outlasts_a_setback():
    losses = iter(np.array([5, 4, 4.5, 3, 3.1, 3.2, 3.3, 3.4, 0]))
    assert best_rounds(lambda _: next(losses)) == (3, 40)
