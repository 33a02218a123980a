"""Columns that show a patient to be outside the model, found by their header or by what they hold."""

import re
from enum import StrEnum

import numpy as np

from eroc.arrays import Array
from eroc.reading.account import Use
from eroc.reading.codes import bare_codes, tally
from eroc.reading.columns import OPTIONAL_HEADERS, named_field
from eroc.reading.draft import OUTSIDE, UNKNOWN, Draft
from eroc.reading.mapping import Mapping
from eroc.reading.outcomes import EVENT, Outcomes
from eroc.reading.questions import Choice, Question
from eroc.reading.values import UNKNOWN_WORDS, text_fault
from eroc.study.definition import Exclusion
from eroc.study.spelling import header_key, value_key
from eroc.study.words import FILLER, mentioned

_MORPHOLOGY = re.compile(r"(?<![\d.])([89]\d{3})(\s?[/.]?\d)?(?!\d)")  # 8140, 8140/3, M-81403
_LONGEST_TEXT = 2000
_MOST_CODES = 8
_FEWEST_MARKED = 3
_Z_OF_SUSPICION = 2.5


class Verdict(StrEnum):
    INSIDE = "Eligible"
    OUT = OUTSIDE
    BLANK = UNKNOWN
    UNFAMILIAR = "Unfamiliar"


def verdict(exclusion: Exclusion, text: str) -> Verdict:
    key, plain = value_key(text[:_LONGEST_TEXT]), " ".join(text[:_LONGEST_TEXT].casefold().split())
    if key in UNKNOWN_WORDS or key == "-":
        return Verdict.BLANK
    if key in ("outside", "eligible"):  # as a mapping says it
        return Verdict.OUT if key == "outside" else Verdict.INSIDE
    for pattern in exclusion.harmless:
        plain = re.sub(pattern, " ", plain)
    codes = [int(found[1]) for found in _MORPHOLOGY.finditer(plain)]

    def shows(patterns: list[str], ranges: list[list[int]]) -> bool:
        in_range = any(low <= code <= high for code in codes for low, high in ranges)
        return in_range or any(re.search(pattern, plain) for pattern in patterns)

    listed = key in map(value_key, exclusion.values) or any(value_key(part) in key for part in exclusion.contains)
    if listed or shows(exclusion.outside, exclusion.outside_codes):
        return Verdict.OUT
    if shows(exclusion.inside, exclusion.inside_codes) or key.startswith(tuple(map(value_key, exclusion.expected))):
        return Verdict.INSIDE
    return Verdict.UNFAMILIAR


def check_eligibility(draft: Draft) -> list[tuple[Exclusion, int]]:
    """Refuse those outside the model. Gives the columns that were used."""
    free, used = draft.free(), []
    for exclusion in draft.study.exclusions:
        mapped = draft.positions(exclusion.name) if exclusion.name in draft.mapping.columns else []
        for position in [*mapped, *(free if exclusion.name not in draft.mapping.unknown else [])]:
            named = position in mapped or _is_named(draft, exclusion, position)
            if named or _shows(draft, exclusion, position):
                _apply(draft, exclusion, position, named)
                used.append((exclusion, position))
    return used


def _is_named(draft: Draft, exclusion: Exclusion, position: int) -> bool:
    """Whether the header says that the column is this and nothing else."""
    if header_key(draft.headers[position]) in filter(None, map(header_key, [exclusion.name, *exclusion.headers])):
        return True
    words = draft.words(position)
    own = frozenset() if mentioned(words, exclusion.unless) else mentioned(words, exclusion.words)
    return bool(own) and words <= own | FILLER | mentioned(
        words, [*draft.study.neutral_words, draft.study.outcome.origin]
    )


def _shows(draft: Draft, exclusion: Exclusion, position: int) -> bool:
    words, named = draft.words(position), named_field(draft.study, draft.headers[position])
    if mentioned(words, exclusion.unless) or (named and named.field in OPTIONAL_HEADERS):
        return False
    if mentioned(words, exclusion.words):
        # A bare no, under a header with other words in it, may be about anything.
        if exclusion.values and not exclusion.expected:
            return False
        return any(verdict(exclusion, text) in (Verdict.INSIDE, Verdict.OUT) for text in draft.typed(position).texts)
    if not exclusion.inside:
        return False
    # Under any other header only the telling words count: yes, 1 and a serial number such as 8140 could be anything.
    sample = [(text, count) for text, count in draft.sample(position) if not text.strip().isdigit() or count > 2]
    telling = sum(count for text, count in sample if len(text.strip()) > 1 and _is_telling(exclusion, text))
    return 2 * telling > min(draft.size, sum(count for _, count in draft.sample(position)) + draft.size // 10)


def _is_telling(exclusion: Exclusion, text: str) -> bool:
    plain_words = map(value_key, [*exclusion.values, *exclusion.expected, "outside", "eligible"])
    if value_key(text) in plain_words and not any(re.search(each, text.casefold()) for each in exclusion.inside):
        return False
    found = verdict(exclusion, text)
    known = any(re.search(pattern, text.casefold()) for pattern in exclusion.inside) or _MORPHOLOGY.search(text)
    return found == Verdict.OUT or (found == Verdict.INSIDE and bool(known))


def _apply(draft: Draft, exclusion: Exclusion, position: int, named: bool) -> None:
    cells, header = draft.cells(position, exclusion.name), draft.headers[position]
    verdicts = [verdict(exclusion, text) for text in cells.texts]
    outside = cells.spread([each == Verdict.OUT for each in verdicts], bool)
    draft.refuse(outside, header, position, f"is outside the model: {exclusion.message}", outside=True)
    bare = cells.spread([value_key(text) in map(value_key, exclusion.values) for text in cells.texts], bool)
    if not named and exclusion.name and bare.any():
        _ask_whether_meant(draft, exclusion, position, bare)
    errors = [
        cells.faults.get(at) or (text_fault(text) if text.startswith("#") else "")
        for at, text in enumerate(cells.texts)
    ]
    draft.refuse_faults(header, position, errors)
    if named and (exclusion.expected or exclusion.inside_codes):
        unfamiliar = cells.spread([each == Verdict.UNFAMILIAR for each in verdicts], bool)
        draft.patients.warn(unfamiliar, f"Check the column '{header}': {exclusion.message}.")
        _ask_about_codes(draft, exclusion, position)
    if exclusion.name or outside.any():
        draft.use(position, exclusion.name or "eligibility", Use.CHECKED, lambda: verdicts)


def _ask_whether_meant(draft: Draft, exclusion: Exclusion, position: int, marked: Array) -> None:
    """A bare yes means whatever its header does, and this header has words that are not known."""
    header = draft.header(position)
    taken = [*draft.mapping.headers(exclusion.name), draft.headers[position]]
    choices = [
        Choice(f"{header} gives {exclusion.label}: leave those patients out", Mapping(columns={exclusion.name: taken})),
        draft.ignoring(position, "is about something else, or about follow-up"),
    ]
    cause = f"{header} may give {exclusion.label}, and {exclusion.message}."
    draft.ask(Question(cause, f"It marks {draft.where(marked)}.", choices, "", exclusion.name, marked))


def _ask_about_codes(draft: Draft, exclusion: Exclusion, position: int) -> None:
    codes = bare_codes(draft, position, exclusion.name)
    strange = [code for code in codes if code < 100 and verdict(exclusion, str(code)) == Verdict.UNFAMILIAR]
    if not strange or not 1 < len(codes) <= _MOST_CODES:
        return
    header = draft.headers[position]
    choices = [
        Choice(
            f"Only those with {eligible} are eligible",
            Mapping(codes={header: {str(code): "eligible" if code == eligible else "outside" for code in codes}}),
        )
        for eligible, _ in codes.most_common(3)
    ]
    cause = f"{draft.header(position)} holds codes that are not known, and {exclusion.message}."
    everyone = np.ones(draft.size, bool)
    draft.ask(Question(cause, tally(codes), [*choices, draft.ignoring(position)], "", exclusion.name, everyone))


def ask_whether_later(draft: Draft, exclusion: Exclusion, position: int, outcomes: Outcomes) -> None:
    """A column such as "Metastasis" may record the outcome itself, and to leave its patients out would lose events."""
    settled = draft.headers[position] in draft.mapping.headers(exclusion.name)
    if settled or not exclusion.later or any(question.name == exclusion.name for question in draft.questions):
        return
    cells, known = draft.cells(position, exclusion.name), ~np.isnan(outcomes.status)
    marked = cells.spread([verdict(exclusion, text) == Verdict.OUT for text in cells.texts], bool) & known
    happened, count = outcomes.status == EVENT, int(marked.sum())
    if count < _FEWEST_MARKED or not (others := known & ~marked).any():
        return
    share, usual = happened[marked].mean(), happened[known].mean()
    error = np.sqrt(usual * (1 - usual) * (1 / count + 1 / others.sum()))
    timeless = mentioned(draft.words(position), exclusion.later)
    if share - happened[others].mean() > _Z_OF_SUSPICION * error and (timeless or share > 0.9):
        outcome, header = draft.study.outcome, draft.header(position)
        at_start = f"{header} was known at {outcome.origin}: leave those patients out"
        choices = [
            draft.ignoring(position, "records what was found in follow-up"),
            Choice(at_start, draft.taking(exclusion.name, position)),
        ]
        evidence = (
            f"It marks {draft.where(marked)}. Of those, {share:.0%} had {outcome.label}, "
            f"against {happened[others].mean():.0%} of the rest."
        )
        cause = f"{header} would put patients outside the model, but it may record the {outcome.label} itself."
        draft.ask(Question(cause, evidence, choices, "", exclusion.name, marked))
