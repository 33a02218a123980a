"""What the XML of a sheet says and the library does not: formulas, hidden rows, styles and extent.

An XML parser in Python would double the time that a workbook takes, so the markup is put in one form and searched.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from eroc.reading.limits import MEGABYTE

Place = tuple[int, int]  # row and column, from 0

_UNUSUAL = re.compile(rb'<(?:c|row)(?=[\s>/])(?! r="[A-Z]{0,3}\d+")')
_TAG = re.compile(rb"<(/?)(?:[\w.-]{1,99}:)?(row|c|f|v|is|t)(?=[\s>/])([^<>]*?)(/?)>")
_ATTRIBUTE = re.compile(rb"""\s([\w:.-]+)\s*=\s*["']([^"']*)["']""")
_REFERENCE = re.compile(rb"([A-Z]{1,3})(\d{1,9})")
_CELL = rb'<c r="([A-Z]{1,3})(\d+)"'
_FILLED_CELL = re.compile(_CELL + rb"[^<>]*+(?<!/)>")
_FORMULA_CELL = re.compile(_CELL + rb"([^<>]*+)>\s*+<f\b([^<>]*+)>(?:([^<]*+)</f>)?\s*+(<v\b[^<>]*+>[^<\s]?)?")
_BLANK_CELL = rb'<c r="\w+"(?:[^<>]*+(?<!/)>\s*+(?:<v ?/>|<v>\s*</v>|<is ?/>|<is>\s*(?:<t[^<>]*+>\s*(?:</t>)?)?</is>)?'
_HIDDEN_ROW = re.compile(rb'<row r="(\d+)"[^<>]*? (?:hidden="(?:1|true)"|ht="0(?:\.0*)?")')
_SPAN = re.compile(rb' ref="([A-Z]{1,3})(\d+):([A-Z]{1,3})(\d+)"')
_SHARED = re.compile(rb' si="(\d+)"')
_AGGREGATE = re.compile(rb"\b(?:SUM|AVERAGE|COUNT|MEDIAN|MIN|MAX|STDEV|SUBTOTAL|AGGREGATE)[A-Z.]{0,9}\(", re.IGNORECASE)
_RANGE = re.compile(rb"(?<![!\w$])\$?[A-Z]{1,3}\$?(\d+):\$?[A-Z]{1,3}\$?(\d+)")


class Extent(NamedTuple):
    rows: int
    columns: int


class Formulas(NamedTuple):
    uncalculated: list[tuple[Place, Place]]  # first and last cell: an array formula fills several
    aggregates: dict[int, set[int]]  # by row number, the columns whose formula sums up rows above


@cache
def _column(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _letters(column: int) -> bytes:
    return (_letters(column // 26 - 1) if column > 25 else b"") + bytes([ord("A") + column % 26])


def in_usual_form(xml: bytes) -> bytes:
    """As Excel writes it: no prefixes, double quotes, and each row's and cell's place as its first attribute."""
    if b"<sheetData" in xml and b"='" not in xml and not _UNUSUAL.search(xml):
        return xml
    row, column = 0, -1

    def rewritten(tag: re.Match[bytes]) -> bytes:
        nonlocal row, column
        closing, name, rest, empty = tag.groups()
        attributes = dict(_ATTRIBUTE.findall(rest))
        place = attributes.pop(b"r", b"")
        if name == b"row" and not closing:
            row = int(place or row + 1)
            column = -1
            attributes = {b"r": b"%d" % row} | attributes
        elif name == b"c" and not closing:
            given = _REFERENCE.fullmatch(place.upper())
            column = _column(given[1]) if given else column + 1
            attributes = {b"r": given[0] if given else b"%s%d" % (_letters(column), row)} | attributes
        return b"<%s%s%s%s>" % (closing, name, b"".join(b' %s="%s"' % pair for pair in attributes.items()), empty)

    return b"".join(_TAG.sub(rewritten, block) for block in _blocks(xml))


def _blocks(xml: bytes) -> Iterator[bytes]:
    """Whole rows, a few at a time, since a list of every cell would take many times the memory of the file."""
    start = 0
    while start < len(xml):
        end = xml.find(b"row>", start + MEGABYTE)
        end = len(xml) if end < 0 else end + len(b"row>")
        yield xml[start:end]
        start = end


def extent(xml: bytes) -> Extent:
    rows = columns = 0
    for block in _blocks(xml):
        if found := _FILLED_CELL.findall(block):
            rows = max(rows, *map(int, {number for _, number in found}))
            columns = max(columns, 1 + max(map(_column, {letters for letters, _ in found})))
    return Extent(rows, columns)


def without_blank_cells(xml: bytes, blank_strings: Iterable[int]) -> bytes:
    """`blank_strings` are places in the workbook's shared table of texts."""
    shared = b"|".join(b"%d" % index for index in blank_strings) or rb"(?!)"
    blank = re.compile(_BLANK_CELL + rb'|(?=[^<>]* t="s")[^<>]*+>\s*<v>(?:%s)</v>)\s*</c>' % shared)
    return b"".join(blank.sub(b"", block) for block in _blocks(xml))


def hidden_rows(xml: bytes) -> set[int]:
    return set(map(int, _HIDDEN_ROW.findall(xml)))


def styled_cells(xml: bytes, styles: Iterable[int]) -> Iterator[tuple[Place, int]]:
    if wanted := b"|".join(b"%d" % style for style in styles):
        for cell in re.finditer(_CELL + rb'[^<>]*? s="(%s)"' % wanted, xml):
            yield (int(cell[2]) - 1, _column(cell[1])), int(cell[3])


def formulas(xml: bytes, calculated: bool) -> Formulas:
    """Unless the workbook was `calculated`, what is stored beside a formula is a placeholder, or out of date."""
    found = Formulas([], {})
    shared_aggregates: set[bytes] = set()
    for block in _blocks(xml) if b"</f>" in xml else []:
        for letters, number, cell, attributes, formula, result in _FORMULA_CELL.findall(block):
            row = int(number)
            # An empty result is a value only if its type is text.
            stored = result and (not result.endswith(b">") or b't="str"' in cell)
            if not (calculated and stored) and not (stored and b't="e"' in cell):
                found.uncalculated.append(_span((row - 1, _column(letters)), attributes))
            if formula and not _sums_up(formula, row):
                continue
            group = _SHARED.search(attributes) if formula or shared_aggregates else None
            if formula and group:
                shared_aggregates.add(group[1])
            if formula or (group and group[1] in shared_aggregates):
                found.aggregates.setdefault(row, set()).add(_column(letters))
    return found


def _span(place: Place, attributes: bytes) -> tuple[Place, Place]:
    span = _SPAN.search(attributes) if b't="shared"' not in attributes else None
    return place, (int(span[4]) - 1, _column(span[3])) if span else place


def _sums_up(formula: bytes, row: int) -> bool:
    """Over several rows above it, or a whole column of an Excel table; not along its own row."""
    if not (b":" in formula or b"[" in formula) or not _AGGREGATE.search(formula):
        return False
    if b"[" in formula:
        return b"This Row" not in formula and b"@" not in formula
    return any(int(first) < int(last) < row for first, last in _RANGE.findall(formula))
