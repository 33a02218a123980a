"""With outcomes shuffled, each command's headline AUC should be 0.5, and markers should add nothing."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import EROC, SHARED, run_process

from eroc.locations import DEMO_COHORT
from eroc.reports.numbers import with_interval
from eroc.results.estimate import Estimate


def main(scratch: Path) -> None:
    random = np.random.default_rng(0)
    demo = pd.read_csv(DEMO_COHORT).drop(columns=["centre", "recurrence", "follow_up_days", "died"])
    lung, genes = (pd.read_csv(SHARED / "data" / name) for name in ("lung_radiomics.csv.gz", "mammaprint_test.csv"))
    noise = pd.DataFrame(random.normal(size=(len(demo), 50))).add_prefix("g").assign(id=demo["id"])
    cases: list[tuple[str, pd.DataFrame, str, list[object]]] = [
        ("train", demo, "early_recurrence", ["--resamples", 20]),
        ("markers", lung, "Target", ["--outcome", "Target", "--repeats", 1]),
        ("markers", genes, "poor_outcome", ["--outcome", "poor_outcome", "--pairs"]),
        ("markers", noise, "id", ["--cohort", DEMO_COHORT, "--repeats", 1]),
    ]
    for command, frame, shuffled, options in cases:
        for _ in range(3):
            (frame.copy().assign(**{shuffled: random.permutation(frame[shuffled])})).to_csv(
                scratch / "in.csv", index=False
            )
            run_process([EROC, command, scratch / "in.csv", "--out", scratch / command, *options])
            metrics = json.loads((scratch / command / "metrics.json").read_text())
            print(
                command,
                *options[:3],
                metrics.get("conclusion") or with_interval(Estimate(**metrics["auc"])),
                flush=True,
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
