"""A column's cells, as text."""

import datetime
import decimal
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from eroc.arrays import Array
from eroc.study.spelling import value_key


@dataclass(frozen=True)
class Unreadable:
    """A cell whose value the file does not hold: an error, a formula with no result, the end of a row cut off."""

    text: str  # as a spreadsheet shows it
    fault: str  # completes a sentence about the cell

    def __str__(self) -> str:
        return self.text


def cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if type(cell) is int:
        return str(decimal.Decimal(cell))  # `str` alone refuses thousands of digits
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    return "" if cell is None else str(cell)


def _text_or_unreadable(cell: object) -> object:
    return cell if isinstance(cell, Unreadable) else cell_text(cell)


def _by_text(column: "Array | pd.Series[str]") -> tuple[Array, Any]:
    return pd.factorize(pd.Series(column, dtype=object).map(_text_or_unreadable, na_action="ignore"))


class Cells(NamedTuple):
    """A column as its distinct texts, so that each is read once."""

    texts: list[str]
    which: Array  # each row's text
    faults: dict[int, str]  # of the texts that stand for an unreadable cell

    @classmethod
    def of(cls, column: "Array | pd.Series[str]") -> "Cells":
        try:
            index, distinct = pd.factorize(column)
        except TypeError:  # a list or a dict in a cell
            index, distinct = _by_text(column)
        # True equals 1, but is not "1".
        if column.dtype == object and len(column) > 1 and {0, 1} & set(distinct.tolist()):
            index, distinct = _by_text(column)
        cells = distinct.tolist()
        texts = [cell_text(cell) for cell in cells]
        if len(index) and index.min() < 0:
            index = np.where(index < 0, len(texts), index)
            texts.append("")
        return cls(texts, index, {place: cell.fault for place, cell in enumerate(cells) if type(cell) is Unreadable})

    @classmethod
    def blank(cls, rows: int) -> "Cells":
        return cls([""], np.zeros(rows, int), {})

    @property
    def counts(self) -> list[int]:
        """How many rows hold each text."""
        counts: list[int] = np.bincount(self.which, minlength=len(self.texts)).tolist()
        return counts

    @property
    def by_row(self) -> Array:
        return self.spread(self.texts, object)

    def translated(self, meanings: dict[str, str]) -> "Cells":
        if not meanings:
            return self
        by_key = {value_key(typed): meant for typed, meant in meanings.items()}
        texts = [by_key.get(value_key(text), text) for text in self.texts]
        # What a blank means says nothing about a cell that is not there.
        faults = {at: fault for at, fault in self.faults.items() if texts[at] == self.texts[at] or not self.texts[at]}
        return Cells(texts, self.which, faults)

    def text(self, row: int) -> str:
        return str(self.texts[self.which[row]]).strip()

    def spread(self, per_text: Sequence[object], dtype: type = float) -> Array:
        spread: Array = np.array(per_text, dtype=dtype)[self.which]
        return spread
