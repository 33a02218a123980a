"""One typed value, read as one predictor."""

import datetime
import math
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from eroc.study.definition import Aliases, Predictor
from eroc.study.spelling import value_key

UNKNOWN_WORDS = frozenset(
    value_key(word)
    for word in (
        *("", "unknown", "unk", "not known", "nk", "n/k", "n/a", "na", "n.a.", "#n/a", "nan", "null", "missing", "?"),
        *("not recorded", "not reported", "not stated", "not available", "not applicable", "not assessed"),
        *("not assessable", "cannot be assessed"),
    )
)
YES_NO: Aliases = {"yes": ["y", "true", "1"], "no": ["n", "false", "0"]}

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,3})?", re.ASCII)
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_FRACTION = re.compile(r"(\d{1,6})(?:/|of|outof)(\d{1,6})", re.ASCII)
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(rf"\d{{1,2}}-?{_MONTH}.*|{_MONTH}\d{{1,4}}|\d{{1,4}}([-/.])\d{{1,2}}\1\d{{1,4}}.*")


class Reading(NamedTuple):
    """What a value means: NaN if it is unknown or refused."""

    value: float = math.nan
    choice: str = ""
    warning: str = ""
    fault: str = ""
    outside: bool = False
    out_of: float = math.nan  # the 27 of "3/27"


def cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    return "" if cell is None else str(cell)


def read_value(predictor: Predictor, text: str, scale: str = "") -> Reading:
    key = value_key(text)
    known = _vocabulary(predictor, scale).get(key)
    if known is not None:
        return known
    if _DATE.fullmatch(key):
        return Reading(fault="is a date: Excel turns entries such as 1-2 or 3/27 into dates, so retype it as text")
    if predictor.levels:
        return Reading(fault=f"is not recognised; accepted: {predictor.accepted}")
    if re.search(r"\d\s+\d", text):
        return Reading(fault=f"is more than one number; accepted: {predictor.accepted}")
    if predictor.at_most and (fraction := _FRACTION.fullmatch(key)):
        return _read_number(predictor, fraction[1])._replace(out_of=float(fraction[2]))
    return _read_number(predictor, key.removesuffix(value_key(predictor.unit)))


def _read_number(predictor: Predictor, key: str) -> Reading:
    low, high = predictor.range
    if THOUSANDS.fullmatch(key) and low <= float(key.replace(",", "")) <= high:
        return Reading(fault="could have a decimal or a thousands comma; write it without the comma")
    whole = predictor.kind == "count" or predictor.unit == "days"
    if (
        whole
        and THOUSANDS.fullmatch(key.replace(".", ","))
        and low <= float(key.replace(".", "").replace(",", "")) <= high
    ):
        return Reading(fault="could have a decimal or a thousands point; write it without the point")
    number = float(key.replace(",", ".")) if _NUMBER.fullmatch(key) else math.nan
    if not low <= number <= high or (predictor.kind == "count" and not number.is_integer()):
        return Reading(fault=f"must be {predictor.accepted}")
    return Reading(number)


@lru_cache(maxsize=512)
def _vocabulary(predictor: Predictor, scale: str) -> dict[str, Reading]:
    """Every spelling that the study knows. Later entries take precedence."""
    prefixes = ["", *predictor.prefixes]

    def spellings(words: Iterable[str], lead: str = "") -> list[str]:
        return [value_key(f"{lead} {prefix} {word}") for word in words for prefix in prefixes]

    def entries(aliases: Aliases, lead: str = "") -> dict[str, Reading]:
        return {
            key: Reading(predictor.codes[choice], choice)
            for choice, words in aliases.items()
            if choice in predictor.codes
            for key in spellings(words, lead)
        }

    vocabulary = dict.fromkeys([*UNKNOWN_WORDS, *spellings(predictor.unknown)], Reading())
    vocabulary["-"] = Reading(fault="could mean no or unknown; write which") if "no" in predictor.levels else Reading()
    vocabulary |= entries(YES_NO) | entries({choice: [label] for choice, label in predictor.labels.items()})
    vocabulary |= entries(predictor.aliases)
    for note in predictor.notes:
        for key in spellings(note.values):
            if note.kind == "ambiguous":
                vocabulary[key] = Reading(fault=note.message)
            elif note.kind == "outside":
                vocabulary[key] = Reading(fault=f"is outside the model: {note.message}", outside=True)
            elif key in vocabulary:
                vocabulary[key] = vocabulary[key]._replace(warning=note.message)
    for coding in predictor.scales:
        vocabulary |= entries(coding.aliases, lead=coding.name)
        if coding.name == scale:
            vocabulary |= entries(coding.aliases)
    return vocabulary | entries({choice: [choice] for choice in predictor.codes})
