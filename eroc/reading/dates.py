"""Dates as people type them. The order of day and month is proved by the file or stated, never guessed."""

import datetime
import re

import numpy as np

from eroc.arrays import Array
from eroc.errors import ErocError
from eroc.reading.mapping import DATE_ORDERS
from eroc.reading.patients import Cells, Patients
from eroc.reading.values import UNKNOWN_WORDS
from eroc.study.spelling import value_key

_MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
_NEVER_HAPPENED = {value_key(word) for word in ("", "-", "n/a", "na", "nan", "null", "none", "no", "not applicable")}
_TIME_OF_DAY = re.compile(r"[ t]+\d{1,2}:\d{2}(:\d{2}(\.\d+)?)?\s*([ap]m|z|[+-]\d{2}:?\d{2})?$")
_EXCEL_EPOCH = datetime.date(1899, 12, 30).toordinal()
_EXCEL_SERIALS = range(20_000, 60_000)  # 1954 to 2064
_EARLIEST_YEAR = 1900


def says_unknown(text: str) -> bool:
    return value_key(text) in UNKNOWN_WORDS - _NEVER_HAPPENED


def read_dates(columns: dict[str, Cells], order: str, patients: Patients) -> dict[str, Array]:
    """Each column as day numbers, NaN where there is no date."""
    readings = {text: _readings(text) for cells in columns.values() for text in cells.texts}
    which = DATE_ORDERS.index(order) if order else _proven_order(readings)
    dates = {}
    for name, cells in columns.items():
        dates[name] = cells.spread([readings[text][which] or np.nan for text in cells.texts])
        blank = cells.spread([value_key(text) in UNKNOWN_WORDS | _NEVER_HAPPENED for text in cells.texts], bool)
        faults = {
            "is not a date; write it like 2024-03-31": np.isnan(dates[name]) & ~blank,
            "is in the future": dates[name] > datetime.date.today().toordinal() + 1,
        }
        for fault, rows in faults.items():
            patients.refuse_cells(rows, name, cells, fault)
    return dates


def _proven_order(readings: dict[str, tuple[int, int]]) -> int:
    unclear = next((text for text, (one, other) in readings.items() if one and other and one != other), None)
    proofs = [next((text for text, pair in readings.items() if pair[i] and not pair[1 - i]), None) for i in (0, 1)]
    if all(proofs):
        raise ErocError(f"The dates mix day-first ('{proofs[0]}') and month-first ('{proofs[1]}'). Make them alike.")
    if unclear and not any(proofs):
        raise ErocError(
            f"Dates such as '{unclear}' could be day-first or month-first. "
            "Write them like 2024-03-31, or give their order with --dates or in a mapping."
        )
    return 1 if proofs[1] else 0


def _readings(text: str) -> tuple[int, int]:
    """The day number if day-first and if month-first; 0 where that is no date."""
    plain = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", _TIME_OF_DAY.sub("", text.strip().casefold()))
    parts = re.findall(r"[a-z]+|[0-9]{1,9}", plain)
    if re.fullmatch(r"[0-9]{5}([.,]0+)?", plain) and int(parts[0]) in _EXCEL_SERIALS:
        return _EXCEL_EPOCH + int(parts[0]), _EXCEL_EPOCH + int(parts[0])
    if re.fullmatch(r"(19|20)[0-9]{6}", plain):
        parts = [plain[:4], plain[4:6], plain[6:]]
    if len(parts) != 3:
        return 0, 0
    first, second, third = parts
    if first.isdigit() and len(first) == 4:
        return _day(first, second, third), _day(first, second, third)
    day_first, month_first = _day(third, second, first), _day(third, first, second)
    if first.isalpha() or second.isalpha():
        return day_first or month_first, day_first or month_first
    return day_first, month_first


def _day(year: str, month: str, day: str) -> int:
    named = [number for number, name in enumerate(_MONTHS, 1) if len(month) >= 3 and name.startswith(month)]
    try:
        full_year = int(year)
        if len(year) == 2:
            full_year += 2000 if 2000 + full_year <= datetime.date.today().year + 1 else 1900
        date = datetime.date(full_year, named[0] if named else int(month), int(day))
    except ValueError:
        return 0
    return date.toordinal() if date.year >= _EARLIEST_YEAR else 0
