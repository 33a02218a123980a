"""Tables as CSV, in which text stays text."""

import csv
import io
import re
from collections.abc import Iterable

import pandas as pd

from eroc.reading.cells import Cells

_FORMULA = re.compile(r"\s*[=+\-@]\s*\S")
_SIGNED_NUMBER = re.compile(r"\s*[+-][\d.,]+([eE][+-]?\d+)?\s*")


def inert(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def _texts(column: "pd.Series[str]") -> list[str]:
    if column.dtype.kind == "f":
        return [repr(number) if number == number else "" for number in column.tolist()]
    cells = Cells.of(column)
    texts: list[str] = cells.spread([inert(text) for text in cells.texts], object).tolist()
    return texts


def to_csv(frame: pd.DataFrame) -> str:
    return _written(map(str, frame.columns), zip(*(_texts(column) for _, column in frame.items()), strict=True))


def texts_to_csv(headers: list[str], rows: list[list[str]]) -> str:
    return _written(headers, (map(inert, row) for row in rows))


def _written(headers: Iterable[str], inert_rows: Iterable[Iterable[str]]) -> str:
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(map(inert, headers))
    writer.writerows(inert_rows)
    return output.getvalue()
