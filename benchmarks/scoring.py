"""Risks and explanations through the Python API, beside the plain ensemble."""

import numpy as np
import simulator
from timing import median_seconds, plain_ensemble, report_ratio, timing_cohort

import eroc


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


if __name__ == "__main__":
    main()
