"""The validation measures with 1,000 bootstraps on 800 patients, beside pROC and rms. Start-up is left out of both."""

import tempfile
from pathlib import Path

import pandas as pd
import simulator
from timing import RSCRIPT, median_seconds, report_ratio, run_process

import eroc
from eroc.metrics.performance import performance
from eroc.reading.outcomes import Outcomes


def main() -> None:
    cohort = simulator.simulate(800, seed=40)
    risk, event = eroc.load().score(cohort), (cohort["early_recurrence"] == "yes").to_numpy(float)
    with tempfile.TemporaryDirectory() as scratch:
        pd.DataFrame({"risk": risk, "outcome": event}).to_csv(Path(scratch, "risks.csv"))
        output = run_process([RSCRIPT, Path(__file__).with_suffix(".R"), Path(scratch, "risks.csv")]).output
    peer, low, high = map(float, output.split()[-3:])
    ours = median_seconds(lambda seed: performance(Outcomes(event), risk, seed), 5)
    report_ratio("Measures with 1,000 bootstraps, 800 patients", ours, peer, 10)
    slope = performance(Outcomes(event), risk, 0).calibration_slope
    print(f"Slope's interval: {slope.low:.2f} to {slope.high:.2f}; the peer's {low:.2f} to {high:.2f}")


if __name__ == "__main__":
    main()
