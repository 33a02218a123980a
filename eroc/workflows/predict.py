"""Scoring a list of patients."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eroc.progress import Progress, silently
from eroc.reading.mapping import NO_MAPPING, Mapping
from eroc.reading.patients import Patients
from eroc.reading.tables import Table
from eroc.risk.model import Model

_EXPLAINED_PER_STEP = 64


@dataclass(frozen=True, eq=False)
class ScoredList:
    table: Table
    patients: Patients
    results: pd.DataFrame

    def joined(self) -> pd.DataFrame:
        """The input's own columns, then the results."""
        taken, headers = {*self.results.columns, *self.table.frame.columns}, []
        for header in self.table.frame.columns:
            if header in self.results.columns:
                while header in taken:
                    header += "_input"
                taken.add(header)
            headers.append(header)
        return pd.concat([self.table.frame.set_axis(headers, axis=1), self.results], axis=1)

    def refusals(self) -> list[str]:
        problems = self.results["problem"]
        return [f"Row {row}: {problem}" for row, problem in problems[problems != ""].items()]


def score_list(
    model: Model, table: Table, mapping: Mapping = NO_MAPPING, explain: bool = False, progress: Progress = silently
) -> ScoredList:
    patients = model.check(table.frame, mapping)
    for position, problem in table.problems.items():
        patients.problems[position] = [problem]
    results = model.results(patients)
    if explain:
        accepted = patients.accepted
        steps = [slice(start, start + _EXPLAINED_PER_STEP) for start in range(0, len(accepted), _EXPLAINED_PER_STEP)]
        parts = [
            model.contributions(patients.values[s], accepted[s]) for s in progress(steps, "Explaining", len(steps))
        ]
        results["base_risk"] = np.where(accepted, model.base_risk, np.nan)
        results |= {f"shap_{name}": column for name, column in zip(model.study.names, np.vstack(parts).T, strict=True)}
    return ScoredList(table, patients, pd.DataFrame(results, index=table.frame.index))
