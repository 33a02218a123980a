"""A wide table of numeric markers, a row per sample."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from eroc.arrays import Array
from eroc.errors import ErocError
from eroc.reading.cells import Cells, Unreadable, cell_text
from eroc.reading.layout.rows import Row
from eroc.reading.limits import Limits
from eroc.reading.mapping import Mapping
from eroc.reading.marker_columns import (
    ID_KEYS,
    LABEL,
    is_radiomic_id,
    is_whole,
    names_patient,
    reason_in_header,
    reason_in_values,
)
from eroc.reading.outcomes import Outcomes
from eroc.reading.patients import Problem
from eroc.reading.tables import Table, find_table
from eroc.reading.values import THOUSANDS, UNKNOWN_WORDS, read_value
from eroc.study.definition import Predictor
from eroc.study.spelling import header_key, value_key

MARKER_LIMITS = Limits(megabytes=400, cells=30_000_000, unpacked_megabytes=1000)


@dataclass(frozen=True, eq=False)
class Markers:
    names: list[str]
    values: Array  # NaN where missing
    ids: Array
    rows: Array
    outcome: Array | None  # 1, 0, or NaN where not recorded
    ignored: dict[str, str]  # why, by header
    patients: dict[str, Array]  # each column that identifies a patient or a sample, by header
    sheet: str = ""

    def take(self, rows: Array) -> "Markers":
        outcome = None if self.outcome is None else self.outcome[rows]
        patients = {header: labels[rows] for header, labels in self.patients.items()}
        return replace(
            self, values=self.values[rows], ids=self.ids[rows], rows=self.rows[rows], outcome=outcome, patients=patients
        )

    def columns(self, names: Sequence[str]) -> Array:
        """The values of these markers, in this order."""
        place = {name.casefold(): index for index, name in enumerate(self.names)}
        if missing := [name for name in names if name.casefold() not in place]:
            raise ErocError(f"The file lacks {len(missing):,} of the markers needed: {', '.join(missing[:10])}.")
        return self.values[:, [place[name.casefold()] for name in names]]

    def with_outcomes(self, column: str) -> tuple["Markers", Outcomes]:
        """The samples whose outcome is recorded."""
        if self.outcome is None:
            raise ErocError(f"The file has no column '{column}' for the outcome.")
        known = ~np.isnan(self.outcome)
        return self.take(known), Outcomes(self.outcome[known])


def read_markers(
    content: bytes,
    outcome: str,
    mapping: Mapping,
    reserved: Sequence[str] = (),
    transposed: bool = False,
    kept: Sequence[str] = (),
) -> Markers:
    """`reserved` columns must not be markers, and `kept` ones must. If `transposed`, samples are columns."""
    sought = {"id", outcome.casefold(), *map(str.casefold, mapping.headers("id"))} - {""}

    def named(row: Row) -> int:
        return len(sought.intersection(cell.strip().casefold() for cell in row if isinstance(cell, str)))

    table = find_table(content, named, mapping.sheet, MARKER_LIMITS)
    headers, cells, rows = _by_sample(table, transposed)
    keys = [header_key(header) for header in headers]
    if outcome and keys.count(header_key(outcome)) > 1:
        raise ErocError(f"More than one column is headed '{outcome}'. Remove or rename one.")
    outcome_at = keys.index(header_key(outcome)) if outcome and header_key(outcome) in keys else None
    kept_keys = set(map(header_key, kept))
    radiomic = {
        at for at, key in enumerate(keys) if key == "id" and is_radiomic_id(headers[at], _floats(cells[:, at]), keys)
    }
    # Keeping "Id" must not make a marker of "id".
    certain = radiomic | {at for at, key in enumerate(keys) if key in kept_keys and key != "id"}
    id_at = _id_column(headers, [None if at in certain else key for at, key in enumerate(keys)], mapping)
    labels = {
        at: _labels(header, cells[:, at], rows)
        for at, header in enumerate(headers)
        if at == id_at or (at != outcome_at and at not in certain and names_patient(header))
    }
    disowned = set(map(header_key, mapping.ignore))
    set_aside = disowned | set(map(header_key, reserved))
    ignored = {}
    numeric = {}
    for at, header in enumerate(headers):
        if at == outcome_at:
            continue
        if at in labels:
            ignored[header] = LABEL
        elif keys[at] in set_aside and keys[at] not in kept_keys:
            ignored[header] = "set aside"
        elif at not in certain and (reason := reason_in_header(header, outcome)):
            ignored[header] = reason
        elif (numbers := _numbers(header, cells[:, at], rows)) is None:
            ignored[header] = "not numbers"
        else:
            numeric[at] = numbers
    among_counts = 2 * sum(map(is_whole, numeric.values())) > len(numeric)
    columns: dict[str, tuple[str, Array]] = {}
    for at, numbers in numeric.items():
        header = headers[at]
        if at not in certain and (reason := reason_in_values(header, numbers, among_counts)):
            ignored[header] = reason
        elif header.casefold() in columns:
            raise ErocError(f"More than one column is headed '{header}'. Give each marker its own name.")
        else:
            columns[header.casefold()] = (header, numbers)
    if not columns:
        raise ErocError("The file has no numeric marker columns.")
    names, values = zip(*columns.values(), strict=True)
    events = None if outcome_at is None else yes_or_no(outcome, Cells.of(cells[:, outcome_at]), rows, mapping)
    ids = np.full(len(rows), "", object) if id_at is None else labels[id_at]
    patients = {headers[at]: _known(each) for at, each in labels.items() if keys[at] not in disowned}
    return Markers(list(names), np.column_stack(values), ids, rows, events, ignored, patients, table.sheet)


def _by_sample(table: Table, transposed: bool) -> tuple[list[str], Array, Array]:
    """The headers, the cells with a row per sample, and each sample's number in the file."""
    if table.problems:
        position, problem = next(iter(table.problems.items()))
        raise ErocError(f"Row {table.frame.index[position]}: {problem.sentence()}")
    headers = [str(each).strip() for each in table.frame.columns]
    cells = table.frame.to_numpy()
    rows = table.frame.index.to_numpy()
    if not transposed:
        return headers, cells, rows
    names = _labels("The marker's name", cells[:, 0], rows)
    samples = np.array(headers[1:], object)
    return ["id", *names], np.column_stack([samples, cells[:, 1:].T]), np.arange(len(samples)) + 2


def _labels(header: str, column: Array, rows: Array) -> Array:
    _refuse_unreadable(header, column, rows)
    return np.array([cell_text(cell).strip() for cell in column], object)


def _known(labels: Array) -> Array:
    """Two samples marked NA are not of one patient."""
    return np.array(["" if value_key(label) in UNKNOWN_WORDS else label for label in labels], object)


def _floats(column: Array) -> Array | None:
    numbers = pd.to_numeric([cell_text(cell).replace(",", ".") for cell in column], errors="coerce").astype(float)
    return numbers if np.isfinite(numbers).mean() > 0.5 else None


def _id_column(headers: list[str], keys: list[str | None], mapping: Mapping) -> int | None:
    """A marker's key is None."""
    if chosen := next(iter(mapping.headers("id")), ""):
        if chosen in headers:
            return headers.index(chosen)
        if header_key(chosen) not in keys:
            raise ErocError(f"The mapping's id column '{chosen}' is not in the file.")
        return keys.index(header_key(chosen))
    return next((keys.index(key) for key in ID_KEYS if key in keys), 0 if not headers[0] else None)


def yes_or_no(name: str, cells: Cells, rows: Array, mapping: Mapping) -> Array:
    field = Predictor(name, "category", name, ["no", "yes"])
    meant = cells.translated(mapping.values.get(name, {}))
    meanings = [read_value(field, text) for text in meant.texts]
    faults = [meant.faults.get(place, meaning.fault) for place, meaning in enumerate(meanings)]
    if "2" in map(value_key, mapping.values.get(name, {})) and "0" not in map(value_key, cells.texts):
        unmapped = [
            typed == text and value_key(text) == "1" for typed, text in zip(cells.texts, meant.texts, strict=True)
        ]
        faults = ["could mean either" if doubt else fault for doubt, fault in zip(unmapped, faults, strict=True)]
    if (wrong := cells.spread(list(map(bool, faults)), bool)).any():
        row = int(wrong.argmax())
        problem = Problem(name, cells.text(row), faults[cells.which[row]])
        raise ErocError(
            f"Row {rows[row]}: {problem.sentence()} Write yes and no, or 1 and 0. If it is coded 1 and 2, map both."
        )
    return cells.spread([meaning.value for meaning in meanings])


def _refuse_unreadable(header: str, column: Array, rows: Array) -> None:
    for cell, row in zip(column, rows, strict=True):
        if isinstance(cell, Unreadable):
            raise ErocError(f"Row {row}: {Problem(header, cell.text, cell.fault).sentence()}")


def _numbers(header: str, column: Array, rows: Array) -> Array | None:
    """None for a column that is mostly words. A stray word among numbers is an error."""
    try:
        numbers = column.astype(float)
        if not np.isinf(numbers).any():
            return numbers
    except (TypeError, ValueError):
        pass
    _refuse_unreadable(header, column, rows)
    texts = [value_key(cell_text(cell)) for cell in column]
    blank = np.array([text in UNKNOWN_WORDS or text == "-" for text in texts])
    numbers = pd.to_numeric([text.replace(",", ".") for text in texts], errors="coerce").astype(float)
    wrong = ~blank & ~np.isfinite(numbers)
    if wrong.sum() > (~blank).sum() / 2:
        return None
    if wrong.any():
        position = wrong.argmax()
        raise ErocError(f"Row {rows[position]}: {header} is '{column[position]}', which is not a number.")
    commas = [text for text in texts if "," in text]
    if commas and all(map(THOUSANDS.fullmatch, commas)):
        raise ErocError(f"{header} has '{commas[0]}', whose comma could mark decimals or thousands. Save it without.")
    return np.where(blank, np.nan, numbers)
