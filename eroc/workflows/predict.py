"""Scoring a list of patients."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eroc.progress import Progress, silently
from eroc.reading.account import Account
from eroc.reading.mapping import NO_MAPPING, Mapping
from eroc.reading.patients import Patients
from eroc.reading.reader import Reading, read_patients
from eroc.reading.tables import Table
from eroc.risk.model import Model, input_headers


@dataclass(frozen=True, eq=False)
class ScoredList:
    table: Table
    patients: Patients
    account: Account
    results: pd.DataFrame

    def joined(self) -> pd.DataFrame:
        """The input's own columns, then the results."""
        results = self.results.assign(sheet=self.table.sheet) if self.table.sheets[1:] else self.results
        headers = input_headers(list(self.table.frame.columns), results.columns)
        return pd.concat([self.table.frame.set_axis(headers, axis=1), results], axis=1)

    def refusals(self) -> list[str]:
        problems = self.results["problem"]
        return [f"Row {row}: {problem}" for row, problem in problems[problems != ""].items()]


def score_list(
    model: Model, table: Table, mapping: Mapping = NO_MAPPING, explain: bool = False, progress: Progress = silently
) -> ScoredList:
    reading = _read(model, table, mapping)
    patients = reading.patients
    results = model.results(patients)
    if explain:
        results |= model.explanations(patients, progress)
    return ScoredList(table, patients, reading.account, pd.DataFrame(results, index=table.frame.index))


def rescore_list(model: Model, before: ScoredList, table: Table, mapping: Mapping = NO_MAPPING) -> ScoredList:
    """As `score_list`, but only the rows that now read differently are scored. `before` is from the same model."""
    if not table.frame.index.equals(before.table.frame.index):
        return score_list(model, table, mapping)
    # Every row is checked, since what a code means can depend on the rest of its column.
    reading = _read(model, table, mapping)
    patients = reading.patients
    rows = _differing(before.patients, patients)
    results = before.results.copy()
    if rows:
        changed = Patients(
            patients.values[rows],
            {name: choices[rows] for name, choices in patients.choices.items()},
            {place: patients.problems[row] for place, row in enumerate(rows) if row in patients.problems},
            {place: patients.warnings[row] for place, row in enumerate(rows) if row in patients.warnings},
        )
        for name, column in model.results(changed).items():
            results.loc[results.index[rows], name] = column
    return ScoredList(table, patients, reading.account, results)


def _read(model: Model, table: Table, mapping: Mapping) -> Reading:
    return read_patients(table, model.study, mapping, model.experience).settled()


def _differing(old: Patients, new: Patients) -> list[int]:
    differs = np.asarray(~np.isclose(old.values, new.values, rtol=0, atol=0, equal_nan=True).all(axis=1))
    for name, choices in new.choices.items():
        differs |= choices != old.choices[name]
    for row in {*old.problems, *new.problems, *old.warnings, *new.warnings}:
        if (old.problems.get(row), old.warnings.get(row)) != (new.problems.get(row), new.warnings.get(row)):
            differs[row] = True
    rows: list[int] = differs.nonzero()[0].tolist()
    return rows
