"""Risks and explanations through the Python API, beside the plain ensemble."""

import tempfile

import numpy as np
import pandas as pd
import simulator
from timing import EROC, median_seconds, plain_ensemble, report_ratio, run_process, timing_cohort

import eroc
from eroc.locations import DEMO_COHORT
from eroc.risk.columns import explanation_columns
from eroc.risk.model import Model


def main() -> None:
    peer = plain_ensemble().timings(*timing_cohort())
    model = eroc.load()
    many = simulator.simulate(10_000, seed=20)[model.study.names]
    each = [many.iloc[[row]] for row in range(201)]
    blank = {name: np.nan for name in model.study.names if not model.study[name].required}
    sparse = [patient.assign(**blank) for patient in each]
    gaps = many.assign(neoadjuvant="", response="", vascular_invasion="")
    cases = [
        ("One explanation", lambda run: model.explain(each[run]), 200, "explain_one", 100),
        ("One risk with its interval", lambda run: model.predict(each[run]), 200, "predict_one", 50),
        ("10,000 risks with their intervals", lambda _: model.predict(many), 9, "predict_10000", 2),
        ("One explanation, nine Unknowns", lambda run: model.explain(sparse[run]), 200, "explain_one", None),
        ("One risk, nine Unknowns", lambda run: model.predict(sparse[run]), 200, "predict_one", None),
        ("10,000 risks, three blank columns", lambda _: model.predict(gaps), 9, "predict_10000", None),
    ]
    for name, work, runs, peer_case, target in cases:
        report_ratio(name, median_seconds(work, runs), peer[peer_case], target)
    with tempfile.TemporaryDirectory() as folder:
        run_process([EROC, "train", DEMO_COHORT, "--out", folder, "--resamples", 20, "--folds", 2])
        time_trained(eroc.load(folder), many, peer["explain_one"])


def time_trained(model: Model, many: pd.DataFrame, peer_seconds: float) -> None:
    """A trained model's forest has real weight, and deeper trees than the reference model's."""
    print(f"A model trained on the demo cohort, whose forest has a weight of {model.ensemble.blend[1]:.2f}:")
    optional = many.columns.isin([each.name for each in model.study.predictors if not each.required])
    gaps = many.mask(optional & (np.random.default_rng(21).random(many.shape) < 0.15 / optional.mean()))
    complete, incomplete = (median_seconds(lambda _, f=frame: model.predict(f), 9) for frame in (many, gaps))  # type: ignore[misc]
    verdict = "met" if incomplete <= 10 * complete else "MISSED"
    print(
        f"10,000 risks: {complete * 1000:.0f} ms complete, {incomplete * 1000:.0f} ms with 15% of cells Unknown: "
        f"{incomplete / complete:.1f} times as long, target 10 {verdict}"
    )
    patients = model.check(many.head(1000))
    seconds = median_seconds(lambda _: explanation_columns(model.engine, model.study, patients), 3) / 1000
    report_ratio("Explaining a file of 1,000, per patient", seconds, peer_seconds, 1000)


if __name__ == "__main__":
    main()
