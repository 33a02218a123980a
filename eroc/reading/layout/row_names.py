"""R's row names: a first column for which the header has no cell."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from eroc.reading.layout.rows import Row, is_word, number, plain
from eroc.study.definition import Predictor
from eroc.study.spelling import value_key

Suits = Callable[[object, Row], int]  # how many of some cells look like values of the field that a header names

_IDENTIFIER = re.compile(r"(\b|_)(id|no|number|name|sample|patient|subject|case|gene|probe|symbol)|id$")


def has_row_names(header: Row, rows: Sequence[Row], suits: Suits | None) -> bool:
    """A trailing separator or a missing last header also makes every row one cell longer, so the values decide."""
    if len(rows) > 1 and len(rows[-1]) <= len(header):
        rows = rows[:-1]  # it may be cut off
    if not rows or not plain(header[-1]) or any(len(row) != len(header) + 1 for row in rows):
        return False
    columns = list(zip(*rows, strict=True))
    if not _distinct(columns[0]) or any(_split_at_a_comma(column) for column in columns):
        return False
    if suits is None:
        return any(map(plain, columns[-1])) and _starts_with_names(plain(header[0]), columns[0], columns[1])
    gains = [suits(name, columns[at + 1]) - suits(name, columns[at]) for at, name in enumerate(header)]
    # A column of blanks suits nothing, so it is no evidence against its place.
    losses = [gain for gain, column in zip(gains, columns[1:], strict=True) if gain < 0 and _has_values(column)]
    return sum(gain for gain in gains if gain > 0) > 0 and not losses


def looks_like(predictor: Predictor, cell: object) -> bool:
    """A rough test, which has only to tell a column from its neighbour."""
    if not predictor.levels:
        value = number(str(cell).partition("/")[0])
        return value is not None and predictor.range[0] <= value <= predictor.range[1]
    aliases = [alias for group in predictor.aliases.values() for alias in group]
    words = {value_key(word) for word in [*predictor.codes, *predictor.labels.values(), *aliases]}
    return is_word(cell) and value_key(str(cell)) in words


def _has_values(column: Row) -> bool:
    return not set(map(plain, column)) <= {"", "na"}


def _distinct(column: Row) -> bool:
    return len(set(map(plain, column)) - {""}) == len(column)


def _split_at_a_comma(column: Row) -> bool:
    """As the second half of Smith, John."""
    return all(str(cell).startswith(" ") for cell in column)


def _labels(column: Row) -> bool:
    """Names, or row numbers in order or shuffled: not measurements."""
    numbers = [value for value in map(number, column) if value is not None]
    if len(numbers) < len(column):
        return _distinct(column)
    rising = all(first < second for first, second in pairwise(numbers))
    return all(value.is_integer() for value in numbers) and (rising or sorted(numbers) == [*range(1, len(numbers) + 1)])


def _starts_with_names(header: str, first: Row, second: Row) -> bool:
    """If the first header is an identifier's, the first column is that identifier unless the second could be."""
    return _labels(first) and (_labels(second) or not _IDENTIFIER.search(header))
