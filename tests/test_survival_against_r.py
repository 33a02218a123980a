"""reference/survival.R holds the calls, and wrote the values read here."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from eroc.fitting.sample import Sample
from eroc.fitting.survival.cox import RiskSets, select_cox
from eroc.metrics.survival import Concordance, observed_curves
from eroc.reading.outcomes import Outcomes
from eroc.study.loading import parse_study

FOLDER = Path(__file__).parent / "reference"
R, COHORT = json.loads((FOLDER / "survival.json").read_text()), pd.read_csv(FOLDER / "metrics_cohort.csv")
NAMES = ["age", "nodes", "margin", "grade", "noise", "examined"]
DESIGN, DAYS, STATUS = (COHORT[columns].to_numpy(float) for columns in (NAMES, "days", "status"))
OUTCOMES, ONCE = Outcomes(STATUS, DAYS, 360), np.ones((1, len(DAYS)))


def test_cox_agrees_with_coxph_and_cox_zph():
    sets = RiskSets(DAYS, STATUS == 1)
    fit = sets.fit(DESIGN)
    assert fit.coefficients == pytest.approx(R["coefficients"], abs=1e-8)
    assert np.sqrt(fit.covariance.diagonal()) == pytest.approx(R["errors"], abs=1e-8)
    assert fit.log_likelihood == pytest.approx(R["log_likelihood"], abs=1e-8)
    terms = [*np.arange(6)[:, None], np.arange(6)]
    assert sets.proportionality(DESIGN, fit.coefficients, terms) == pytest.approx(R["proportional_p"], abs=1e-6)


def test_selection_agrees_with_step():
    predictors = {name: {"kind": "number", "range": [-9, 200]} for name in NAMES}
    study = parse_study({"title": "", "outcome": {"label": "y", "event": "y"}, "predictors": predictors})
    cox = select_cox(Sample.of(study, DESIGN, STATUS == 1, ONCE[0]), DAYS, STATUS == 1)
    assert len(R["selected"]) < len(NAMES)
    assert cox.coefficients == pytest.approx([R["selected"].get(name, 0) for name in NAMES], abs=1e-7)


def test_a_group_without_events_gets_a_finite_hazard():
    spared = (np.arange(len(DAYS)) < 10) & (STATUS != 1)
    assert -5 < RiskSets(DAYS, STATUS == 1).fit(spared[:, None].astype(float)).coefficients[0] < 0


def test_concordance_agrees_with_survival():
    concordance = Concordance(OUTCOMES, COHORT["risk"].to_numpy())
    assert concordance.harrell(ONCE) == pytest.approx([R["harrell"]], abs=1e-10)
    assert concordance.uno(ONCE, 720) == pytest.approx([R["uno"]], abs=1e-10)


def test_counts_are_copies_of_patients():
    counts, risk = np.random.default_rng(0).poisson(1, len(DAYS)), COHORT["risk"].to_numpy()
    rows = np.repeat(np.arange(len(DAYS)), counts)
    copied, counted = Concordance(OUTCOMES.take(rows), risk[rows]), Concordance(OUTCOMES, risk)
    assert counted.harrell(counts[None] * 1.0) == pytest.approx(copied.harrell(np.ones((1, len(rows)))))
    assert counted.uno(counts[None] * 1.0, 720) == pytest.approx(copied.uno(np.ones((1, len(rows))), 720))


def test_curves_agree_with_survfit():
    for name, curve in vars(observed_curves(OUTCOMES, np.array(R["days"]))).items():
        assert curve == pytest.approx(R[name], abs=1e-10)
