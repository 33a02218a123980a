"""A small study that has nothing to do with the oesophagus, and cohorts for it with a known risk."""

import tomllib

import numpy as np
import pandas as pd

from eroc.arrays import expit
from eroc.reading.cohort_reader import read_cohort
from eroc.reading.tables import Table
from eroc.study.loading import parse_study

STUDY_TEXT = """
title = "Relapse of <b>toy</b> disease"

[outcome]
label = "relapse"
binary = "early_relapse"
event = "relapsed"
time = "days"
competing = "died"
horizon = 365

[predictors]
drug = { kind = "category", levels = ["A", "B", "C"] }
marker = { kind = "number", range = [-10, 10], direction = "lowers" }
lesions = { kind = "count", range = [0, 99], direction = "raises", required = true }
size = { kind = "ordered", levels = ["small", "medium", "large"], direction = "raises" }
"""
STUDY = parse_study(tomllib.loads(STUDY_TEXT))


def toy_frame(count, seed, signal=1.0, missing=0.0):
    random = np.random.default_rng(seed)
    drug, size = random.integers(3, size=(2, count))
    marker, lesions = random.normal(size=count).round(4), random.poisson(1 + size)
    risk = expit(-1 + signal * (0.8 * (drug == 1) - 0.7 * marker + 0.9 * np.log1p(lesions) + 0.3 * size - 1.4))
    return pd.DataFrame(
        {
            "id": [f"PATIENT-{number:05d}" for number in range(count)],
            "centre": np.resize(["North", "South"], count),
            "drug": np.take(["A", "B", "C"], drug),
            "marker": np.where(random.random(count) < missing, np.nan, marker),
            "lesions": lesions,
            "size": np.take(["small", "medium", "large"], size),
            "early_relapse": np.where(random.random(count) < risk, "yes", "no"),
            "true_risk": risk,
        }
    )


def toy_cohort(*arguments, **options):
    return read_cohort(Table(toy_frame(*arguments, **options)), STUDY)


def typical_outcomes(risk, score):
    """Outcomes without sampling noise: going up the score, an event each time the risks add up to one more."""
    order, outcomes = np.argsort(score), np.empty(len(risk))
    outcomes[order] = np.diff(np.floor(np.r_[0, risk[order].cumsum()] + 0.5))
    return outcomes


def timed_frame(count, seed, speed=1.0, late_speed=1.0):
    """Constant hazards of relapse and of death, by day, with loss to follow-up. `late_speed` applies after a year."""
    frame, random = toy_frame(count, seed), np.random.default_rng([seed, 1])
    relapse_rate = speed * -np.log1p(-frame["true_risk"].to_numpy()) / 365
    death_rate = np.where(frame["size"] == "large", 0.3, 0.1) / 365
    relapse, death = random.exponential(1 / relapse_rate), random.exponential(1 / death_rate)
    relapse = np.where(relapse < 365, relapse, 365 + (relapse - 365) / late_speed)
    days = np.min([relapse, death, random.uniform(100, 3000, count)], axis=0)
    timed = {"relapsed": relapse == days, "died": death == days, "days": days.astype(int)}
    return frame.drop(columns=["early_relapse", "true_risk"]).assign(
        **timed, relapse_rate=relapse_rate, death_rate=death_rate
    )
