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
from eroc.reading.questions import Choice, Question, mere_slips, quoted
from eroc.reading.values import UNKNOWN_WORDS, YES_NO, text_fault
from eroc.study.definition import Exclusion
from eroc.study.spelling import header_key, value_key
from eroc.study.words import FILLER, mentioned

_MORPHOLOGY = re.compile(r"(?<![\w/.-])(?:m-?)?([89]\d{3})(?:\s?[/.]?[0-369])?(?![\w/-])")  # 8140, 8140/3, M-81403
_TICKED = {"yes", *YES_NO["yes"], "checked", "x"}
_NOT_TICKED = {"no", *YES_NO["no"], "unchecked"}
_LONGEST_TEXT = 2000
_MOST_CODES = 8
_FEWEST_MARKED = 3
_FEWEST_IN_CLASS = 5
_Z_OF_SUSPICION = 2.5


class Verdict(StrEnum):
    INSIDE = "Eligible"
    OUT = OUTSIDE
    BLANK = UNKNOWN
    UNFAMILIAR = "Unfamiliar"


def verdict(exclusion: Exclusion, text: str) -> Verdict:
    key = value_key(text[:_LONGEST_TEXT])
    plain = " ".join(text[:_LONGEST_TEXT].casefold().split())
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
    free = [position for position in draft.free() if draft.headers[position] not in draft.mapping.later]
    used = []
    for exclusion in draft.study.exclusions:
        mapped = draft.positions(exclusion.name) if exclusion.name in draft.mapping.columns else []
        for position in [*mapped, *(free if exclusion.name not in draft.mapping.unknown else [])]:
            named = position in mapped or _is_named(draft, exclusion, position)
            if named or _shows(draft, exclusion, position):
                _apply(draft, exclusion, position, named)
                used.append((exclusion, position))
            elif exclusion.inside_codes:
                _ask_about_finding_in_header(draft, exclusion, position)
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
    """Whether the values make up for a header that has other words, or none of the exclusion's."""
    words = draft.words(position)
    named = named_field(draft.study, draft.headers[position])
    if mentioned(words, exclusion.unless) or (named and named.field in OPTIONAL_HEADERS):
        return False
    if mentioned(words, exclusion.words) and (exclusion.outside or exclusion.expected):
        texts = draft.typed(position).texts
        return any(
            verdict(exclusion, text) in (Verdict.INSIDE, Verdict.OUT)
            for text in texts
            if not _is_serial(draft, position, text)
        )
    sample = draft.sample(position) if exclusion.inside else []
    telling = sum(
        count
        for text, count in sample
        if verdict(exclusion, text) in (Verdict.INSIDE, Verdict.OUT) and not _is_serial(draft, position, text)
    )
    # Most of what is filled in, and more than the odd remark.
    return 2 * telling > min(draft.size, sum(count for _, count in sample) + draft.size // 10)


def _is_serial(draft: Draft, position: int, text: str) -> bool:
    """A bare 8140 is a code only in a column where numbers repeat."""
    return len(text) > 3 and text.strip().isdigit() and 2 * len(draft.typed(position).texts) > draft.size


def _fault(text: str) -> str:
    """A report may be longer than a value, but what is not read of it could put the patient outside the model."""
    if len(text.rstrip()) > _LONGEST_TEXT:
        return f"is longer than {_LONGEST_TEXT:,} characters, too long to be checked"
    return text_fault(text) if text.startswith("#") else ""


def _apply(draft: Draft, exclusion: Exclusion, position: int, named: bool) -> None:
    cells = draft.cells(position, exclusion.name)
    header = draft.headers[position]
    verdicts = [verdict(exclusion, text) for text in cells.texts]
    outside = cells.spread([each == Verdict.OUT for each in verdicts], bool)
    draft.refuse(outside, header, position, f"is outside the model: {exclusion.message}", outside=True)
    bare = cells.spread([value_key(text) in map(value_key, exclusion.values) for text in cells.texts], bool)
    if not named and exclusion.name and bare.any():
        _ask_whether_meant(draft, exclusion, position, bare)
    errors = [cells.faults.get(at) or _fault(text) for at, text in enumerate(cells.texts)]
    draft.refuse_faults(header, position, errors)
    if named and (exclusion.expected or exclusion.inside_codes):
        unfamiliar = cells.spread([each == Verdict.UNFAMILIAR for each in verdicts], bool)
        draft.patients.warn(unfamiliar, f"Check the column '{header}': {exclusion.message}.")
        _ask_about_codes(draft, exclusion, position)
        if Verdict.INSIDE in verdicts and not any(question.name == exclusion.name for question in draft.questions):
            _ask_about_word(draft, exclusion, position, verdicts)
    if exclusion.name or outside.any():
        draft.use(position, exclusion.name or "eligibility", Use.CHECKED, lambda: verdicts)


def _ask_whether_meant(draft: Draft, exclusion: Exclusion, position: int, marked: Array) -> None:
    """A bare yes means whatever its header does, and this header has words that are not known."""
    header = draft.header(position)
    taken = [*draft.mapping.headers(exclusion.name), draft.headers[position]]
    choices = [
        Choice(f"{header} gives {exclusion.label}: leave those patients out", Mapping(columns={exclusion.name: taken})),
        *([_in_follow_up(draft, position)] if exclusion.later else []),
        draft.ignoring(position),
    ]
    cause = f"{header} may give {exclusion.label}, and {exclusion.message}."
    draft.ask(Question(cause, f"It marks {draft.where(marked)}.", choices, "", exclusion.name, marked))


def _in_follow_up(draft: Draft, position: int) -> Choice:
    return Choice(
        f"{draft.header(position)} records what was found in follow-up", Mapping(later=[draft.headers[position]])
    )


def _ask_about_finding_in_header(draft: Draft, exclusion: Exclusion, position: int) -> None:
    """A yes under "Squamous", or a no under "Adenocarcinoma"."""
    header = draft.headers[position]
    found = verdict(exclusion, header.replace("_", " "))
    if found not in (Verdict.OUT, Verdict.INSIDE) or mentioned(draft.words(position), exclusion.unless):
        return
    cells = draft.typed(position)
    marks = _TICKED if found == Verdict.OUT else _NOT_TICKED
    marked = cells.spread([value_key(text) in marks for text in cells.texts], bool)
    subtype = found == Verdict.INSIDE and 3 * marked.sum() > draft.size > 3  # most have no "Signet ring" cells
    if (
        marked.any()
        and not subtype
        and all(value_key(text) in _TICKED | _NOT_TICKED for text, _ in draft.sample(position))
    ):
        meanings = {text: "outside" if value_key(text) in marks else UNKNOWN for text, _ in draft.sample(position)}
        entry = Mapping(
            columns={exclusion.name: [*draft.mapping.headers(exclusion.name), header]}, codes={header: meanings}
        )
        choices = [Choice("It is about this cancer: leave those patients out", entry), draft.ignoring(position)]
        cause = f"{draft.header(position)} may give {exclusion.label}, and {exclusion.message}."
        draft.ask(Question(cause, f"It marks {draft.where(marked)}.", choices, "", exclusion.name, marked))


def _ask_about_word(draft: Draft, exclusion: Exclusion, position: int, verdicts: list[Verdict]) -> None:
    """One unfamiliar word for many patients, beside familiar ones, is a class of its own."""
    cells = draft.typed(position)
    count, place = max(
        (count if each == Verdict.UNFAMILIAR else 0, place)
        for place, (count, each) in enumerate(zip(cells.counts, verdicts, strict=True))
    )
    if count >= _FEWEST_IN_CLASS and not mere_slips(count, draft.size):
        text = cells.texts[place].strip()
        rows = cells.which == place
        meanings = {"eligible": "are eligible", "outside": "are outside the model: leave them out"}
        choices = [
            Choice(f"Those with {quoted(text)} {words}", Mapping(codes={draft.headers[position]: {text: meant}}))
            for meant, words in meanings.items()
        ]
        cause = f"{draft.header(position)} has {quoted(text)}, which is not known, and {exclusion.message}."
        draft.ask(Question(cause, f"It is in {draft.where(rows)}.", choices, "", exclusion.name, rows))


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
    cells = draft.cells(position, exclusion.name)
    known = ~np.isnan(outcomes.status)
    marked = cells.spread([verdict(exclusion, text) == Verdict.OUT for text in cells.texts], bool) & known
    happened = outcomes.status == EVENT
    count = int(marked.sum())
    if count < _FEWEST_MARKED or not (others := known & ~marked).any():
        return
    share = happened[marked].mean()
    usual = happened[known].mean()
    error = np.sqrt(usual * (1 - usual) * (1 / count + 1 / others.sum()))
    timeless = mentioned(draft.words(position), exclusion.later)
    # Too few events are as telling as too many: the column may hold the events that the outcome's own lacks.
    if abs(share - happened[others].mean()) > _Z_OF_SUSPICION * error and (timeless or share > 0.9):
        outcome = draft.study.outcome
        header = draft.header(position)
        at_start = f"{header} was known at {outcome.origin}: leave those patients out"
        choices = [
            _in_follow_up(draft, position),
            Choice(at_start, draft.taking(exclusion.name, position)),
        ]
        evidence = (
            f"It marks {draft.where(marked)}. Of those, {share:.0%} had {outcome.label}, "
            f"against {happened[others].mean():.0%} of the rest."
        )
        cause = f"{header} would put patients outside the model, but it may record the {outcome.label} itself."
        draft.ask(Question(cause, evidence, choices, "", exclusion.name, marked))
