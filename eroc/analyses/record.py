"""What ties a result to its model and its patients."""

import datetime

from eroc.analyses.description import cohort_flow, nearly_the_same
from eroc.analyses.follow_up import median_follow_up
from eroc.reading.cohort import Cohort
from eroc.results.lineage import Simulated, Updated
from eroc.results.validation import Record
from eroc.results.withholding import withhold_flow
from eroc.risk.model import Model


def record_of(model: Model, cohort: Cohort, file_hash: str, seed: int) -> Record:
    learnt = [step for step in model.lineage if not isinstance(step, Simulated) and step.step != "checked"]
    described = [(step.patients, step.fields if isinstance(step, Updated) else model.summary.fields) for step in learnt]
    return Record(
        flow=withhold_flow(cohort_flow(cohort)),
        file_hash=file_hash,
        median_follow_up_days=median_follow_up(cohort.outcomes),
        seed=seed,
        date=datetime.date.today().isoformat(),
        simulated=cohort.simulated,
        seen_before=next((step.step for step in learnt if step.cohort == cohort.fingerprint), ""),
        nearly_seen=any(nearly_the_same(cohort, patients, fields) for patients, fields in described),
    )
