"""Trained models against known true risks: squared error beside the plain ensemble's, and coverage of the intervals.

Usage: python benchmarks/accuracy.py [COHORTS [RESAMPLES [FIRST_SEED]]]
"""

import sys
from functools import partial

import numpy as np
from timing import plain_ensemble
from truths import STUDY, TRUTHS, cohort_with_truth

from eroc.analyses.training import Recipe, fit_with_bootstrap
from eroc.fitting.workers import Workers, stream
from eroc.reading.cohort_reader import read_cohort
from eroc.reading.tables import Table
from eroc.results.summary import Summary
from eroc.risk.model import Provenance


def one_cohort(truth: str, seed: int, resamples: int) -> list[float]:
    cohort = read_cohort(Table(cohort_with_truth(truth, 812, seed)), STUDY)
    rivals, uncertainty, _ = fit_with_bootstrap(cohort, Recipe(seed, resamples), Workers(1))
    summary = Summary(patients=len(cohort), events=cohort.events, seed=seed, settings=rivals.fit.settings, fields={})
    model = rivals.fit.as_model(Provenance("Toy", "", True, []), uncertainty, summary, stream(seed, "background"))
    fresh = cohort_with_truth(truth, 5000, seed + 10_000)
    values, true = model.check(fresh).values, fresh["true_risk"].to_numpy()
    risk, low, high = model.engine.risks(values).T
    peer = plain_ensemble().fit(cohort.values, cohort.outcomes.event)(values)
    return [np.mean((risk - true) ** 2), np.mean((peer - true) ** 2), np.mean((low <= true) & (true <= high))]


def main(cohorts: int = 20, resamples: int = 60, first_seed: int = 1000) -> None:
    ratios = []
    for truth in TRUTHS:
        tasks = [partial(one_cohort, truth, first_seed + number, resamples) for number in range(cohorts)]
        ours, peer, coverage = np.mean(Workers().run(truth, tasks), axis=0)
        ratios.append(ours / peer)
        print(
            f"{truth:<13} error {ours:.5f}  peer {peer:.5f}  ratio {ours / peer:.3f}  coverage {coverage:.1%}",
            flush=True,
        )
    print(f"Mean ratio {np.mean(ratios):.3f} (target: at most 0.4). Target coverage, additive: 90% to 98%.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
