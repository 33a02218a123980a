"""What every benchmark shares: the peers, a stopwatch, and a table of ratios."""

import importlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import numpy as np
import psutil

from eroc.arrays import Array
from eroc.reading.cohort import Cohort
from eroc.reading.cohort_reader import read_cohort
from eroc.reading.tables import read_bytes, read_table
from eroc.study.loading import load_study

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("EROC_SHARED", ROOT.parent / "shared"))
RSCRIPT = os.environ.get("RSCRIPT", "Rscript")
EROC = str(Path(sys.executable).with_name("eroc"))


class Run(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the process and its children together
    output: str


def plain_ensemble() -> ModuleType:
    """The published recipe in stock scikit-learn, xgboost and shap."""
    if not (SHARED / "baseline").is_dir():
        sys.exit(f"The peers are not in {SHARED}. Set EROC_SHARED to the folder that holds baseline/ and data/.")
    sys.path.insert(0, str(SHARED / "baseline"))
    sys.dont_write_bytecode = True  # leave the peers' folder as it is
    return importlib.import_module("plain_ensemble")


def timing_cohort() -> tuple[Array, Array]:
    table = np.loadtxt(SHARED / "baseline" / "timing_cohort.csv", delimiter=",", skiprows=1)
    return table[:, :-1], table[:, -1].astype(int)


def public_cohort(name: str) -> Cohort:
    """Its complete cases."""
    study = load_study(SHARED / "data" / f"{name}.study.toml")
    return read_cohort(read_table(read_bytes(SHARED / "data" / f"{name}.csv"), study), study, complete_cases=True)


def median_seconds(work: Callable[[int], object], runs: int) -> float:
    """Time `work(run)` after one call to warm up."""
    times = []
    for run in range(runs + 1):
        start = time.perf_counter()
        work(run)
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def resident_bytes(pid: int) -> int:
    parent = psutil.Process(pid)
    return sum(each.memory_info().rss for each in [parent, *parent.children(recursive=True)])


def run_process(command: Sequence[object]) -> Run:
    with tempfile.TemporaryFile("w+") as output:
        start, peak = time.perf_counter(), 0
        process = subprocess.Popen([str(word) for word in command], stdout=output, stderr=output)
        while process.poll() is None:
            try:
                peak = max(peak, resident_bytes(process.pid))
                process.wait(0.05)
            except (psutil.NoSuchProcess, subprocess.TimeoutExpired):
                continue
        seconds = time.perf_counter() - start
        output.seek(0)
        text = output.read()
    if process.returncode > 1 or process.returncode < 0 or "Traceback" in text:
        sys.exit(f"{command} failed:\n{text}")
    return Run(seconds, peak / 2**20, text)


def report_ratio(work: str, ours: float, peer: float, target: float | None = None) -> None:
    verdict = "" if target is None else f"  target {target:g}x {'met' if peer / ours >= target else 'MISSED'}"
    print(f"{work:<48}{ours * 1000:>11.2f} ms  peer {peer * 1000:>11.1f} ms {peer / ours:>8.2f}x{verdict}", flush=True)
