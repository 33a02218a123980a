"""A wide table of numeric markers, a row per sample."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from eroc.arrays import Array
from eroc.errors import ErocError
from eroc.reading.cells import Cells, Unreadable, cell_text
from eroc.reading.columns import OPTIONAL_HEADERS
from eroc.reading.layout.rows import Row
from eroc.reading.limits import Limits
from eroc.reading.mapping import Mapping
from eroc.reading.outcomes import Outcomes
from eroc.reading.patients import Problem
from eroc.reading.repeats import refuse_duplicates
from eroc.reading.tables import find_table
from eroc.reading.values import THOUSANDS, UNKNOWN_WORDS, read_value
from eroc.study.definition import Predictor
from eroc.study.spelling import header_key, value_key

MARKER_LIMITS = Limits(megabytes=400, cells=30_000_000, unpacked_megabytes=1000)
_ID_KEYS = ["id", *map(header_key, OPTIONAL_HEADERS["id"]), "sampleid", "sample", "patient", "subject", "case"]
_OTHER_LABELS = {
    "",
    "index",
    "row",
    "unnamed0",
    "no",
    "number",
    "name",
    "centre",
    "center",
    "hospital",
    "batch",
    "simulated",
}
_FOLLOW_UP_WORDS = {
    "time",
    "days",
    "months",
    "survival",
    "follow",
    "followup",
    "fu",
    "event",
    "os",
    "dfs",
    "pfs",
    "rfs",
    "dss",
}
_WORD_BREAK = re.compile(r"[\W_]+")
_ENDS_IN_ID = re.compile(r"(?i:[\W_](id|identifier|number|no\.?))$|[a-z]I[Dd]$")  # not genes such as BID or ID1


@dataclass(frozen=True, eq=False)
class Markers:
    names: list[str]
    values: Array  # NaN where missing
    ids: Array
    rows: Array
    outcome: Array | None  # 1, 0, or NaN where not recorded
    ignored: dict[str, str]  # why, by header

    def take(self, rows: Array) -> "Markers":
        outcome = None if self.outcome is None else self.outcome[rows]
        return replace(self, values=self.values[rows], ids=self.ids[rows], rows=self.rows[rows], outcome=outcome)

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
    content: bytes, outcome: str, mapping: Mapping, reserved: Sequence[str] = (), transposed: bool = False
) -> Markers:
    """`reserved` columns must not be markers. If `transposed`, samples are columns."""
    sought = {"id", outcome.casefold(), *map(str.casefold, mapping.headers("id"))} - {""}

    def named(row: Row) -> int:
        return len(sought.intersection(cell.strip().casefold() for cell in row if isinstance(cell, str)))

    table = find_table(content, named, mapping.sheet, MARKER_LIMITS)
    for position, problem in table.problems.items():
        raise ErocError(f"Row {table.frame.index[position]}: {problem.sentence()}")
    headers, cells, rows = (
        [str(each).strip() for each in table.frame.columns],
        table.frame.to_numpy(),
        table.frame.index.to_numpy(),
    )
    if transposed:
        _refuse_unreadable("The marker's name", cells[:, 0], rows)
        samples = np.array(headers[1:], object)
        headers, cells = (
            ["id", *(cell_text(cell).strip() for cell in cells[:, 0])],
            np.column_stack([samples, cells[:, 1:].T]),
        )
        rows = np.arange(len(samples)) + 2
    keys = [header_key(header) for header in headers]
    if outcome and keys.count(header_key(outcome)) > 1:
        raise ErocError(f"More than one column is headed '{outcome}'. Remove or rename one.")
    outcome_at = keys.index(header_key(outcome)) if outcome and header_key(outcome) in keys else None
    id_at = _id_column(headers, keys, mapping)
    ids = np.array(
        [cell_text(cell).strip() for cell in cells[:, id_at]] if id_at is not None else [""] * len(cells), object
    )
    if id_at is not None:
        _refuse_unreadable(headers[id_at], cells[:, id_at], rows)
    refuse_duplicates(ids, rows)
    for position in (
        position for position, key in enumerate(keys) if key in _ID_KEYS
    ):  # two samples of one patient, too
        refuse_duplicates(np.array([cell_text(cell).strip() for cell in cells[:, position]], object), rows)
    telltale = _FOLLOW_UP_WORDS | ({outcome.casefold()} if len(outcome) > 2 else set())
    reasons = dict.fromkeys([*_ID_KEYS, *_OTHER_LABELS], "an identifier or label") | dict.fromkeys(
        map(header_key, reserved), "set aside"
    )
    columns: dict[str, tuple[str, Array]] = {}
    ignored = {}
    for position, (header, key) in enumerate(zip(headers, keys, strict=True)):
        if position == outcome_at:
            continue
        if position == id_at or key in reasons:
            ignored[header] = reasons.get(key, "an identifier or label")
        elif telltale.intersection(_WORD_BREAK.split(header.casefold())):
            ignored[header] = "it looks like follow-up"
        elif (numbers := _numbers(header, cells[:, position], rows)) is None:
            ignored[header] = "not numbers"
        elif _ENDS_IN_ID.search(header) and not np.nansum(numbers % 1):  # the radiomic feature glcm_Id has fractions
            ignored[header] = "an identifier or label"
        elif len(numbers) > 9 and (np.diff(np.sort(numbers)) == 1).all():
            ignored[header] = "a serial number"
        elif columns.setdefault(header.casefold(), (header, numbers))[1] is not numbers:
            raise ErocError(f"More than one column is headed '{header}'. Give each marker its own name.")
    if not columns:
        raise ErocError("The file has no numeric marker columns.")
    names, values = zip(*columns.values(), strict=True)
    events = None if outcome_at is None else yes_or_no(outcome, Cells.of(cells[:, outcome_at]), rows, mapping)
    return Markers(list(names), np.column_stack(values), ids, rows, events, ignored)


def _id_column(headers: list[str], keys: list[str], mapping: Mapping) -> int | None:
    if chosen := next(iter(mapping.headers("id")), ""):
        if header_key(chosen) not in keys:
            raise ErocError(f"The mapping's id column '{chosen}' is not in the file.")
        return keys.index(header_key(chosen))
    return next((keys.index(key) for key in _ID_KEYS if key in keys), 0 if not headers[0] else None)


def yes_or_no(name: str, cells: Cells, rows: Array, mapping: Mapping) -> Array:
    field, meant = Predictor(name, "category", name, ["no", "yes"]), cells.translated(mapping.values.get(name, {}))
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
    for position in wrong.nonzero()[0]:
        raise ErocError(f"Row {rows[position]}: {header} is '{column[position]}', which is not a number.")
    commas = [text for text in texts if "," in text]
    if commas and all(map(THOUSANDS.fullmatch, commas)):
        raise ErocError(f"{header} has '{commas[0]}', whose comma could mark decimals or thousands. Save it without.")
    return np.where(blank, np.nan, numbers)
