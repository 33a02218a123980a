"""Does the reference model rank real patients? Its AUC on the TCGA cohort, beside that of stage."""

import numpy as np
from timing import SHARED

import eroc
from eroc.metrics.performance import auc_estimate
from eroc.reading.cohort_reader import read_cohort
from eroc.reading.tables import read_bytes, read_table


def main() -> None:
    model = eroc.load()
    assert model.study.staging
    everyone = read_cohort(read_table(read_bytes(SHARED / "data" / "tcga.csv"), model.study), model.study)
    for name, cohort in {"Weighted": everyone, "Known at one year": everyone.take(~everyone.outcomes.lost)}.items():
        risk = model.engine.risks(cohort.values)[:, 0]
        stage = np.array([model.study.staging.order.index(each) for each in cohort.stages])
        print(f"{name}: {len(cohort)} patients, {cohort.events} recurrences, {cohort.outcomes.lost.sum()} lost")
        for label, score, other in [("model", risk, None), ("stage", stage, None), ("difference", risk, stage)]:
            print("  {:<11}{:.3f} ({:.3f} to {:.3f})".format(label, *auc_estimate(cohort.outcomes, score, 0, other)))


if __name__ == "__main__":
    main()
