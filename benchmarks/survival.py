"""Time-to-event models beside Cox regression, ranger and scikit-survival.

Usage: python benchmarks/survival.py [concordance] [speed] [large]   (default: all)
RSCRIPT names an R with ranger. SKSURV_PYTHON names a Python with scikit-survival, which is GPL and so kept apart.
"""

import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import RSCRIPT, median_seconds, public_cohort, report_ratio, run_process

from eroc.arrays import Array
from eroc.fitting.comparison import fit_rivals
from eroc.fitting.sample import Sample
from eroc.fitting.survival.failure_times import fit_failure_times
from eroc.fitting.survival.forest import fit_survival_forest
from eroc.fitting.survival.intervals import Intervals, day_grid
from eroc.fitting.workers import Workers, stream
from eroc.metrics.folds import stratified_folds
from eroc.metrics.performance import bootstrap
from eroc.metrics.survival import Concordance, time_lost
from eroc.reading.cohort import Cohort
from eroc.reading.cohort_reader import read_cohort
from eroc.reading.outcomes import Outcomes
from eroc.reading.tables import Table
from eroc.results.settings import SurvivalForestSettings
from eroc.study.encoding import Encoding
from eroc.study.loading import load_study

FOLDS, REPEATS, FOLD_SEED, TREES = 3, 3, 2027, 300
SKSURV = """
import sys, time, pandas
from sksurv.ensemble import RandomSurvivalForest
from sksurv.util import Surv
table, scores, seconds = pandas.read_csv(sys.argv[1]), pandas.Series(dtype=float), []
for fold, held in table.groupby("fold_0"):
    seen, start = table.drop(held.index), time.perf_counter()
    forest = RandomSurvivalForest(300, min_samples_leaf=20, low_memory=True, random_state=0)
    forest.fit(seen.filter(like="x"), Surv.from_arrays(seen.event == 1, seen.days))
    seconds.append(time.perf_counter() - start)
    table.loc[held.index, "score"] = forest.predict(held.filter(like="x"))
table[["score"]].to_csv(sys.argv[2], index=False)
print(sorted(seconds)[1])
"""


def fixed_folds(cohort: Cohort, repeats: int) -> Array:
    random = np.random.default_rng(FOLD_SEED)
    return np.array([stratified_folds(cohort.outcomes.status, FOLDS, random) for _ in range(repeats)])


def run_peer(command: list[object], cohort: Cohort, folds: Array) -> tuple[pd.DataFrame, float]:
    """Its held-out scores, and its median seconds to fit one forest."""
    table = pd.DataFrame(Encoding.of(cohort.study).spread(cohort.values)).add_prefix("x")
    table = table.assign(days=cohort.outcomes.timed_days, event=cohort.outcomes.status.astype(int))
    with tempfile.TemporaryDirectory() as scratch:
        table.assign(**{f"fold_{i}": fold for i, fold in enumerate(folds)}).to_csv(f"{scratch}/in.csv", index=False)
        output = run_process([*command, f"{scratch}/in.csv", f"{scratch}/out.csv"]).output
        return pd.read_csv(f"{scratch}/out.csv"), float(output.split()[-1])


def mean_concordance(outcomes: Outcomes, folds: Array, scores: Array) -> Array:
    """Harrell's within each fold, averaged: for the cohort, then for each of the same 1,000 resamples."""
    parts = [
        (held, Concordance(outcomes.take(held), score[held]))
        for fold, score in zip(folds, scores, strict=True)
        for held in (fold == number for number in range(FOLDS))
    ]
    return bootstrap(
        lambda n: np.mean([each.harrell(n[:, held]) for held, each in parts], axis=0), Outcomes(outcomes.status), 0
    )


def served_scores(cohort: Cohort, held: Array, number: int) -> Array:
    grid = day_grid(cohort.outcomes)
    return time_lost(
        grid, fit_rivals(cohort, ~held, stream(0, "benchmark", number), grid).courses(cohort.values[held])[0]
    )


def concordance() -> None:
    for name in ("metabric", "rotterdam", "colon"):
        cohort = public_cohort(name)
        folds = fixed_folds(cohort, REPEATS)
        splits = [(repeat, fold == number) for repeat, fold in enumerate(folds) for number in range(FOLDS)]
        tasks = [partial(served_scores, cohort, held, number) for number, (_, held) in enumerate(splits)]
        scores = np.empty(folds.shape)
        for (repeat, held), found in zip(splits, Workers().run(name, tasks), strict=True):
            scores[repeat, held] = found
        ours = mean_concordance(cohort.outcomes, folds, scores)
        peers, _ = run_peer([RSCRIPT, Path(__file__).with_suffix(".R")], cohort, folds)
        print(f"{name}: {len(cohort)} complete cases, concordance {ours[0]:.4f}")
        for peer in ("cox", "ranger"):
            gap = ours - (theirs := mean_concordance(cohort.outcomes, folds, peers.filter(like=peer).to_numpy().T))
            print(
                f"  {peer:<7}{theirs[0]:.4f}  difference {gap[0]:+.4f}, paired standard error {gap[1:].std():.4f}",
                flush=True,
            )


def forest_scores(cohort: Cohort, held: Array, _run: int = 0) -> Array:
    """Binning, fitting and scoring; the peers are timed on fitting alone."""
    seen = cohort.take(~held)
    sample = Sample.of(seen.study, seen.values, seen.outcomes.event, np.ones(len(seen)))
    times = Intervals(day_grid(seen.outcomes), seen.outcomes.timed_days, seen.outcomes.status == 1)
    settings = SurvivalForestSettings(tuple(range(len(seen.study.names))), columns_per_split=3, smallest_leaf=20)
    forest, _ = fit_survival_forest(sample, times, settings, 0, TREES)
    hazards = forest.vectors(sample.bins.rows(cohort.values[held])) * np.exp(times.log_baseline())
    return time_lost(times.grid[1:], -np.expm1(-hazards.cumsum(axis=1)))


def speed() -> None:
    cohort = public_cohort("metabric")
    folds, scores = fixed_folds(cohort, 1), np.empty((1, len(cohort)))
    for held in (folds[0] == number for number in range(FOLDS)):
        scores[0, held] = forest_scores(cohort, held)
    ours = median_seconds(partial(forest_scores, cohort, folds[0] == 0), 5)
    print(f"Concordance of our forest: {mean_concordance(cohort.outcomes, folds, scores)[0]:.4f}")
    peers: dict[str, list[object]] = {
        "ranger": [RSCRIPT, Path(__file__).with_suffix(".R")],
        "scikit-survival": [os.environ.get("SKSURV_PYTHON", sys.executable), "-c", SKSURV],
    }
    for name, command in peers.items():
        found, seconds = run_peer(command, cohort, folds)
        theirs = mean_concordance(cohort.outcomes, folds, found.to_numpy().T[-1:])[0]
        report_ratio(f"{TREES} trees, against {name} (C {theirs:.4f})", ours, seconds, 2)


def failure_times_at_scale() -> None:
    import simulator
    from follow_up import with_follow_up

    cohort = read_cohort(Table(with_follow_up(simulator.simulate(120_000, seed=60), 60)), load_study())
    outcomes, random = cohort.outcomes, np.random.default_rng(0)
    sample = Sample.of(cohort.study, cohort.values, outcomes.event, np.ones(len(cohort)))
    times = Intervals(day_grid(outcomes), outcomes.timed_days, outcomes.status == 1)
    model, _, _ = fit_failure_times(sample, times, stratified_folds(outcomes.status, 5, random), 0)
    score = -model.trees.output(sample.bins.rows(cohort.values))
    Concordance(outcomes.take(np.arange(9)), score[:9]).harrell(np.ones((1, 9)))
    for size in (12_000, 120_000):
        start, counts = time.perf_counter(), np.ones((1, size))
        [found] = Concordance(outcomes.take(np.arange(size)), score[:size]).harrell(counts)
        print(f"Concordance {found:.3f} on {size:,} patients in {1000 * (time.perf_counter() - start):.1f} ms")


def large() -> None:
    run = run_process([sys.executable, __file__, "child"])
    print(
        f"{run.output}AFT tuned, trained and scored on 120,000: {run.seconds:.0f} s, {run.megabytes:.0f} MB "
        "(target: under 2 GB)"
    )


if __name__ == "__main__":
    for part in sys.argv[1:] or ["concordance", "speed", "large"]:
        {"concordance": concordance, "speed": speed, "large": large, "child": failure_times_at_scale}[part]()
