"""What another column says about a predictor: each of its values allows the predictor a range."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from eroc.reading.calendar import read_date
from eroc.reading.codes import read_column
from eroc.reading.columns import OPTIONAL_HEADERS, Column, named_field
from eroc.reading.draft import Draft
from eroc.reading.values import NUMBER, UNKNOWN_WORDS, Meaning, read_value, text_fault
from eroc.study.definition import Predictor, Related
from eroc.study.spelling import value_key
from eroc.study.words import FILLER, mentioned

MOST_CODES = 6
_BOUND = re.compile(r"[<>≤≥]=?")

Range = tuple[Meaning, float]  # the least, as a level or a number, and the most


class Bearing(NamedTuple):
    position: int
    rule: Related
    least: list[Meaning]  # for each of the column's texts
    most: list[float]
    explained: bool = True  # whether the rule accounts for every word of the header

    @property
    def is_rival(self) -> bool:
        """Whether the column could be read as the predictor itself."""
        rule = self.rule
        return not (rule.part or rule.bands or rule.aliases or rule.lenient)

    @property
    def combines(self) -> bool:
        return self.rule.combine and self.explained


def bearing(draft: Draft, predictor: Predictor, position: int) -> Bearing | None:
    """By the rule that understands most of the column; the study's first, if several do equally."""
    named = named_field(draft.study, draft.headers[position])
    if named and named.field in OPTIONAL_HEADERS:
        return None
    rules = [rule for rule in draft.study.related if rule.predictor == predictor.name]
    readings = [_read(draft, predictor, rule, position) for rule in rules if _applies(draft, predictor, rule, position)]
    own = draft.candidates.get(predictor.name, [])
    readings += [as_rival(draft, predictor, column) for column in own if column.position == position]

    def understood(column: Bearing) -> int:
        return sum(
            n for meaning, n in zip(column.least, draft.typed(position).counts, strict=True) if meaning.understood
        )

    return max(readings, key=understood, default=None)


def as_rival(draft: Draft, predictor: Predictor, column: Column) -> Bearing:
    meanings = read_column(draft, predictor, column)
    return Bearing(column.position, Related(predictor.name), meanings, [meaning.value for meaning in meanings])


def _applies(draft: Draft, predictor: Predictor, rule: Related, position: int) -> bool:
    words = draft.words(position)
    earlier = mentioned(words, draft.study.earlier_words) - mentioned(words, predictor.beside)
    if earlier or mentioned(words, rule.unless):
        return False
    if rule.pattern:
        sample = draft.sample(position)
        matching = sum(count for text, count in sample if re.search(rule.pattern, text, re.I))
        return 2 * matching > sum(count for _, count in sample)
    alone = mentioned(words, rule.alone) and _is_explained(draft, predictor, rule, position)
    return bool(alone or mentioned(words, rule.words))


def _is_explained(draft: Draft, predictor: Predictor, rule: Related, position: int) -> bool:
    words = draft.words(position)
    known = [*rule.words, *rule.alone, rule.unit, *predictor.beside, *draft.study.neutral_words]
    return words <= mentioned(words, known) | FILLER


def _read(draft: Draft, predictor: Predictor, rule: Related, position: int) -> Bearing:
    cells = draft.cells(position)
    measured = bool(rule.under) and _holds_measurements(draft, rule, position)
    ranges = [_range(predictor, rule, text, measured) for text in cells.texts]
    for place, fault in cells.faults.items():
        ranges[place] = Meaning(fault=fault), math.nan
    unit_stated = rule.unit in draft.words(position) or all(rule.unit in text for text, _ in draft.sample(position))
    explained = _is_explained(draft, predictor, rule, position) and (unit_stated or not measured)
    return Bearing(position, rule, [least for least, _ in ranges], [most for _, most in ranges], explained)


def _holds_measurements(draft: Draft, rule: Related, position: int) -> bool:
    """Rather than codes, of which 0 and 1 would mean the opposite."""
    numbers = [value_key(text) for text, _ in draft.sample(position) if NUMBER.fullmatch(value_key(text))]
    return rule.unit in draft.words(position) or len(numbers) > MOST_CODES or not all(map(str.isdigit, numbers))


def _level(predictor: Predictor, level: str) -> Range:
    return Meaning(predictor.codes[level], level), predictor.codes[level]


@lru_cache(maxsize=64)
def _vocabulary(predictor: Predictor, rule: Related) -> dict[str, Range]:
    ranges = {word: (Meaning(least), most) for word, (least, most) in rule.bands.items()}
    for level, words in rule.aliases.items():
        ranges |= dict.fromkeys(words, _level(predictor, level))
    return {value_key(f"{prefix}{word}"): each for word, each in ranges.items() for prefix in ["", *rule.prefixes]}


def _range(predictor: Predictor, rule: Related, text: str, measured: bool) -> Range:
    if rule.pattern:
        found = None if text_fault(text) else re.search(rule.pattern, text, re.I)
        text = found[1] if found else ""
    key = value_key(text)
    if key in UNKNOWN_WORDS or key == "-":
        return Meaning(), math.nan
    known = _vocabulary(predictor, rule).get(key)
    if rule.under and (measured or key.endswith(rule.unit)):
        known = _measurement(predictor, rule, key.removesuffix(rule.unit)) or known
    if known is None and rule.any_amount and (any(read_date(text)[:2]) or re.match(r"[1-9]", key)):
        known = _level(predictor, predictor.levels[-1])
    if known is None:
        meaning = read_value(predictor, text)
        # Under this header, "no" does not put a patient outside the model as it would under the field's own.
        if rule.bands or (meaning.outside and key.isalpha() and not rule.pattern):
            return Meaning(fault="is not recognised"), math.nan
        known = meaning, meaning.value
    return known[0], math.inf if rule.part else known[1]


def _measurement(predictor: Predictor, rule: Related, key: str) -> Range | None:
    """Such as 0.4, <1 or >5."""
    number = _BOUND.sub("", key, count=1)
    if not NUMBER.fullmatch(number) or (size := float(number.replace(",", "."))) < 0:
        return None
    at_most = key.startswith(("<", "≤"))
    if (at_most and size > rule.under) or (key.startswith((">", "≥")) and size < rule.under):
        return None
    return _level(predictor, predictor.levels[-1 if at_most or size < rule.under else 0])
