"""Columns that the outcome was not read from, but that may show it to be wrong."""

import datetime

import numpy as np

from eroc.arrays import Array
from eroc.reading.account import Use
from eroc.reading.calendar import read_date
from eroc.reading.draft import Draft
from eroc.reading.mapping import DATE_ORDERS, DAYS_IN, Mapping
from eroc.reading.offers import inversion, offer, role_meaning, role_offers
from eroc.reading.outcome.entries import NO, YES, Entry, filled, flag_field, time_meanings, unit_of
from eroc.reading.outcome.follow_up import Histories
from eroc.reading.outcome.roles import Kind, Roles, event_words, holds_calendar_years, kind_of
from eroc.reading.questions import Choice, Question, quoted
from eroc.reading.values import read_value
from eroc.study.words import FILLER, mentioned

_MONTH = 31
_FEWEST_TO_JUDGE = 5
_MOST_VALUES_OFFERED = 3
_NEARLY_ALL = 0.9


def check_other_signs(draft: Draft, roles: Roles, entries: dict[str, Entry], histories: Histories) -> None:
    otherwise_used = {used.position for used in draft.used}
    for role in ("event", "event_date", "event_time"):
        for position in roles.possible.get(role, []):
            if position not in otherwise_used:
                _check_sign(draft, role, position, entries, histories)
    if not entries.keys() & {"event_time", "event_date", "binary"} and not draft.questions:
        _ask_about_unnamed_times(draft, roles, histories)
    deaths_known = entries.keys() & {"death", "death_date", "death_time"} or histories.died.any()
    if draft.study.outcome.competing and not deaths_known:
        for position in [*roles.possible.get("death", []), *roles.possible.get("status", [])]:
            _ask_about_deaths(draft, position)
        if "last_date" in entries:
            _ask_about_unnamed_deaths(draft, entries["last_date"].position)


def _check_sign(draft: Draft, role: str, position: int, entries: dict[str, Entry], histories: Histories) -> None:
    """A column such as "Date of local recurrence" must show no event that the outcome lacks, or has later."""
    outcome = draft.study.outcome
    shown = filled(draft, position)
    without = histories.happened == NO
    events = histories.happened == YES
    if role == "event" and (inversion(draft, position) or not (without & ~shown).any()):
        return  # its word for no is not known
    if not (
        _names_a_kind(draft, position) or shown[events].sum() * without.sum() > 2 * shown[without].sum() * events.sum()
    ):
        return  # like "Hernia recurrence", it has nothing to do with who had the event
    if role != "event" and (shown & without).sum() > without.sum() / 2:  # it holds everyone's follow-up
        shown &= ~without
    draft.use(position, outcome.event, Use.CHECKED)
    clash = shown & (without | (_latest_day(draft, role, position, histories) + _MONTH < histories.event_day))
    if not clash.any():
        return
    main = next(entries[each] for each in (role, "follow_up", "event", "event_date", "event_time") if each in entries)
    meaning = role_meaning(draft, role)
    if holds_calendar_years(draft, position):
        choices = []
    elif role in entries:
        choices = [offer(draft, outcome.roles[role], [main.position, position], f"together give {meaning}")]
    else:
        choices = [offer(draft, outcome.roles[role], [position], f"gives {meaning}")]
    choices.append(draft.ignoring(position))
    draft.dispute(clash, events | without, outcome.event, (main.position, position), choices)


def _names_a_kind(draft: Draft, position: int) -> bool:
    """As "Distant recurrence" does, and "Smoking relapse" does not."""
    outcome = draft.study.outcome
    words = draft.words(position)
    known = [*event_words(outcome), *outcome.words.get("signs", []), *outcome.words.get("kinds", [])]
    known += ["date", "time", "day", "week", "month", "year", "first", "or", "and", "follow", "up", "during", "event"]
    return words <= mentioned(words, known) | FILLER or draft.headers[position] in draft.mapping.later


def _latest_day(draft: Draft, role: str, position: int, histories: Histories) -> Array:
    """By when the column has the event, however its dates are ordered or its times rounded."""
    cells = draft.cells(position)
    if holds_calendar_years(draft, position):
        ends = [
            datetime.date(int(text), 12, 31).toordinal() if text.isdecimal() and len(text) == 4 else np.nan
            for text in cells.texts
        ]
        return np.asarray(cells.spread(ends) - histories.start)
    if role == "event_date":
        orders = [DATE_ORDERS.index(draft.mapping.dates)] if draft.mapping.dates else [0, 1]
        latest = [max(read_date(text)[order] for order in orders) or np.nan for text in cells.texts]
        return np.asarray(cells.spread(latest) - histories.start)
    if role == "event_time" and (unit := unit_of(draft, role, position)):
        return np.asarray((_numbers(draft, position, unit) + 1) * DAYS_IN[unit])
    return np.full(draft.size, np.nan)


def _numbers(draft: Draft, position: int, unit: str = "days") -> Array:
    return draft.cells(position).spread([each.value for each in time_meanings(draft, "event_time", position, unit)[1]])


def _ask_about_unnamed_times(draft: Draft, roles: Roles, histories: Histories) -> None:
    """Whatever its header, a column may time the event, and so show that the follow-up column does not."""
    outcome = draft.study.outcome
    events = histories.happened == YES
    without = histories.happened == NO
    if min(events.sum(), without.sum()) < _FEWEST_TO_JUDGE or draft.mapping.confirms(outcome.time):
        return
    checked = {used.position for used in draft.used}
    for position in (position for position in draft.free() if position not in checked):
        role = {Kind.DATES: "event_date", Kind.NUMBERS: "event_time"}.get(kind_of(draft, position))
        if role is None or (role == "event_date" and "start_date" not in roles.sure):
            continue
        shown = filled(draft, position)
        only_events = shown[events].mean() > _NEARLY_ALL and shown[without].mean() < 0.05
        if role == "event_time" and _stops_sooner(_numbers(draft, position), histories):
            pattern = f"equals the follow-up of those without {outcome.label}, and is shorter for those with it"
        elif only_events and len(draft.sample(position)) >= _FEWEST_TO_JUDGE and position not in roles.afterwards:
            pattern = f"is filled only for those with {outcome.label}"
        else:
            continue
        choices = [*role_offers(draft, role, [position]), draft.ignoring(position)]
        draft.ask(Question(f"{draft.header(position)} {pattern}, so it may say when that happened.", "", choices))


def _stops_sooner(numbers: Array, histories: Histories) -> bool:
    for length in DAYS_IN.values():
        same = np.abs(numbers * length - histories.last_day) <= length
        sooner = numbers * length < histories.event_day - _MONTH - length
        if same[histories.happened == NO].mean() > _NEARLY_ALL and sooner.sum() >= _FEWEST_TO_JUDGE:
            return True
    return False


def _ask_about_unnamed_deaths(draft: Draft, last: int) -> None:
    """A date that only some patients have, and that is then their last contact, is likely to be of death."""
    for position in (position for position in draft.free() if kind_of(draft, position) == Kind.DATES):
        shown = filled(draft, position)
        same = draft.typed(position).by_row == draft.typed(last).by_row
        if _FEWEST_TO_JUDGE <= shown.sum() < 0.95 * draft.size and same[shown].mean() > _NEARLY_ALL:
            cause = f"{draft.header(position)} is the last contact of those who have it, so may be the date of death."
            draft.ask(Question(cause, "", [*role_offers(draft, "death_date", [position]), draft.ignoring(position)]))


def _ask_about_deaths(draft: Draft, position: int) -> None:
    texts = [text.strip() for text, _ in draft.sample(position)]
    name = draft.study.outcome.competing
    one_period = any(word.isdecimal() for word in draft.words(position)) or "hospital" in draft.words(position)
    if not 1 < len(texts) <= _MOST_VALUES_OFFERED or one_period or not draft.nameable(position):
        return
    field = flag_field(draft.study.outcome, "death")
    if not any(text.isdigit() or len(text) == 1 or read_value(field, text).understood for text in texts):
        return

    def choice(dead: str) -> Choice:
        meanings = Mapping(values={name: {text: "yes" if text == dead else "no" for text in texts}})
        return Choice(f"{quoted(dead)} means that the patient has died", draft.taking(name, position).merged(meanings))

    cause = f"{draft.header(position)} may say who has died. Without that, a death is taken for a loss to follow-up."
    draft.ask(Question(cause, "", [*map(choice, texts), draft.ignoring(position)], name=name))
