"""A column judged as a whole. Each cell may be a possible value while the column cannot mean what it seems to."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np

from eroc.arrays import Array
from eroc.reading.cells import Cells
from eroc.reading.columns import Column
from eroc.reading.draft import UNKNOWN, Draft
from eroc.reading.mapping import AS_DOCUMENTED, Mapping
from eroc.reading.questions import Choice, Question, listed, mere_slips
from eroc.reading.values import Meaning, read_value
from eroc.study.definition import Predictor
from eroc.study.spelling import value_key

LARGE_FILE = 50
_CODE = re.compile(r"-?\d{1,5}")
_MISSING_CODES = {-999, -99, -9, -1, 8, 9, 88, 95, 96, 97, 98, 99, 888, 999, 9999}
_PILES = [range(88, 89), range(95, 100), range(888, 889), range(995, 1000), range(9995, 10_000), range(99_999, 100_000)]
_TIMES_CHANCE = 3

Coding = dict[int, str]


def read_column(draft: Draft, field: Predictor, column: Column) -> list[Meaning]:
    """What each of a column's texts means, taken by itself."""
    cells = draft.cells(column.position, field.name)
    meanings = [read_value(field, text, column.scale) for text in cells.texts]
    if column.needs_fraction:
        bare = Meaning(fault=f"could be {field.name} or {field.at_most}; write it like 3/27")
        meanings = [bare if meaning.value >= 0 and not meaning.out_of >= 0 else meaning for meaning in meanings]
    for place, fault in cells.faults.items():
        meanings[place] = Meaning(fault=fault)
    return meanings


def fits(draft: Draft, position: int, meanings: Iterable[Meaning]) -> bool:
    """Whether most of what a column says is understood."""
    pairs = list(zip(meanings, draft.typed(position).counts, strict=False))
    understood = sum(count for meaning, count in pairs if meaning.understood)
    return understood > 0 and understood >= sum(count for each, count in pairs if each.fault and not each.outside)


def bare_codes(draft: Draft, position: int, name: str = "") -> Counter[int]:
    """The whole numbers that nobody has explained, with their counts."""
    explained = set(map(value_key, draft.meanings(position, name)))
    cells = draft.typed(position)
    if draft.table.uncorrected is None:
        return _codes(cells, explained)
    # A correction settles its own cell and nothing about the others, so the code that it replaced stays, uncounted.
    before = Cells.of(draft.table.uncorrected.iloc[:, position])
    untouched = before.by_row == cells.by_row
    return _codes(before._replace(which=before.which[untouched]), explained)


def _codes(cells: Cells, explained: set[str]) -> Counter[int]:
    codes: Counter[int] = Counter()
    for key, count in zip(map(value_key, cells.texts), cells.counts, strict=True):
        if key not in explained and _CODE.fullmatch(key):
            codes[int(key)] += count
    return codes


def judge_column(draft: Draft, field: Predictor, column: Column, meanings: list[Meaning]) -> None:
    """Ask about a column whose codes are in doubt. A doubt about one cell becomes a fault in `meanings`."""
    if field.levels:
        _judge_levels(draft, field, column, meanings)
    elif draft.size > 1:
        judge_piles(draft, field, column.position, meanings)
        if field.kind == "count":
            _judge_count(draft, field, column.position, meanings)


def holding(draft: Draft, position: int, codes: Iterable[int]) -> Array:
    cells = draft.typed(position)
    keys = set(map(str, codes))
    return cells.spread([value_key(text) in keys for text in cells.texts], bool)


def tally(codes: Counter[int]) -> str:
    return f"It holds {listed(f'{code} ({count:,})' for code, count in sorted(codes.items()) if count)}."


def _judge_levels(draft: Draft, field: Predictor, column: Column, meanings: list[Meaning]) -> None:
    if not any(character.isdigit() for text in draft.typed(column.position).texts for character in text[:20]):
        return
    codes = bare_codes(draft, column.position, field.name)
    written = {code: read_value(field, str(code), column.scale) for code in codes}
    read = [code for code in codes if codes[code] and not written[code].fault]
    off_scale = [code for code in sorted(codes) if written[code].fault]
    header = draft.header(column.position)
    # Mapping the 2 of a column coded 1 and 2 does not say what its 1 means.
    half_mapped = read == [1] and draft.meanings(column.position, field.name).keys() & {"0", "2"} == {"2"}
    if read and off_scale:
        strays = listed(map(str, off_scale))
        cause = f"{header} has {strays}, off the scale of {field.label}, so all its codes are in doubt."
    elif half_mapped and read_value(field, "2", column.scale).fault:
        cause = f"{header} is coded 1 and 2, and its 1 could mean either level of {field.label}."
    elif off_scale and not mere_slips(sum(codes.values()), draft.size):
        cause = f"{header} holds codes, and the file does not say what they mean for {field.label}."
    elif _looks_shifted(field, codes, written):
        cause = f"{header} never has its lowest code and mostly its highest, so its codes may be one too high."
    else:
        _ask_for_scale(draft, field, column, meanings)
        return
    if not sum(codes.values()):
        return
    choices = [
        *_scale_choices(field, column, map(str, codes)),
        *code_choices(field, column.scale, codes, _as_values(field)),
    ]
    advice = "If none is right, say what each code means, or write the values in words."
    draft.ask(Question(cause, tally(codes), choices, advice, field.name, holding(draft, column.position, codes)))


def _looks_shifted(field: Predictor, codes: Counter[int], written: dict[int, Meaning]) -> bool:
    """Codes 1 to 5 for five levels show no stray 5 if nobody has the highest level."""
    if len(field.levels) < 4 or codes.total() < LARGE_FILE or read_value(field, "0").value != 0 or codes[0]:
        return False
    return written[codes.most_common(1)[0][0]].value == len(field.levels) - 1


def _as_values(field: Predictor) -> Callable[[dict[str, str]], Mapping]:
    return lambda meanings: Mapping(values={field.name: meanings})


def code_choices(
    field: Predictor, scale: str, codes: Iterable[int], entry: Callable[[dict[str, str]], Mapping]
) -> list[Choice]:
    """The usual codings that would explain every code."""
    written = {code: read_value(field, str(code), scale).choice for code in sorted(codes)}
    missing = dict.fromkeys(
        [code for code in written if code in _MISSING_CODES and not written[code]], field.unknown_word
    )
    real = [code for code in written if code not in missing]
    codings = [{code: read_value(field, str(code + shift), scale).choice for code in real} for shift in (0, -1, 1)]
    for first in (0, 1):
        for levels in _orders(field, len(real)):
            codings.append({code: dict(enumerate(levels, first)).get(code, "") for code in real})
    if any(written.values()):
        codings.append({code: written[code] or field.unknown_word for code in real})
        if "yes" in field.levels:
            codings.append({code: written[code] or "yes" for code in real})
    complete = {tuple((coding | missing).items()): None for coding in codings if all(coding.values())}
    return [
        Choice(
            ", ".join(f"{code} is {field.show(level)}" for code, level in coding),
            entry({str(code): level for code, level in coding}),
        )
        for coding in complete
        if coding
    ]


def _orders(field: Predictor, codes: int) -> list[list[str]]:
    """The orders in which units number a field's levels."""
    first, second, *rest = field.levels
    if rest and field.kind == "ordered":
        return [field.levels]
    return [field.levels, [first, *rest, second] if rest and codes > 2 else [second, first]]


def _scale_choices(field: Predictor, column: Column, texts: Iterable[str]) -> list[Choice]:
    texts = list(texts)
    return [
        Choice(f"The scale is: {scale.name}", Mapping(scales={field.name: scale.name}))
        for scale in field.scales
        if scale.name != column.scale and not any(read_value(field, text, scale.name).fault for text in texts)
    ]


def _ask_for_scale(draft: Draft, field: Predictor, column: Column, meanings: list[Meaning]) -> None:
    """For values such as TRG2, or a margin of yes, which a scale would explain."""
    if not field.scales or not any(meaning.fault for meaning in meanings):
        return
    cells = draft.cells(column.position, field.name)
    unclear = [
        bool(meaning.fault) and any(read_value(field, text, scale.name).understood for scale in field.scales)
        for text, meaning in zip(cells.texts, meanings, strict=True)
    ]
    rows = cells.spread(unclear, bool)
    if not mere_slips(int(rows.sum()), draft.size):
        texts = [text for text, doubt in zip(cells.texts, unclear, strict=True) if doubt]
        cause = f"{draft.header(column.position)} does not say on which scale it gives {field.label}."
        evidence = f"Values such as '{texts[0].strip()}' are in {draft.where(rows)}."
        draft.ask(Question(cause, evidence, _scale_choices(field, column, texts), "", field.name, rows))


def judge_piles(draft: Draft, field: Predictor, position: int, meanings: list[Meaning], optional: bool = False) -> None:
    """Registers write 99 and the like for a number that is missing, or, if it is `optional`, for there being none."""
    cells = draft.typed(position)
    values = np.array([meaning.value for meaning in meanings])
    counts = np.array(cells.counts)
    explained = set(map(value_key, draft.meanings(position, field.name)))
    for pile in _PILES:
        inside = [
            place for place in np.isin(values, pile).nonzero()[0] if value_key(cells.texts[place]) not in explained
        ]
        if not inside or len(values) == 1:
            continue
        below = [counts[(values >= pile.start - width) & (values < pile.start)] for width in (5, 10)]
        # Measurements heap on round numbers, so a pile must also stand well above the commonest of its neighbours.
        by_chance = max(_TIMES_CHANCE * below[0].max(initial=0), _TIMES_CHANCE * below[1].sum() / 5)
        isolated = values[values < pile.start].max(initial=0) < 0.9 * pile.start
        leeway = 1 if isolated else 2 * counts.min()  # even the rarest number may be common, in an enlarged file
        if piled := [place for place in inside if counts[place] > by_chance + leeway]:
            _ask_about_pile(draft, field, position, [int(values[place]) for place in piled], optional)
        elif field.kind == "count" and values[inside].tolist() == [99] == values[values >= 80].tolist():
            meanings[inside[0]] = Meaning(fault="could be a code for a missing number; say what it means in a mapping")


def _ask_about_pile(draft: Draft, field: Predictor, position: int, codes: list[int], optional: bool) -> None:
    rows = holding(draft, position, codes)
    named = listed(map(str, sorted(set(codes))))
    choices = [
        Choice(f"{named}: the number is not known", _as_values(field)({str(code): UNKNOWN for code in codes})),
        Choice(f"{named}: the number is real", _as_values(field)({str(code): str(code) for code in codes})),
    ]
    if optional:
        choices.insert(
            0, Choice(f"{named}: it has not happened", _as_values(field)(dict.fromkeys(map(str, codes), "none")))
        )
    cause = f"{draft.header(position)} has {named} far more often than the numbers near it, as if it meant missing."
    draft.ask(Question(cause, f"It is in {draft.where(rows)}.", choices, "", field.name, rows))


def _judge_count(draft: Draft, field: Predictor, position: int, meanings: list[Meaning]) -> None:
    seen = {meaning.value for meaning in meanings if meaning.understood}
    if len(seen) < 2 or draft.mapping.confirms(field.name) or any(meaning.out_of >= 0 for meaning in meanings):
        return
    staging = draft.study.staging
    if seen in ({0, 1}, {1, 2}) and field.range[1] > 2:
        instead = "a yes or no"
    elif staging and staging.columns == field.name and len(seen) > len(staging.cuts) >= max(seen):
        instead = "a stage category"
    else:
        return
    codes = _codes(draft.cells(position, field.name), set())
    if codes.total() >= LARGE_FILE:
        confirmed = Choice("They are true counts", Mapping(answers={field.name: AS_DOCUMENTED}))
        cause = f"{draft.header(position)} looks like {instead}, but {field.label} is a count."
        advice = "If they are not counts, give the column that has the counts: the model cannot do without them."
        draft.ask(Question(cause, tally(codes), [confirmed], advice, field.name, np.ones(draft.size, bool)))
