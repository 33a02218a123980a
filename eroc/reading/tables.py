"""The one reader of files: it finds the table in a CSV file or workbook, and changes no cell."""

import csv
import gzip
import io
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
from charset_normalizer import from_bytes

from eroc.errors import ErocError
from eroc.reading.cells import cell_text
from eroc.reading.columns import candidate_columns
from eroc.reading.limits import MEGABYTE, PATIENT_LIMITS, Limits
from eroc.reading.mapping import NO_MAPPING, Mapping
from eroc.reading.patients import Patients, Problem
from eroc.reading.workbooks import is_workbook, read_sheets
from eroc.study.definition import Study

MOST_TITLE_ROWS = 50
_SEPARATORS = ",;\t|"

Row = Sequence[object]
Recogniser = Callable[[Row], int]  # how many of the fields sought a row names


class SheetChoiceError(ErocError):
    def __init__(self, message: str, sheets: list[str]) -> None:
        super().__init__(f"{message} Name one of these with --sheet or in a mapping: {', '.join(sheets)}.")
        self.sheets = sheets


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame  # indexed by row number, as a spreadsheet shows it
    problems: dict[int, Problem] = field(default_factory=dict)  # by position
    uncorrected: pd.DataFrame | None = None  # as the file has it, where `frame` has corrections
    sheet: str = ""
    sheets: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def refuse_ragged_rows(self, patients: Patients) -> None:
        """Their cells may have shifted, so whatever else seemed wrong with them is dropped."""
        patients.problems.update({position: [problem] for position, problem in self.problems.items()})


def read_bytes(path: Path, limits: Limits = PATIENT_LIMITS) -> bytes:
    try:
        limits.check_size(path.stat().st_size)
        with path.open("rb") as file:
            return file.read(limits.megabytes * MEGABYTE + 1)
    except OSError as error:
        raise ErocError(f"Cannot read {path}: {error.strerror}.") from error


def read_table(content: bytes, study: Study, mapping: Mapping = NO_MAPPING) -> Table:
    def predictors_named(row: Row) -> int:
        return len(candidate_columns(study, row, mapping).keys() & study.names)

    return find_table(content, predictors_named, mapping.sheet)


def find_table(content: bytes, recognise: Recogniser, sheet: str = "", limits: Limits = PATIENT_LIMITS) -> Table:
    if content.startswith(b"\x1f\x8b"):
        content = _gunzip(content, limits)
    limits.check_size(len(content))
    if is_workbook(content):
        return _table(_choose_sheet(read_sheets(content, limits, MOST_TITLE_ROWS), recognise, sheet), recognise, limits)
    decoded = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1, preemptive_behaviour=False)
    text = str(decoded.best() or "\0")
    if "\0" in text:
        raise ErocError("The file is neither a workbook nor text that can be read. Save it as CSV UTF-8 or .xlsx.")
    return _table(_text_rows(text, recognise), recognise, limits)


def _gunzip(content: bytes, limits: Limits) -> bytes:
    try:
        return gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.megabytes * MEGABYTE + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise ErocError(f"The compressed file is damaged ({error}).") from error


def _filled(row: Row) -> int:
    return sum(bool(str(cell).strip()) for cell in row)


def _header(top: Sequence[Row], recognise: Recogniser) -> tuple[tuple[int, int], int]:
    """The first row that names most fields (failing any, the first wide one): how good it is, and its position."""
    wide = max(map(_filled, top), default=0) // 2 + 1
    ranks = [(recognise(row), min(_filled(row), wide)) for row in top]
    # A title can name one field by chance.
    ranks = [(named if named > 1 or width == wide else 0, width) for named, width in ranks]
    return (max(ranks), ranks.index(max(ranks))) if ranks else ((0, 0), 0)


def _choose_sheet(sheets: dict[str, list[list[object]]], recognise: Recogniser, name: str) -> list[list[object]]:
    if name:
        if name not in sheets:
            raise SheetChoiceError(f"The workbook has no sheet '{name}'.", list(sheets))
        return sheets[name]
    ranks = {}
    for title, rows in sheets.items():
        (named, width), position = _header(rows[:MOST_TITLE_ROWS], recognise)
        ranks[title] = (named > 1 and any(map(_filled, rows[position + 1 :])), named, 0 if named else width)
    best = [title for title, rank in ranks.items() if rank == max(ranks.values())]
    if len(best) > 1 and any(ranks[best[0]]):
        raise SheetChoiceError("More than one sheet could hold the patients.", best)
    return sheets[best[0]] if best else []


def _text_rows(text: str, recognise: Recogniser) -> Iterator[Row]:
    def top(separator: str) -> list[list[str]]:
        return list(islice(csv.reader(io.StringIO(text[:MEGABYTE], newline=""), delimiter=separator), MOST_TITLE_ROWS))

    rows_read = 0
    try:
        tops = {separator: top(separator) for separator in _SEPARATORS}
        headers = {separator: _header(rows, recognise) for separator, rows in tops.items()}
        separator = max(_SEPARATORS, key=lambda each: headers[each][0])
        header = tops[separator][headers[separator][1]] if tops[separator] else []
        spaced = any(cell.startswith(" ") for cell in header[1:])
        lines = io.StringIO(text, newline="")
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=True):
            rows_read += 1
            yield row
    except csv.Error as error:
        raise ErocError(f"Row {rows_read + 1} has a quotation mark that is not closed properly ({error}).") from error


def _table(source: Iterable[Row], recognise: Recogniser, limits: Limits) -> Table:
    rows = iter(source)
    top = list(islice(rows, MOST_TITLE_ROWS))
    (_, width), position = _header(top, recognise)
    if not width:
        raise ErocError("The file is empty.")
    headers = [cell_text(cell) for cell in top[position]]
    body: dict[int, Any] = {}
    problems, widest, number = {}, len(headers), position + 1
    for part in (top[position + 1 :], rows):
        for row in part:
            number += 1
            if not any(str(cell).strip() for cell in row):
                continue
            if len(row) > len(headers) and _filled(row[len(headers) :]):
                fault = f"has {len(row)} cells but the header has {len(headers)}; quote any text that holds a separator"
                problems[len(body)] = Problem("The row", "", fault)
                widest = max(widest, len(row))
            body[number] = row
            limits.check_shape(len(body), widest)
    if not body:
        raise ErocError("The file has a header but no patients.")
    padded = [row if len(row) == widest else [*row, *[""] * widest][:widest] for row in body.values()]
    headers += [""] * (widest - len(headers))
    frame = pd.DataFrame(padded, index=pd.Index(list(body), name="row"), columns=headers, dtype=object)
    used = [bool(header.strip()) or _filled(frame.iloc[:, i].tolist()) > 0 for i, header in enumerate(headers)]
    return Table(frame.loc[:, used], problems)


# A field of a transcriptome's header, read with the wrong separator, is the whole line.
csv.field_size_limit(2 * MEGABYTE)
