"""Patients with outcomes, and an account of every row that was left out."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from eroc.arrays import Array
from eroc.errors import ErocError
from eroc.reading.columns import Column, absent_mapped_column, candidate_columns, find_columns
from eroc.reading.mapping import NO_MAPPING, Mapping
from eroc.reading.outcomes import Outcomes, read_outcomes
from eroc.reading.patients import Cells, Problem, check_patients
from eroc.reading.tables import Table
from eroc.reading.values import UNKNOWN_WORDS, YES_NO
from eroc.study.definition import Study
from eroc.study.spelling import value_key

_MOST_CENTRES, _SMALLEST_CENTRE = 20, 10
_LABELS = ("centre", "simulated")


@dataclass(frozen=True, eq=False)
class Cohort:
    study: Study
    values: Array
    outcomes: Outcomes
    rows: Array  # each patient's row number in the file
    ids: Array
    centres: Array
    stages: Array
    fingerprint: str  # the same for the same patients, however the file was saved or sorted
    simulated: bool = False
    exclusions: dict[str, int] = field(default_factory=dict)  # by reason, which quotes no patient's value
    refusals: list[str] = field(default_factory=list)
    outside: dict[str, "Cohort"] = field(default_factory=dict)  # usable patients whom the model is not for, by reason

    def __len__(self) -> int:
        return len(self.values)

    @property
    def events(self) -> int:
        return self.outcomes.events

    @property
    def non_events(self) -> int:
        return self.outcomes.non_events

    def require(self, fewest: int, purpose: str) -> None:
        """Refuse a cohort without at least `fewest` patients in each outcome class."""
        phrase = self.study.outcome.phrase
        left_out = "".join(f" {reason}: {count:,} left out." for reason, count in self.exclusions.items())
        if not len(self):
            raise ErocError(f"No row can be used.{left_out}")
        for kind, side, count in [("events", "with", self.events), ("non-events", "without", self.non_events)]:
            if count == 0:
                raise ErocError(
                    f"There is only one outcome class: no patient is known to be {side} {phrase}.{left_out}"
                )
            if count < fewest:
                raise ErocError(
                    f"Too few {kind}: {count} patients {side} {phrase}. {purpose} needs at least {fewest}, and a "
                    f"sound result usually over 100.{left_out}"
                )

    def pooled_centres(self) -> Array:
        """Each patient's centre, with small and unnamed ones pooled."""
        sizes = Counter(name for name in self.centres.tolist() if name).most_common(_MOST_CENTRES)
        kept = {name for name, size in sizes if size >= _SMALLEST_CENTRE}
        return np.array([name if name in kept else "Other or unnamed" for name in self.centres.tolist()], object)

    def take(self, rows: Array) -> "Cohort":
        parts = {name: getattr(self, name)[rows] for name in ("values", "rows", "ids", "centres", "stages")}
        return replace(self, outcomes=self.outcomes.take(rows), **parts)


def read_cohort(
    table: Table, study: Study, mapping: Mapping = NO_MAPPING, complete_cases: bool = False, needs_outcome: bool = True
) -> Cohort:
    frame = table.frame
    patients = check_patients(study, frame, mapping)
    outcomes = read_outcomes(study, frame, mapping, patients) if needs_outcome else Outcomes(np.zeros(len(frame)))
    table.refuse_ragged_rows(patients)
    reasons = {position: _reason(problems) for position, problems in patients.problems.items()}
    refusals = [
        f"Row {frame.index[position]}: {' '.join(problem.sentence() for problem in problems)}"
        for position, problems in sorted(patients.problems.items())
    ]
    unusable = {"Outcome not recorded": ~outcomes.recorded}
    if complete_cases:
        unusable["A field is unknown (complete cases only)"] = np.isnan(patients.values.sum(axis=1))
    for reason, rows in unusable.items():
        reasons = dict.fromkeys(rows.nonzero()[0].tolist(), reason) | reasons
    ids, found = (
        _identifiers(table, study, mapping),
        find_columns(study, list(map(str, frame.columns)), mapping, _LABELS),
    )
    centres, flags = (_texts(table, mapping, name, found.get(name)) for name in _LABELS)
    everyone = Cohort(
        study,
        patients.values,
        outcomes,
        frame.index.to_numpy(),
        ids,
        _unify_spelling(centres),
        np.array(patients.stages(study), object),
        _fingerprint(np.column_stack([patients.values, outcomes.event])[patients.accepted & outcomes.recorded]),
        simulated=any(value_key(flag) in ["yes", *YES_NO["yes"]] for flag in set(flags)),
        exclusions=dict(Counter(reasons.values()).most_common()),
        refusals=refusals,
    )
    outside, recorded = defaultdict(list), outcomes.recorded
    for position, problems in patients.problems.items():
        if recorded[position] and all(problem.outside for problem in problems):
            outside[reasons[position]].append(position)
    kept = everyone.take(np.setdiff1d(np.arange(len(frame)), list(reasons)))
    return replace(kept, outside={reason: everyone.take(np.array(rows)) for reason, rows in outside.items()})


def _fingerprint(table: Array) -> str:
    table = np.nan_to_num(table, nan=-1.0).round(6) + 0.0
    return hashlib.sha256(table[np.lexsort(table.T)].tobytes()).hexdigest()


def _reason(problems: list[Problem]) -> str:
    if outside := next((problem for problem in problems if problem.outside), None):
        return f"Outside the model ({outside.fault.partition(': ')[2]})"
    return (
        "More cells than the header" if problems[0].field == "The row" else f"No usable value for {problems[0].field}"
    )


def _texts(table: Table, mapping: Mapping, name: str, column: Column | None) -> Array:
    """Empty where unknown or absent."""
    if column is None:
        return np.full(len(table.frame), "", object)
    cells = Cells.of(table.frame.iloc[:, column.position]).translated(mapping.values.get(name, {}))
    return cells.spread(["" if value_key(text) in UNKNOWN_WORDS else text.strip() for text in cells.texts], object)


def _identifiers(table: Table, study: Study, mapping: Mapping) -> Array:
    """A list may carry several. The first is the patient's id, and none may repeat."""
    columns = candidate_columns(study, table.frame.columns, mapping).get("id", [])
    if "id" in mapping.columns and not columns:
        raise absent_mapped_column(mapping, "id")
    identifiers = [_texts(table, mapping, "id", column) for column in columns]
    for each in identifiers:
        refuse_duplicates(each, table.frame.index.to_numpy())
    return identifiers[0] if identifiers else _texts(table, mapping, "id", None)


def refuse_duplicates(ids: Array, rows: Array) -> None:
    first_row: dict[str, int] = {}
    for identifier, row in zip(ids.tolist(), rows.tolist(), strict=True):
        if identifier and (first := first_row.setdefault(identifier.casefold(), row)) != row:
            raise ErocError(
                f"Rows {first} and {row} have a duplicate id, '{identifier}'. Each patient must appear once, or the "
                "model would be tested on patients that it has seen."
            )


def _unify_spelling(names: Array) -> Array:
    spelling: dict[str, str] = {}
    usual = {name: spelling.setdefault(value_key(name), name) for name in dict.fromkeys(names.tolist())}
    return np.array([usual[name] for name in names.tolist()], object)
