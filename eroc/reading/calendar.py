"""One date as people type it."""

import datetime
import re
from typing import NamedTuple

from eroc.reading.values import LONGEST_VALUE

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
_TIME_OF_DAY = re.compile(r"[ t:]\d{1,2}:\d{2}(:\d{2}(\.\d+)?)?\s?([ap]m|z|utc|[+-]\d{2}:?\d{2})?$")
_EXCEL_EPOCH = datetime.date(1899, 12, 30).toordinal()
_EXCEL_SERIALS = range(10_000, 60_000)  # 1927 to 2064
_MID_MONTH = "15"


class TypedDate(NamedTuple):
    """Day numbers; 0 where that order gives no date."""

    day_first: int = 0
    month_first: int = 0
    stored: bool = False  # it is written as a spreadsheet writes its true dates
    month_only: bool = False


def as_date(day: float) -> datetime.date:
    return datetime.date.fromordinal(int(day))


def read_date(text: str) -> TypedDate:
    return TypedDate() if len(text) > LONGEST_VALUE else _read_date(text)


def _read_date(text: str) -> TypedDate:
    plain = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", _TIME_OF_DAY.sub("", " ".join(text.casefold().split()))).strip()
    parts = re.findall(r"[a-z]+|[0-9]{1,9}", plain)
    if re.fullmatch(r"[0-9]{5}([.,][0-9]+)?", plain) and int(parts[0]) in _EXCEL_SERIALS:
        return _certain(_EXCEL_EPOCH + int(parts[0]), stored=True)
    if re.fullmatch(r"(19|20)[0-9]{6}", plain):
        parts = [plain[:4], plain[4:6], plain[6:]]
    if len(parts) == 2 and not re.fullmatch(r"[0-9]+[.,][0-9]+", plain):
        return _certain(_mid_month(*parts))._replace(month_only=True)
    if len(parts) != 3:
        return TypedDate()
    first, second, third = parts
    if first.isdigit() and len(first) == 4:
        return _certain(_day(first, second, third), stored=True)
    day_first = _day(third, second, first)
    month_first = _day(third, first, second)
    if first.isalpha() or second.isalpha():
        return _certain(day_first or month_first)
    return TypedDate(day_first, month_first)


def _certain(day: int, stored: bool = False) -> TypedDate:
    return TypedDate(day, day, stored)


def _mid_month(first: str, second: str) -> int:
    """Of Oct-19, 10/2019 or 2019-10; but 19-Oct and 10/19 could be days."""
    if first.isdigit() and len(first) == 4:
        return _day(first, second, _MID_MONTH)
    return _day(second, first, _MID_MONTH) if first.isalpha() or len(second) == 4 else 0


def _month_number(month: str) -> int:
    named = [number for number, name in enumerate(_MONTHS, 1) if len(month) >= 3 and name.startswith(month)]
    return named[0] if named else int(month)


def _day(year: str, month: str, day: str) -> int:
    try:
        full_year = int(year)
        if len(year) == 2:
            full_year += 2000 if 2000 + full_year <= datetime.date.today().year + 1 else 1900
        elif len(year) != 4:
            return 0
        return datetime.date(full_year, _month_number(month), int(day)).toordinal()
    except ValueError:
        return 0
