"""A table of patients, checked once against the study."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from eroc.arrays import Array
from eroc.errors import ErocError
from eroc.reading.columns import Column, ColumnError, find_columns
from eroc.reading.mapping import NO_MAPPING, Mapping
from eroc.reading.values import UNKNOWN_WORDS, Reading, cell_text, read_value
from eroc.study.definition import Predictor, Study
from eroc.study.spelling import header_key, value_key


class Problem(NamedTuple):
    """Why one cell keeps a patient from being scored."""

    field: str
    value: str
    fault: str
    outside: bool = False

    def sentence(self, label: str = "") -> str:
        value = self.value if len(self.value) <= 40 else self.value[:39] + "…"
        return f"{label or self.field}: '{value}' {self.fault}." if value else f"{label or self.field} {self.fault}."


@dataclass(eq=False)
class Patients:
    values: Array  # a row per patient: level numbers and numbers, NaN where unknown
    choices: dict[str, Array] = field(default_factory=dict)  # levels with their sub-stage
    problems: dict[int, list[Problem]] = field(default_factory=lambda: defaultdict(list))
    warnings: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))

    @property
    def accepted(self) -> Array:
        accepted = np.ones(len(self.values), bool)
        accepted[list(self.problems)] = False
        return accepted

    def refuse(self, rows: Array, problem: Callable[[int], Problem]) -> None:
        for row in rows.nonzero()[0].tolist():
            self.problems[row].append(problem(row))

    def refuse_cells(self, rows: Array, name: str, cells: "Cells", fault: str, outside: bool = False) -> None:
        self.refuse(rows, lambda row: Problem(name, cells.text(row), fault, outside))

    def warn(self, rows: Array, message: str) -> None:
        for row in rows.nonzero()[0].tolist():
            self.warnings[row].append(message)

    def stages(self, study: Study) -> list[str]:
        if study.staging is None:
            return [""] * len(self.values)
        counts = self.values[:, study.names.index(study.staging.columns)]
        return study.staging.stages(self.choices[study.staging.rows], counts)


class Cells(NamedTuple):
    """A column as its distinct texts, so that each is read once."""

    texts: list[str]
    which: Array  # each row's text

    @classmethod
    def of(cls, column: "Array | pd.Series[str]") -> "Cells":
        index, distinct = pd.factorize(column)
        if (
            column.dtype == object and len(column) > 1 and {0, 1} & set(distinct.tolist())
        ):  # True equals 1, but is not "1"
            index, distinct = pd.factorize(pd.Series(column).map(cell_text, na_action="ignore"))
        texts = [cell_text(cell) for cell in distinct.tolist()]
        if len(index) and index.min() < 0:  # a missing cell has index -1, which now finds the blank
            texts.append("")
        return cls(texts, index)

    def translated(self, meanings: dict[str, str]) -> "Cells":
        by_key = {value_key(typed): meant for typed, meant in meanings.items()}
        return Cells([by_key.get(value_key(text), text) for text in self.texts], self.which) if by_key else self

    def text(self, row: int) -> str:
        return str(self.texts[self.which[row]]).strip()

    def spread(self, per_text: Sequence[object], dtype: type = float) -> Array:
        spread: Array = np.array(per_text, dtype=dtype)[self.which]
        return spread


def column_reader(frame: pd.DataFrame) -> Callable[[int], Cells]:
    if frame.size > 2000:
        return lambda position: Cells.of(frame.iloc[:, position])
    cells = frame.to_numpy(object)  # for a few patients, one conversion costs less than a Series per column
    return lambda position: Cells.of(cells[:, position])


def check_fields(study: Study, frame: pd.DataFrame, mapping: Mapping = NO_MAPPING) -> Patients:
    """Read each predictor by itself, without the rules that relate one to another."""
    if not isinstance(frame, pd.DataFrame):
        raise ErocError("Patients must be a pandas DataFrame. For one patient, use pd.DataFrame([patient]).")
    headers = [str(header) for header in frame.columns.tolist()]
    columns = find_columns(study, headers, mapping, study.names)
    read_column = column_reader(frame)
    patients = Patients(np.full((len(frame), len(study.names)), np.nan))
    totals: dict[str, Array] = {}
    for predictor in study.predictors:
        column = columns.get(predictor.name)
        cells = read_column(column.position) if column else Cells([""], np.zeros(len(frame), int))
        readings = _read_texts(predictor, cells, column, mapping)
        patients.values[:, study.names.index(predictor.name)] = _record(patients, predictor, cells, readings)
        if predictor.levels:
            patients.choices[predictor.name] = cells.spread([reading.choice for reading in readings], object)
        if predictor.at_most and any(reading.out_of >= 0 for reading in readings):
            totals[predictor.at_most] = cells.spread([reading.out_of for reading in readings])
    missing = [name for name in study.names if name not in {*columns, *totals, *mapping.unknown}]
    if missing:
        named = [
            f"{name} (mapped to '{mapping.columns[name]}')" if name in mapping.columns else name for name in missing
        ]
        raise ColumnError(
            f"No column was found for: {', '.join(named)}. Add it (blank cells count as Unknown), or use a mapping "
            "to name the column or to declare the field unknown.",
            missing,
            "is missing; give it, if only as unknown",
        )
    for name, total in totals.items():
        _take_totals(patients, study, name, total)
    return patients


def check_patients(study: Study, frame: pd.DataFrame, mapping: Mapping = NO_MAPPING) -> Patients:
    patients = check_fields(study, frame, mapping)
    values = dict(zip(study.names, patients.values.T, strict=True))
    for predictor in study.predictors:
        if predictor.at_most:
            _check_bound(patients, predictor, study[predictor.at_most], values)
    for message, rows in odd_combinations(study, patients.values).items():
        patients.warn(rows, message)
    _check_exclusions(patients, study, frame)
    return patients


def odd_combinations(study: Study, values: Array) -> dict[str, Array]:
    """Each of the study's cautions, with the patients that it applies to."""
    found = {}
    for caution in study.cautions:
        rows = np.ones(len(values), bool)
        for name, levels in caution.when.items():
            codes = [study[name].codes[level] for level in levels]
            rows &= (values[:, [study.names.index(name)]] == codes).any(axis=1)
        found[caution.message] = rows
    return found


def _read_texts(predictor: Predictor, cells: Cells, column: Column | None, mapping: Mapping) -> list[Reading]:
    scale, meant = column.scale if column else "", cells.translated(mapping.values.get(predictor.name, {})).texts
    readings = [read_value(predictor, text, scale) for text in meant]
    if column and column.needs_fraction:
        bare = Reading(fault=f"could be {predictor.name} or {predictor.at_most}; write it like 3/27")
        readings = [bare if reading.value >= 0 and not reading.out_of >= 0 else reading for reading in readings]
    if len(predictor.levels) == 2 and len(meant) > 1:
        typed = [value_key(text) for text in cells.texts]
        if "2" in typed and "0" not in typed and read_value(predictor, "2", scale).fault:
            unclear = Reading(fault="could mean either level in a column coded 1 and 2; map the codes")
            for place, (key, text) in enumerate(zip(typed, meant, strict=True)):
                if key == "1" == value_key(text) and not readings[place].fault:
                    readings[place] = unclear
    return readings


def read_field(patients: Patients, field: Predictor, cells: Cells, mapping: Mapping) -> Array:
    """The values of a column that is not a predictor. Its faults count against the patients all the same."""
    return _record(patients, field, cells, _read_texts(field, cells, None, mapping))


def _record(patients: Patients, predictor: Predictor, cells: Cells, readings: list[Reading]) -> Array:
    for position, reading in enumerate(readings):
        if math.isnan(reading.value) and not reading.fault:
            fault = f"is needed and cannot be unknown; accepted: {predictor.accepted}" if predictor.required else ""
            readings[position] = Reading(fault=fault, warning=predictor.unknown_warning)
    if any(reading.fault for reading in readings):

        def problem(row: int) -> Problem:
            reading = readings[cells.which[row]]
            return Problem(predictor.name, cells.text(row), reading.fault, reading.outside)

        patients.refuse(cells.spread([bool(reading.fault) for reading in readings], bool), problem)
    for warning in dict.fromkeys(reading.warning for reading in readings if reading.warning):
        patients.warn(cells.spread([reading.warning == warning for reading in readings], bool), warning)
    return cells.spread([reading.value for reading in readings])


def _take_totals(patients: Patients, study: Study, name: str, totals: Array) -> None:
    """Use the 27 of "3/27" where the total has no cell of its own."""
    own = patients.values[:, study.names.index(name)]
    low, high = study[name].range
    impossible = (totals < low) | (totals > high)
    patients.refuse(impossible, lambda row: Problem(name, f"{totals[row]:g}", f"must be {study[name].accepted}"))
    patients.refuse(
        np.abs(own - totals) > 0,
        lambda row: Problem(name, f"{own[row]:g}", f"differs from the {totals[row]:g} given after the slash"),
    )
    np.copyto(own, totals, where=np.isnan(own) & ~impossible)


def _check_bound(patients: Patients, predictor: Predictor, bound: Predictor, values: dict[str, Array]) -> None:
    own, most = values[predictor.name], values[bound.name]
    patients.refuse(
        own > most,
        lambda row: Problem(
            predictor.name, f"{own[row]:g}", f"cannot be more than the {bound.label.lower()} ({most[row]:g})"
        ),
    )


def _check_exclusions(patients: Patients, study: Study, frame: pd.DataFrame) -> None:
    headers = [str(header) for header in frame.columns.tolist()]
    for exclusion in study.exclusions:
        watched = {header_key(header) for header in exclusion.headers}
        for position, header in enumerate(headers):
            if header_key(header) in watched:
                cells = Cells.of(frame.iloc[:, position])
                whole, parts = set(map(value_key, exclusion.values)), list(map(value_key, exclusion.contains))
                keys = [value_key(text) for text in cells.texts]
                outside = [key in whole or any(part in key for part in parts) for key in keys]
                fault = f"is outside the model: {exclusion.message}"
                patients.refuse_cells(cells.spread(outside, bool), header, cells, fault, outside=True)
                if starts := tuple(map(value_key, exclusion.expected)):
                    odd = [not (key in UNKNOWN_WORDS or key.startswith(starts)) for key in keys]
                    patients.warn(cells.spread(odd, bool), f"Check the column '{header}': {exclusion.message}.")


def written_frame(study: Study, values: Array) -> pd.DataFrame:
    """Complete, checked values as the table that would be read back into them."""
    return pd.DataFrame(
        {
            predictor.name: np.array(predictor.levels)[column.astype(int)]
            if predictor.levels
            else column.astype(int if predictor.kind == "count" else float)
            for predictor, column in zip(study.predictors, values.T, strict=True)
        }
    )
