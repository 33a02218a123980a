"""What a row of cells looks like, and which row is the header."""

import re
from collections.abc import Callable, Sequence
from itertools import compress, count

MOST_TITLE_ROWS = 50

Row = Sequence[object]
Recogniser = Callable[[Row], int]  # how many of the fields sought a row names

_NUMBER = re.compile(r"[+-]?(\d+(?:[.,]\d*)?|[.,]\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)


def plain(cell: object) -> str:
    """A cell's text, without case or the space around it."""
    return str(cell).strip().removeprefix("\ufeff").casefold()


def number(cell: object) -> float | None:
    text = str(cell).strip()
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def is_word(cell: object) -> bool:
    return isinstance(cell, str) and any(map(str.isalpha, cell)) and number(cell) is None


def filled(row: Row) -> int:
    return sum(bool(str(cell).strip()) for cell in row)


def trimmed(row: Row) -> Row:
    """Without the blank cells at its end, of which there may be thousands."""
    if row.count("") == len(row):
        return row[:0]
    texts = map(str.strip, map(str, reversed(row)))
    return row[: len(row) - next(compress(count(), texts), len(row))]


def find_header(top: Sequence[Row], recognise: Recogniser) -> tuple[tuple[int, int], int]:
    """The first row that names most fields (failing any, the first wide one): how good it is, and its position."""
    top = [trimmed(row) for row in top]
    wide = max(map(filled, top), default=0) // 2 + 1
    ranks = [(recognise(row), min(filled(row), wide)) for row in top]
    # A title can name one field by chance.
    ranks = [(named if named > 1 or width == wide else 0, width) for named, width in ranks]
    return (max(ranks), ranks.index(max(ranks))) if ranks else ((0, 0), 0)
