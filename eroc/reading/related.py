"""Other columns that bear on a predictor. Each allows it a range, with which its value must agree."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from eroc.arrays import Array
from eroc.reading.account import Use
from eroc.reading.codes import bare_codes, code_choices, fits, read_column, tally
from eroc.reading.columns import OPTIONAL_HEADERS, Column, Naming, named_field
from eroc.reading.draft import FEWEST_TO_JUDGE, REFUSED, UNKNOWN, Draft
from eroc.reading.mapping import Mapping
from eroc.reading.questions import Choice, Question, mere_slips
from eroc.reading.values import NUMBER, UNKNOWN_WORDS, Meaning, read_value, text_fault
from eroc.study.definition import Predictor, Related
from eroc.study.spelling import value_key
from eroc.study.words import mentioned

_MOST_CODES = 6


class Bearing(NamedTuple):
    """A column's say on a predictor."""

    position: int
    rule: Related
    least: list[Meaning]  # for each of its texts
    most: list[float]

    @property
    def is_rival(self) -> bool:
        """Whether it could be read as the predictor itself."""
        rule = self.rule
        return not (rule.part or rule.bands or rule.aliases or rule.lenient)


def bearings(draft: Draft, predictor: Predictor, positions: list[int]) -> list[Bearing]:
    """Those of the columns that bear on the predictor and can be read."""
    found = [bearing(draft, predictor, position) for position in positions]
    return [each for each in found if each and fits(draft, each.position, each.least)]


def bearing(draft: Draft, predictor: Predictor, position: int) -> Bearing | None:
    """By the rule that understands most of the column; the study's first, if several do equally."""
    words = draft.words(position)
    named = named_field(draft.study, draft.headers[position])
    if named and named.field in OPTIONAL_HEADERS:
        return None
    earlier = mentioned(words, draft.study.earlier_words)
    rules = [
        rule
        for rule in draft.study.related
        if rule.predictor == predictor.name
        and not mentioned(words, rule.unless)
        and earlier <= mentioned(words, rule.words)
        and (mentioned(words, rule.words) or _mostly_matches(draft, rule, position))
    ]
    readings = [_read(draft, predictor, rule, position) for rule in rules]
    for column in draft.candidates.get(predictor.name, []):
        if column.position == position:
            readings.append(as_rival(draft, predictor, column))
    return max(readings, key=lambda each: _understood(draft, each), default=None)


def as_rival(draft: Draft, predictor: Predictor, column: Column) -> Bearing:
    meanings = read_column(draft, predictor, column)
    return Bearing(column.position, Related(predictor.name), meanings, [meaning.value for meaning in meanings])


def _understood(draft: Draft, column: Bearing) -> int:
    counts = draft.typed(column.position).counts
    return sum(count for meaning, count in zip(column.least, counts, strict=True) if meaning.understood)


def _mostly_matches(draft: Draft, rule: Related, position: int) -> bool:
    if not rule.pattern or rule.words:
        return False
    sample = draft.sample(position)
    matching = sum(count for text, count in sample if re.search(rule.pattern, text, re.I))
    return 2 * matching > sum(count for _, count in sample)


def _read(draft: Draft, predictor: Predictor, rule: Related, position: int) -> Bearing:
    cells = draft.cells(position)
    measured = bool(rule.under) and _holds_measurements(draft, rule, position)
    ranges = [_range(predictor, rule, text, measured) for text in cells.texts]
    for place, fault in cells.faults.items():
        ranges[place] = Meaning(fault=fault), math.nan
    return Bearing(position, rule, [least for least, _ in ranges], [most for _, most in ranges])


def _holds_measurements(draft: Draft, rule: Related, position: int) -> bool:
    """Rather than codes, of which 0 and 1 would mean the opposite."""
    numbers = [value_key(text) for text, _ in draft.sample(position) if NUMBER.fullmatch(value_key(text))]
    return rule.unit in draft.words(position) or len(numbers) > _MOST_CODES or not all(map(str.isdigit, numbers))


@lru_cache(maxsize=64)
def _vocabulary(predictor: Predictor, rule: Related) -> dict[str, tuple[Meaning, float]]:
    ranges = {word: (Meaning(least), most) for word, (least, most) in rule.bands.items()}
    for level, words in rule.aliases.items():
        ranges |= dict.fromkeys(words, (Meaning(predictor.codes[level], level), predictor.codes[level]))
    return {value_key(f"{prefix}{word}"): each for word, each in ranges.items() for prefix in ["", *rule.prefixes]}


def _range(predictor: Predictor, rule: Related, text: str, measured: bool) -> tuple[Meaning, float]:
    if rule.pattern:
        found = None if text_fault(text) else re.search(rule.pattern, text, re.I)
        text = found[1] if found else ""
    key = value_key(text)
    if key in UNKNOWN_WORDS or key == "-":
        return Meaning(), math.nan
    known = _vocabulary(predictor, rule).get(key)
    if known is None and rule.bands:
        return Meaning(fault="is not recognised"), math.nan
    if rule.under and (measured or key.endswith(rule.unit)):
        known = _measurement(predictor, rule, key) or known
    least, most = known or (meaning := read_value(predictor, text), meaning.value)
    if least.outside and key.isalpha():  # under this header, "no" does not mean what it would under the field's own
        least = Meaning(fault="is not recognised")
    return least, math.inf if rule.part else most


def _measurement(predictor: Predictor, rule: Related, key: str) -> tuple[Meaning, float] | None:
    sign, number = re.fullmatch(r"([<>≤≥]?=?)(.*)", key.removesuffix(rule.unit), re.DOTALL).groups()  # type: ignore[union-attr]
    if not NUMBER.fullmatch(number) or (size := float(number.replace(",", "."))) < 0:
        return None
    at_most, at_least = sign[:1] in ("<", "≤"), sign[:1] in (">", "≥")
    if (at_most and size > rule.under) or (at_least and size < rule.under):
        return None
    level = predictor.levels[-1 if at_most or size < rule.under else 0]
    return Meaning(predictor.codes[level], level), predictor.codes[level]


def check_related(draft: Draft, predictor: Predictor, main: Column, values: Array) -> None:
    """Combine, cross-check or ask about every free column that bears on the predictor. `values` may be raised."""
    for position in draft.free():
        column = bearing(draft, predictor, position)
        if column is None or (column.is_rival and main.naming == Naming.MAPPED):
            continue
        if fits(draft, position, column.least):
            apply_bearing(draft, predictor, main.position, column, values, column.rule.combine)
        elif column.rule.combine:
            _ask_about_codes(draft, predictor, column)


def apply_bearing(draft: Draft, predictor: Predictor, main: int, column: Bearing, values: Array, combine: bool) -> None:
    cells, position = draft.typed(column.position), column.position
    least, most = cells.spread([meaning.value for meaning in column.least]), cells.spread(column.most)
    if predictor.kind == "number":  # 66 and 66.4 are one age
        least, most = np.floor(least), np.ceil(most)
    top = len(predictor.levels) - 1 if predictor.levels else math.inf
    unknown = np.isnan(values)
    if combine:
        raised = (least > values) | (unknown & (least == top))
        draft.patients.warn(
            raised, f"{predictor.label} was taken from the column {draft.header(position)}, which shows more."
        )
    else:
        raised = unknown & (least == most) & column.is_rival
        clash = (values < least) | (values > most)
        if column.rule.lenient and mere_slips(int(clash.sum()), max(draft.size, FEWEST_TO_JUDGE)):
            draft.patients.warn(
                clash, f"{predictor.label} is at odds with the column {draft.header(position)}. Check both."
            )
        elif clash.any():
            choices = _choices(draft, predictor, main, column)
            draft.dispute(clash, ~unknown & ~np.isnan(least), predictor.name, (main, position), choices)
    values[raised] = least[raised]
    if predictor.levels:
        choices_made = cells.spread([meaning.choice for meaning in column.least], object)
        draft.patients.choices[predictor.name][raised] = choices_made[raised]
    for place, meaning in enumerate(column.least):
        # What cannot be read matters only where it could have raised the value.
        if meaning.outside or (meaning.fault and combine):
            rows = (cells.which == place) & (meaning.outside | (values != top))
            draft.refuse(rows, draft.headers[position], position, meaning.fault, meaning.outside)
    draft.pass_on_cautions(position, column.least)
    use = Use.COMBINED if combine else Use.CHECKED
    spelt = bool(predictor.levels or column.rule.bands) and not (column.rule.pattern or column.rule.under)
    draft.use(position, predictor.name, use, lambda: _became(predictor, column), spelt=spelt)


def _became(predictor: Predictor, column: Bearing) -> list[str]:
    def words(least: Meaning, most: float) -> str:
        if not least.understood or least.outside:
            return REFUSED if least.fault else UNKNOWN
        if predictor.levels:
            return predictor.show(least.choice)
        return f"{least.value:g} to {most:g}" if column.rule.bands else "Numbers"

    return list(map(words, column.least, column.most))


def _choices(draft: Draft, predictor: Predictor, main: int, column: Bearing) -> list[Choice]:
    name, other = predictor.name, column.position
    if column.is_rival:
        return [
            Choice(f"{draft.header(position)} is {predictor.label}", draft.taking(name, position))
            for position in (main, other)
        ]
    if column.rule.part:
        return [combining(draft, predictor, [main, other]), draft.ignoring(other)]
    return [draft.ignoring(other, "is about something else, or is wrong")]


def combining(draft: Draft, predictor: Predictor, positions: list[int]) -> Choice:
    headers = " and ".join(map(draft.header, positions))
    how = f"{predictor.show(predictor.levels[-1])} in any of them counts" if predictor.levels else "add them up"
    return Choice(f"{headers} together give {predictor.label}: {how}", draft.taking(predictor.name, *positions))


def _ask_about_codes(draft: Draft, predictor: Predictor, column: Bearing) -> None:
    """A few values that nobody can read are codes. Many are free text, dates or measurements of something else."""
    position, sample = column.position, draft.sample(column.position)
    if not 0 < len(sample) <= _MOST_CODES or not (codes := bare_codes(draft, position)):
        return
    header = draft.headers[position]
    choices = code_choices(predictor, "", codes, lambda meanings: Mapping(codes={header: meanings}))
    cause = f"{draft.header(position)} seems to bear on {predictor.label}, but its codes are not known."
    everyone = np.ones(draft.size, bool)
    draft.ask(Question(cause, tally(codes), [*choices, draft.ignoring(position)], "", predictor.name, everyone))
