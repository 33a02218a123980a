"""`eroc markers` beside ranger and caret on the lung radiomics table, and gene pairs on a whole transcriptome.

Usage: python benchmarks/markers.py [accuracy] [speed] [large]   (default: all). RSCRIPT names an R with caret.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import EROC, RSCRIPT, SHARED, median_seconds, report_ratio, run_process

from eroc.arrays import Array
from eroc.fitting.markers.filters import passes_filters
from eroc.fitting.markers.resampling import MARKERS, Experiment
from eroc.fitting.workers import Workers, on_one_thread
from eroc.metrics.discrimination import auc
from eroc.metrics.folds import outcome_folds
from eroc.metrics.performance import bootstrap
from eroc.reading.mapping import NO_MAPPING
from eroc.reading.markers import read_markers
from eroc.reading.outcomes import Outcomes

FOLD_SEED = 2027


def lung(repeats: int) -> tuple[Array, Outcomes, Array]:
    content = (SHARED / "data" / "lung_radiomics.csv.gz").read_bytes()
    markers, outcomes = read_markers(content, "Target", NO_MAPPING).with_outcomes("Target")
    random = np.random.default_rng(FOLD_SEED)
    return markers.values, outcomes, np.array([outcome_folds(outcomes, random) for _ in range(repeats)])


def run_peer(values: Array, outcomes: Outcomes, folds: Array, peer: str) -> tuple[Array, str]:
    table = pd.concat(
        [
            pd.DataFrame(values).add_prefix("x"),
            pd.DataFrame(folds.T).add_prefix("fold_"),
            pd.Series(outcomes.event, name="y"),
        ],
        axis=1,
    )
    with tempfile.TemporaryDirectory() as scratch:
        table.to_csv(f"{scratch}/in.csv", index=False)
        run = run_process([RSCRIPT, Path(__file__).with_suffix(".R"), f"{scratch}/in.csv", f"{scratch}/out.csv", peer])
        return pd.read_csv(f"{scratch}/out.csv").to_numpy().T, run.output


def accuracy() -> None:
    values, outcomes, folds = lung(repeats=5)

    def mean_auc(risks: Array) -> Array:
        return bootstrap(
            lambda weight: np.mean([auc(outcomes.event, risk, weight) for risk in risks], axis=0), outcomes, 0
        )

    ours = mean_auc(Experiment(values, outcomes).cross_validate(folds, 0, Workers())[MARKERS])
    gap = ours - (theirs := mean_auc(run_peer(values, outcomes, folds, "ranger")[0]))
    print(f"Lung AUC {ours[0]:.4f}, ranger {theirs[0]:.4f}: {gap[0]:+.4f}, paired standard error {gap[1:].std():.4f}")


def speed() -> None:
    """One core each."""
    values, outcomes, folds = lung(repeats=2)
    [kept], output = run_peer(values, outcomes, folds, "caret")
    filtering, resampling = map(float, output.split()[-2:])
    ours = passes_filters(values).nonzero()[0]
    print(
        f"The filters keep {len(ours)} markers; caret's keep {len(kept)}, of which "
        f"{len(np.intersect1d(ours, kept))} are the same."
    )
    report_ratio("Filters", on_one_thread(lambda: median_seconds(lambda _: passes_filters(values), 5)), filtering, 2)
    seconds = median_seconds(lambda seed: Experiment(values, outcomes).cross_validate(folds, seed, Workers(1)), 1)
    report_ratio("Twice 10 folds, filtered and unfiltered", seconds, resampling, 2)


def large() -> None:
    random = np.random.default_rng(0)
    genes = random.normal(random.uniform(2, 12, 20_000), random.uniform(0.1, 2, 20_000), (300, 20_000)).round(4)
    with tempfile.TemporaryDirectory() as scratch:
        table = pd.DataFrame(np.column_stack([random.integers(2, size=300), genes])).add_prefix("g")
        table.to_csv(f"{scratch}/genes.csv", index_label="id")
        run = run_process([EROC, "markers", f"{scratch}/genes.csv", "--outcome", "g0", "--pairs", "--out", scratch])
    print(f"Pairs on 20,000 genes by 300 samples: {run.seconds:.0f} s, {run.megabytes:.0f} MB (target: under 2 GB)")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["accuracy", "speed", "large"]:
        {"accuracy": accuracy, "speed": speed, "large": large}[part]()
