"""The values of the columns that hold the outcome: flags, lengths of time and dates."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from eroc.arrays import Array
from eroc.reading.account import Use
from eroc.reading.calendar import read_date
from eroc.reading.codes import LARGE_FILE, judge_column, judge_piles, read_column
from eroc.reading.columns import Column
from eroc.reading.dates import read_dates, says_never
from eroc.reading.draft import DateColumn, Draft
from eroc.reading.mapping import AS_DOCUMENTED, DAYS_IN, TIME_ROLES, Mapping
from eroc.reading.outcome.roles import Roles, unit_named, unit_written
from eroc.reading.questions import Choice, Question
from eroc.reading.values import UNKNOWN_WORDS, Meaning, text_fault
from eroc.study.definition import Outcome, Predictor
from eroc.study.spelling import value_key

NO, YES, DIED = 0, 1, 2
DATE_ROLES = ("start_date", "event_date", "death_date", "last_date")
_MOST_DAYS = 36_525
_LONGEST_LIKELY = 50 * 365
_MONTH = 31


class Entry(NamedTuple):
    """What one role's columns say. Times and dates are days from the start."""

    position: int
    values: Array  # NaN where there is none
    unsure: Array  # it says "unknown", or cannot be read: unlike a blank, this may have happened
    slack: float | Array = 0  # days by which it may be out, from rounding

    @property
    def given(self) -> Array:
        given: Array = ~np.isnan(self.values)
        return given


@lru_cache(maxsize=64)
def flag_field(outcome: Outcome, role: str) -> Predictor:
    """A yes or no. The event's own column may also say that the patient died without it."""
    name = outcome.roles[role]
    subject = "death" if role == "death" else outcome.label
    aliases = {"no": ["none", "censored", f"no {subject}"], "yes": [subject]}
    if role == "death" or subject == "death":
        aliases = {"no": [*aliases["no"], "alive", "living"], "yes": ["dead", "died", "deceased", "death"]}
    elif role == "event" and outcome.competing:
        aliases["died"] = ["dead", "death", f"died without {subject}", "competing", "competing event"]
    for level, words in outcome.aliases.get(name, {}).items():
        aliases[level] = [*aliases.get(level, []), *words]
    labels = {"died": f"death without {subject}"} if "died" in aliases else {}
    label = name[:1].upper() + name[1:].replace("_", " ")
    return Predictor(name, "category", label, list(aliases), labels=labels, aliases=aliases)


def read_entries(draft: Draft, roles: Roles) -> dict[str, Entry]:
    """Each role that the file has. A date without a start is only a sign that the thing happened, with a day of inf."""
    found: dict[str, list[Entry]] = {}
    for role in ("binary", "event", "death"):
        found[role] = [_flag(draft, role, position) for position in roles.sure.get(role, [])]
    for role in TIME_ROLES:
        found[role] = [_time(draft, role, position) for position in roles.sure.get(role, [])]
    found |= _dated(draft, roles)
    return {role: _as_one(draft, role, entries) for role, entries in found.items() if entries}


def _unsure(draft: Draft, position: int, name: str, meanings: list[Meaning]) -> Array:
    cells = draft.cells(position, name)
    event = draft.study.outcome.label
    pairs = zip(cells.texts, meanings, strict=True)
    return cells.spread(
        [bool(each.fault) or not (each.understood or says_never(text, event)) for text, each in pairs], bool
    )


def _flag(draft: Draft, role: str, position: int) -> Entry:
    field = flag_field(draft.study.outcome, role)
    meanings = read_column(draft, field, Column(position))
    judge_column(draft, field, Column(position), meanings)
    return Entry(position, draft.record(field, position, meanings), _unsure(draft, position, field.name, meanings))


def time_meanings(draft: Draft, role: str, position: int, unit: str) -> tuple[Predictor, list[Meaning]]:
    name = draft.study.outcome.roles[role]
    field = Predictor(name, "number", draft.study.label_of(name), range=[0, _MOST_DAYS], unit=unit)
    meanings = read_column(draft, field, Column(position))
    if role in ("event_time", "death_time"):
        cells = draft.cells(position, name)
        for place, text in enumerate(cells.texts):
            if meanings[place].fault and place not in cells.faults and says_never(text, draft.study.outcome.label):
                meanings[place] = Meaning()
    return field, meanings


def unit_of(draft: Draft, role: str, position: int) -> str:
    name = draft.study.outcome.roles[role]
    stated = draft.mapping.scales.get(name) or unit_named(draft.words(position)) or unit_written(draft, position)
    # The study's own column is in days, and so was any that a mapping of format 1 gave to it.
    own = draft.headers[position] in [*draft.mapping.headers(name), *draft.study.outcome.headers.get(name, [])]
    return stated or (
        "days" if role == "follow_up" and (own or value_key(draft.headers[position]) == value_key(name)) else ""
    )


def _time(draft: Draft, role: str, position: int) -> Entry:
    unit = unit_of(draft, role, position)
    field, meanings = time_meanings(draft, role, position, unit or "days")
    judge_piles(draft, field, position, meanings, optional=role in ("event_time", "death_time"))
    numbers = draft.record(field, position, meanings, remark=f"in {unit}")
    known = numbers[~np.isnan(numbers)]
    days_in_unit = DAYS_IN[unit or "days"]
    if len(known) and field.name not in draft.mapping.scales:
        # Events may all be early, but someone is followed past the horizon.
        too_short = (
            role in ("follow_up", "total_time") and known.max() * days_in_unit < draft.study.outcome.horizon / 1.5
        )
        too_long = np.quantile(known, 0.75) * days_in_unit > _LONGEST_LIKELY
        if not unit or too_long or (too_short and len(known) >= LARGE_FILE):
            _ask_for_unit(draft, field.name, position, unit, known)
    whole = (known % 1 == 0).all()
    if (
        whole
        and len(known)
        and days_in_unit > draft.study.outcome.horizon / 4
        and not draft.mapping.confirms(field.name)
    ):
        _ask_about_rounding(draft, field.name, position, unit)
    slack = days_in_unit if whole else max(1, days_in_unit / 10)
    return Entry(position, numbers * days_in_unit, _unsure(draft, position, field.name, meanings), slack)


def _ask_for_unit(draft: Draft, name: str, position: int, unit: str, numbers: Array) -> None:
    doubt = f"is unlikely to be in {unit}" if unit else "does not say whether it is in days, months or years"
    evidence = f"It runs from {numbers.min():g} to {numbers.max():g}."
    choices = [Choice(f"It is in {each}", Mapping(scales={name: each})) for each in DAYS_IN]
    draft.ask(Question(f"{draft.header(position)} {doubt}.", evidence, choices, name=name))


def _ask_about_rounding(draft: Draft, name: str, position: int, unit: str) -> None:
    completed = Choice(f"They are completed {unit}, always rounded down", Mapping(answers={name: AS_DOCUMENTED}))
    cause = f"{draft.header(position)} is in whole {unit}, so rounding decides who had {draft.study.outcome.phrase}."
    draft.ask(Question(cause, "", [completed], "Otherwise give dates, or times in days or months.", name))


def _dated(draft: Draft, roles: Roles) -> dict[str, list[Entry]]:
    names = draft.study.outcome.roles
    columns = {role: roles.sure.get(role, []) for role in DATE_ROLES}
    starts = columns.pop("start_date")
    if not starts:
        return {
            role: [happened(draft, at, names[role]) for at in columns[role]] for role in ("event_date", "death_date")
        }
    if not any(columns.values()) and not {*roles.possible, *roles.sure} & {"event_date", "event_time"}:
        return {}
    optional = {*columns["event_date"], *columns["death_date"]}
    dates = read_dates(draft, {at: names[role] for role in DATE_ROLES for at in roles.sure.get(role, [])}, optional)
    found = {
        "start_date": [Entry(at, dates[at].days, dates[at].unsure, _MONTH * dates[at].month_only) for at in starts]
    }
    for role, positions in columns.items():
        found[role] = [_since(draft, names[role], at, dates[at], dates[starts[0]]) for at in positions]
    return found


def _since(draft: Draft, name: str, position: int, dates: DateColumn, start: DateColumn) -> Entry:
    days = dates.days - start.days
    slack = _MONTH / 2 * (dates.month_only.astype(int) + start.month_only)
    too_early = days < -slack
    draft.refuse(too_early, name, position, f"is before {draft.study.outcome.roles['start_date']}")
    days = np.where(np.isnan(start.days) & ~np.isnan(dates.days), np.inf, days.clip(0))
    return Entry(position, np.where(too_early, np.nan, days), dates.unsure | too_early, 2 * slack)


def happened(draft: Draft, position: int, name: str) -> Entry:
    """From a column of dates that nothing is counted from."""
    cells = draft.cells(position, name)
    event = draft.study.outcome.label
    dated = cells.spread([any(read_date(text)[:2]) for text in cells.texts], bool)
    never = cells.spread(
        [says_never(text, event) and at not in cells.faults for at, text in enumerate(cells.texts)], bool
    )
    draft.use(position, name, Use.CHECKED, remark="only whether there is a date, since the start has none")
    return Entry(position, np.where(dated, np.inf, np.nan), ~dated & ~never)


def filled(draft: Draft, position: int) -> Array:
    """Where a column says anything other than no or unknown."""
    cells = draft.cells(position)
    event = draft.study.outcome.label
    silent = [value_key(text) in {*UNKNOWN_WORDS, "n", "absent"} or says_never(text, event) for text in cells.texts]
    return cells.spread(
        [not (quiet or text_fault(text)) for text, quiet in zip(cells.texts, silent, strict=True)], bool
    )


def _as_one(draft: Draft, role: str, entries: list[Entry]) -> Entry:
    """Columns that a mapping lists are parts of one whole. Any others must agree, and fill each other's gaps."""
    name = draft.study.outcome.roles[role]
    merged, *others = entries
    for other in others:
        if name in draft.mapping.columns:
            join = np.fmin if role.endswith(("event_date", "event_time", "start_date")) else np.fmax
            values = join(merged.values, other.values)
            if role == "event":
                values[(merged.values == YES) | (other.values == YES)] = YES
        else:
            with np.errstate(invalid="ignore"):
                clash = np.abs(merged.values - other.values) > np.maximum(merged.slack, other.slack)
            if clash.any():
                pair = merged.position, other.position
                choices = [Choice(f"{draft.header(at)} is right", draft.taking(name, at)) for at in pair]
                draft.dispute(clash, merged.given & other.given, name, pair, choices)
            values = np.where(merged.given, merged.values, other.values)
        merged = merged._replace(values=values, unsure=merged.unsure | (other.unsure & np.isnan(values)))
    return merged
