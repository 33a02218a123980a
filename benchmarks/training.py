"""The default `eroc train`, beside the published recipe in R, and on ten times the patients.

Usage: python benchmarks/training.py [peer] [large]   (default: all). RSCRIPT names an R with caret.
"""

import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import simulator
from timing import EROC, RSCRIPT, SHARED, report_ratio, run_process


def r_recipe_seconds() -> float:
    """Every stage but the booster's tuning, which alone would take days."""
    output = run_process([RSCRIPT, SHARED / "baseline" / "caret_recipe.R", SHARED / "baseline" / "timing_cohort.csv"])
    stages = re.findall(r"^(\S.*?)\s+ran .*whole stage\s+(\d+) s", output.output, re.MULTILINE)
    return sum(float(seconds) for stage, seconds in stages if stage != "tune boosting")


def train_seconds(size: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        cohort = simulator.simulate(size, seed=30).drop(columns="true_risk")
        cohort.assign(centre=np.resize(list("ABCDEFG"), size)).to_csv(Path(scratch, "cohort.csv"), index=False)
        run = run_process([EROC, "train", Path(scratch, "cohort.csv"), "--out", Path(scratch, "model")])
    print(f"{size:,} patients: {run.seconds:.0f} s, {run.megabytes:.0f} MB with its workers", flush=True)
    return run.seconds


def main(parts: list[str]) -> None:
    small = train_seconds(812)
    if "peer" in parts:
        report_ratio("Default training on 812 patients", small, r_recipe_seconds(), 5)
    if "large" in parts:
        print(f"Ten times the patients takes {train_seconds(8120) / small:.1f} times as long (target: at most 15).")


if __name__ == "__main__":
    main(sys.argv[1:] or ["peer", "large"])
