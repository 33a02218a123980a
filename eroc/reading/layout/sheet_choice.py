"""Which sheet of a workbook holds the patients, and which others could."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import islice, pairwise, zip_longest

from eroc.errors import ErocError
from eroc.reading.cells import Unreadable
from eroc.reading.layout.rows import MOST_TITLE_ROWS, Recogniser, Row, filled, find_header, is_word, number, plain
from eroc.reading.layout.workbooks import Sheet
from eroc.reading.questions import counted

_SAMPLE = 200  # rows by which a sheet is judged
_SEVERAL = 3
_FIGURE = re.compile(r"\d+([.,/]\d+)?( ?[a-z]+)?")  # 66, 66 yrs, 3/27
_PIVOT_LABEL = re.compile(r"(row|column) labels|grand total|total result|(count|sum|average) (of|-) .*")


class SheetChoiceError(ErocError):
    def __init__(self, cause: str, rows: dict[str, int]) -> None:
        super().__init__(f"{cause} Name one of these with --sheet or in a mapping: {', '.join(rows)}.")
        self.cause = cause
        self.rows = rows  # about how many rows of data each has


class _Outline:
    """A sheet's header and first rows."""

    def __init__(self, sheet: Sheet, recognise: Recogniser) -> None:
        self.sheet = sheet
        self.recognise = recognise
        (self.named, self.width), position = find_header(sheet.rows[:MOST_TITLE_ROWS], recognise)
        self.header: Row = sheet.rows[position] if sheet.rows else []
        self.names = {plain(cell) for cell in self.header if is_word(cell)}
        self._below = sheet.rows[position + 1 :]
        self.sample: list[Row] = list(islice((row for row in self._below if row.count("") < len(row)), _SAMPLE))
        # A template may come with its rows numbered.
        self._fewest = min(2, filled(self.header)) or 1
        self.records = [row for row in self.sample if filled(row) >= self._fewest]
        self.headless = self.named < 2 and any(type(cell) in (int, float) for cell in self.header)
        if self.headless:
            self.records.insert(0, self.header)

    @cached_property
    def rows(self) -> int:
        return self.headless + sum(len(row) - row.count("") >= self._fewest for row in self._below)

    @cached_property
    def columns(self) -> list[Row]:
        return list(zip_longest(*self.records, fillvalue=""))

    @cached_property
    def kinds(self) -> list[str]:
        return [_kind(column) for column in self.columns]

    @cached_property
    def has_numbers(self) -> bool:
        cells = (cell for row in self.records for cell in row)
        return any(not isinstance(cell, str) or _FIGURE.fullmatch(plain(cell)) for cell in cells)

    @cached_property
    def words(self) -> set[str]:
        """The values under the headers that were recognised."""
        fields = [column for name, column in zip(self.header, self.columns, strict=False) if self.recognise([name])]
        return {plain(cell) for column in fields for cell in column if is_word(cell)}

    @cached_property
    def is_lookup(self) -> bool:
        """Lists of choices side by side: each starts at the top, and none repeats a value."""
        lists = [[plain(cell) for cell in column] for column in zip_longest(*self.sample, fillvalue="")]
        lists = [column for column in lists if any(column)]
        lengths = [filled(column) for column in lists]
        if len(self.sample) < 2 or any(len({*each[:n]} - {""}) < n for each, n in zip(lists, lengths, strict=True)):
            return False
        # Two or three patients may differ in everything, but they fill their rows, and their ages do not count up.
        return len(set(lengths)) >= _SEVERAL or not any(map(_has_measurements, lists))

    @property
    def rank(self) -> tuple[bool, bool, bool, int, int]:
        has_data = self.named > 1 and bool(self.records)
        is_list = has_data and not self.is_lookup
        return has_data, is_list, is_list and self.has_numbers, self.named, 0 if self.named else self.width


def choose_sheet(sheets: list[Sheet], recognise: Recogniser, name: str) -> tuple[Sheet, list[str]]:
    """The sheet to read, and notes on the others."""
    if len(sheets) == 1 and sheets[0].visible and name in ("", sheets[0].name):
        return sheets[0], []
    outlines = [_Outline(sheet, recognise) for sheet in sheets]
    visible = {each.sheet.name: each for each in outlines if each.sheet.visible}
    if not visible:
        raise ErocError("The file is empty.")
    if name and name not in visible:
        raise SheetChoiceError(f"The workbook has no sheet '{name}'.", {key: visible[key].rows for key in visible})
    best = max(visible.values(), key=lambda each: each.rank)
    able = [each for each in outlines if (each is best and best.records) or _could_hold_patients(each, best)]
    choices = [each for each in able if each.sheet.visible]
    if not name and len(choices) > 1:
        rows = {each.sheet.name: each.rows for each in choices}
        raise SheetChoiceError("More than one sheet could hold the patients.", rows)
    chosen = visible[name] if name else best
    return chosen.sheet, [_not_read(each) for each in able if each is not chosen]


def _not_read(outline: _Outline) -> str:
    sheet = "sheet" if outline.sheet.visible else "hidden sheet"
    return f"The {sheet} '{outline.sheet.name}' ({counted(outline.rows)}) could also hold patients, and was not read."


def _could_hold_patients(other: _Outline, best: _Outline) -> bool:
    if not other.records or other.is_lookup or (best.has_numbers and not other.has_numbers):
        return False
    if other.rank == best.rank or other.named >= max(2, best.named / 2):
        return True
    if _describes(other, best):
        return False
    return (
        other.named >= _SEVERAL
        or len(other.names & best.names) >= max(_SEVERAL, len(best.names) / 2)
        or _has_the_same_values(other, best)
        or _has_the_same_layout(other, best)
        or _is_a_register(other, best)
    )


def _describes(other: _Outline, best: _Outline) -> bool:
    """A pivot table, or a codebook or summary that has the fields down a column."""
    rows = other.sheet.rows[:_SAMPLE]
    if any(_PIVOT_LABEL.fullmatch(plain(cell)) for row in rows for cell in row) and filled(other.header) < best.named:
        return True
    columns = ([cell for cell in column if is_word(cell)] for column in zip_longest(*rows, fillvalue=""))
    return any(
        max(len(best.names.intersection(map(plain, words))), other.recognise(words)) >= _SEVERAL
        for words in columns
        if len(words) >= _SEVERAL
    )


def _has_the_same_values(other: _Outline, best: _Outline) -> bool:
    alike = sum(len(best.words.intersection(map(plain, row))) >= _SEVERAL for row in other.records)
    return 2 * alike >= len(other.records)


def _has_the_same_layout(other: _Outline, best: _Outline) -> bool:
    pairs = [pair for pair in zip_longest(other.kinds, best.kinds, fillvalue="") if any(pair)]
    return len(pairs) > _SEVERAL and sum(first == second for first, second in pairs) >= 0.75 * len(pairs)


def _is_a_register(other: _Outline, best: _Outline) -> bool:
    """In another language or code: wide enough for most of the fields, with numbers, and categories that recur."""
    distinct = [len(set(map(plain, column))) for column, kind in zip(other.columns, other.kinds, strict=True) if kind]
    categories = sum(1 < values <= len(other.records) / 2 for values in distinct)
    wide = len(distinct) >= max(2 * _SEVERAL, 0.75 * best.named)
    return wide and categories >= _SEVERAL and other.kinds.count("numbers") >= 2


def _kind(column: Row) -> str:
    cells = [cell for cell in column if plain(cell) and not isinstance(cell, Unreadable)]
    if not cells:
        return ""
    return "words" if 2 * sum(map(is_word, cells)) > len(cells) else "numbers"


def _has_measurements(column: Sequence[str]) -> bool:
    """Numbers other than codes that count up."""
    values = [value for value in map(number, column) if value is not None]
    return any(second - first != 1 for first, second in pairwise(values))
