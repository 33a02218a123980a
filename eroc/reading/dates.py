"""A file's dates, judged together. The order of day and month is proved by the file or stated, never guessed."""

import datetime
import re

import numpy as np

from eroc.arrays import Array
from eroc.reading.account import Use
from eroc.reading.calendar import TypedDate, as_date, read_date
from eroc.reading.draft import REFUSED, UNKNOWN, DateColumn, Draft
from eroc.reading.mapping import DATE_ORDERS, HALF_CONVERTED, Mapping
from eroc.reading.questions import Choice, Question, counted, quoted
from eroc.reading.values import UNKNOWN_WORDS, text_fault
from eroc.study.spelling import value_key

NEVER = "none"
_NEVER_HAPPENED = re.compile(
    r"|[-.0]|n/?a|nan|nat|<na>|null|#null!|nil|alive|false|none|no|notapplicable|00:00:00|0?0/0?[01]/1900"
)
_FIRST_DAY = datetime.date(1900, 3, 1).toordinal()  # a spreadsheet shows 0 and 1 as days before this
_FAR_FUTURE = datetime.date(2099, 1, 1).toordinal()
_SYSTEM_EPOCHS = {datetime.date(*day).toordinal() for day in [(1904, 1, 1), (1960, 1, 1), (1970, 1, 1)]}
_LONG_BEFORE = 20 * 365
_FEWEST_IN_PILE = 3
_FEWEST_IN_HEAP = 10
_BY_CHANCE = 1e-3
_EARLY_IN_MONTH = 12 / 30.44  # the share of dates that could be read either way


def says_never(text: str, event: str) -> bool:
    key = value_key(text)
    return bool(_NEVER_HAPPENED.fullmatch(key)) or key in (value_key(f"no {event}"), "notdead", "stillalive")


def read_dates(draft: Draft, names: dict[int, str], optional: set[int]) -> dict[int, DateColumn]:
    """`names` gives each column's field. A blank in an `optional` column means that the thing has not happened."""
    cells = {position: draft.cells(position, name) for position, name in names.items()}
    typed = {text: read_date(text) for column in cells.values() for text in column.texts}
    order = _order(draft, typed)
    swapped = _half_converted(draft, {at: [typed[text] for text in column.texts] for at, column in cells.items()})
    for position, name in names.items():
        if position not in draft.dates:
            days = {text: _day(typed[text], order, position in swapped) for text in cells[position].texts}
            draft.dates[position] = _read_column(draft, position, name, typed, days, position in optional)
    return {position: draft.dates[position] for position in names}


def _read_column(
    draft: Draft, position: int, name: str, typed: dict[str, TypedDate], days: dict[str, int], optional: bool
) -> DateColumn:
    cells = draft.cells(position, name)
    event = draft.study.outcome.label
    never = [not days[text] and says_never(text, event) for text in cells.texts]
    unknown = [not days[text] and value_key(text) in UNKNOWN_WORDS for text in cells.texts]
    faults = [
        cells.faults.get(place) or ("" if never[place] or unknown[place] else _fault(text, days[text]))
        for place, text in enumerate(cells.texts)
    ]
    numbers = np.array([days[text] or np.nan for text in cells.texts])
    if name == draft.study.outcome.roles.get("start_date") and np.isfinite(numbers).any():
        for place in (numbers < np.nanquantile(numbers[cells.which], 0.25) - _LONG_BEFORE).nonzero()[0]:
            faults[place] = faults[place] or "is over 20 years before most of the others"
    _ask_about_placeholders(draft, position, name, numbers, faults, optional)
    refused = draft.refuse_faults(name, position, faults)
    month_only = cells.spread([typed[text].month_only for text in cells.texts], bool) & ~refused
    month_only &= np.isfinite(numbers[cells.which])
    if month_only.any():
        dates = counted(int(month_only.sum()), "date")
        draft.notes.append(f"{draft.header(position)} has {dates} with no day: the middle of the month was used.")

    def became(place: int) -> str:
        if faults[place] or not np.isnan(numbers[place]):
            return REFUSED if faults[place] else "Dates"
        return "None" if optional and never[place] else UNKNOWN

    draft.use(position, name, Use.READ, lambda: list(map(became, range(len(faults)))))
    unsure = refused | (cells.spread(unknown, bool) & ~cells.spread(never, bool))
    return DateColumn(np.where(refused, np.nan, numbers[cells.which]), month_only, unsure)


def _fault(text: str, day: int) -> str:
    if not day:
        return text_fault(text) or "is not a date; write it like 2024-03-31"
    if day > datetime.date.today().toordinal() + 1:
        return "is in the future"
    return "is too early to be a real date" if day < _FIRST_DAY else ""


def _ask_about_placeholders(
    draft: Draft, position: int, name: str, numbers: Array, faults: list[str], optional: bool
) -> None:
    """A placeholder is an impossible date that many share, or a heap among dates that otherwise seldom repeat."""
    cells = draft.cells(position, name)
    counts = np.where(np.isnan(numbers), 0, cells.counts)
    varied = (counts > 0).sum() >= max(20, (counts.sum() - counts.max()) / 3)
    can_heap = varied and name != draft.study.outcome.roles.get("last_date")  # many are last seen on a closing date
    for place in (counts >= _FEWEST_IN_PILE).nonzero()[0]:
        date = as_date(numbers[place])
        text = draft.typed(position).texts[place].strip()
        heaped = counts[place] >= max(_FEWEST_IN_HEAP, counts.sum() / (50 if (date.month, date.day) == (1, 1) else 10))
        odd = (can_heap and heaped and not read_date(text).month_only) or numbers[place] in _SYSTEM_EPOCHS
        explained = value_key(text) in map(value_key, draft.meanings(position, name))
        if (faults[place] or odd) and not explained:
            meanings = {"It has not happened": NEVER} if optional else {}
            meanings["The date is not known"] = UNKNOWN
            meanings |= {} if faults[place] else {"The date is real": text}
            choices = [Choice(label, Mapping(values={name: {text: meant}})) for label, meant in meanings.items()]
            cause = f"{draft.header(position)} has {quoted(text)} so often that it may stand for a missing date."
            rows = cells.which == place
            draft.ask(Question(cause, f"It is in {draft.where(rows)}.", choices, "", name, rows))


def _order(draft: Draft, typed: dict[str, TypedDate]) -> int:
    """0 for day-first and 1 for month-first."""
    unclear = next((text for text, date in typed.items() if 0 != date.day_first != date.month_first != 0), None)
    proofs = [[text for text, date in typed.items() if date[order] and not date[1 - order]] for order in (0, 1)]
    everyone = np.ones(draft.size, bool)
    choices = [
        Choice("The day comes first: 01/02 is 1 February", Mapping(dates=DATE_ORDERS[0])),
        Choice("The month comes first: 01/02 is 2 January", Mapping(dates=DATE_ORDERS[1])),
    ]
    if draft.mapping.dates:
        order = DATE_ORDERS.index(draft.mapping.dates)
        if len(proofs[1 - order]) > max(2, len(proofs[order])):
            cause = f"The dates were said to be {DATE_ORDERS[order]}, but {quoted(proofs[1 - order][0])} is not."
            draft.ask(Question(cause, "", [choices[1 - order]], rows=everyone))
        return order
    if all(proofs):
        cause = f"The dates mix day-first ({quoted(proofs[0][0])}) and month-first ({quoted(proofs[1][0])})."
        evidence = f"{len(proofs[0]):,} can only be day-first, and {len(proofs[1]):,} only month-first."
        usual = int(len(proofs[1]) > len(proofs[0]))
        slips = [choices[usual]] if len(proofs[1 - usual]) <= 2 else []
        draft.ask(Question(cause, evidence, slips, "Make them alike, such as 2024-03-31.", rows=everyone))
    elif unclear and not any(proofs):
        cause = f"Dates such as {quoted(unclear)} could be day-first or month-first."
        draft.ask(Question(cause, "", choices, rows=everyone))
    return int(len(proofs[1]) > len(proofs[0]))


def _is_converted(date: TypedDate) -> bool:
    """Of a spreadsheet's true dates, all but the usual placeholders."""
    return date.stored and _FIRST_DAY <= date.day_first < _FAR_FUTURE


def _is_left_as_text(date: TypedDate) -> bool:
    return bool(date.day_first) != bool(date.month_first)


def _could_be_half_converted(dates: list[TypedDate]) -> bool:
    return not any(
        as_date(date.day_first).day > 12 if _is_converted(date) else 0 != date.day_first != date.month_first != 0
        for date in dates
    )


def _half_converted(draft: Draft, columns: dict[int, list[TypedDate]]) -> set[int]:
    """The columns to swap back.

    A spreadsheet set to the other order swaps the day and month where it can, and leaves the rest as text.
    """
    suspects = {position for position, dates in columns.items() if _could_be_half_converted(dates)}
    dates = {date for position in suspects for date in columns[position]}
    converted = sum(map(_is_converted, dates))
    left = sum(map(_is_left_as_text, dates))
    answer = draft.mapping.answers.get(HALF_CONVERTED)
    if not (converted and left) or answer == "keep":
        return set()
    if answer == "swap":
        draft.notes.append("The day and month of the spreadsheet's own dates were swapped back.")
        return suspects
    if _EARLY_IN_MONTH**converted * (1 - _EARLY_IN_MONTH) ** left < _BY_CHANCE:
        choices = [
            Choice("They were swapped: swap them back", Mapping(answers={HALF_CONVERTED: "swap"})),
            Choice("They are right as they stand", Mapping(answers={HALF_CONVERTED: "keep"})),
        ]
        cause = "A spreadsheet seems to have swapped the day and month of some dates, and left the rest as text."
        evidence = f"None of {converted:,} true dates is after the 12th of its month, and all {left:,} in text are."
        draft.ask(Question(cause, evidence, choices, rows=np.ones(draft.size, bool)))
    return set()


def _day(typed: TypedDate, order: int, swap: bool) -> int:
    if not (swap and _is_converted(typed)):
        return typed[order]
    date = as_date(typed.day_first)
    return date.replace(month=date.day, day=date.month).toordinal()
