"""The outcome, from a patient's history or a plain yes or no, with every other column that bears on it."""

from typing import NamedTuple

import numpy as np

from eroc.arrays import Array
from eroc.reading.account import Use
from eroc.reading.calendar import read_date
from eroc.reading.draft import Draft
from eroc.reading.follow_up import Histories, read_histories
from eroc.reading.late_events import with_remedy
from eroc.reading.mapping import DATE_ORDERS, DAYS_IN, Mapping
from eroc.reading.outcome_columns import NO, YES, Entry, filled, flag_field, read_entries, time_meanings, unit_of
from eroc.reading.outcomes import EVENT, Outcomes
from eroc.reading.questions import Choice, Question, quoted
from eroc.reading.roles import Kind, Roles, find_roles, kind_of
from eroc.reading.values import read_value
from eroc.study.definition import Outcome

_ROUGH_SHARE = 0.02
_MONTH = 31
_FEWEST_TO_JUDGE = 5
_MOST_VALUES_OFFERED = 3


class OutcomeReading(NamedTuple):
    outcomes: Outcomes
    histories: Histories | None
    said: Array  # whether the event ever happened: 1, 0, or NaN where the file does not say
    entries: dict[str, Entry]


def accepted_forms(outcome: Outcome) -> str:
    if not outcome.time:
        return f"{outcome.event} (yes or no)"
    forms = [f"{outcome.binary} (yes or no)"] if outcome.binary else []
    forms.append(f"{outcome.event} with {outcome.time}")
    if outcome.dates:
        forms.append(", ".join(outcome.dates[role] for role in ("start", "event", "last")))
    return "; or ".join(forms)


def read_outcomes(draft: Draft) -> OutcomeReading | None:
    """None if the file has none that can be read, and then there is a question."""
    outcome, roles = draft.study.outcome, find_roles(draft)
    entries = read_entries(draft, roles)
    recorded = read_histories(draft, entries, _flag_choices(draft, roles))
    binary = entries.get("binary")
    if recorded is None:
        if binary is None:
            _ask_for_outcome(draft, roles)
            return None
        _check_flags(draft, entries)
        return OutcomeReading(Outcomes(binary.values), None, binary.values, entries)
    outcomes, said = recorded.outcomes(outcome.horizon), recorded.happened
    _check_possible(draft, roles, entries, recorded)
    if binary:
        _check_binary(draft, entries, outcomes)
    outcomes = with_remedy(draft, recorded).outcomes(outcome.horizon)
    if binary:
        outcomes = _filled_in(outcomes, binary.values)
        said = np.where(np.isnan(said), binary.values, said)
    return OutcomeReading(outcomes, recorded, said, entries)


def _check_flags(draft: Draft, entries: dict[str, Entry]) -> None:
    """An early event is an event."""
    binary, event = entries["binary"], entries.get("event")
    if event and (clash := (binary.values == YES) & event.given & (event.values != YES)).any():
        _dispute_binary(draft, clash, binary.given & event.given, binary, event)


def _check_binary(draft: Draft, entries: dict[str, Entry], timed: Outcomes) -> None:
    binary = entries["binary"]
    compared = timed.recorded & binary.given
    slack = max(np.max(entry.slack) for entry in entries.values())
    on_the_line = np.abs(timed.timed_days - timed.horizon) < slack if slack > 1 else False
    clash = compared & (timed.event != binary.values) & ~(on_the_line & (timed.status == EVENT))
    clash |= (binary.values == YES) & (timed.status != EVENT) & ~np.isnan(timed.status)
    if clash.any():
        other = next(entries[role] for role in ("event_date", "event_time", "follow_up", "event") if role in entries)
        _dispute_binary(draft, clash, compared | clash, binary, other)


def _dispute_binary(draft: Draft, clash: Array, compared: Array, binary: Entry, other: Entry) -> None:
    outcome = draft.study.outcome
    timed = [name for role, name in outcome.roles.items() if role not in ("binary", "start_date")]
    choices = [
        Choice(f"{draft.header(binary.position)} is right: use it alone", Mapping(unknown=timed)),
        draft.ignoring(binary.position, "is wrong, or about something else"),
    ]
    cause = (
        f"The file gives the outcome in two ways: {draft.header(binary.position)} and {draft.header(other.position)}."
    )
    draft.dispute(clash, compared, outcome.binary, (binary.position, other.position), choices, cause)


def _filled_in(timed: Outcomes, binary: Array) -> Outcomes:
    """A bare yes stands as an event halfway to the horizon, and a bare no as follow-up that just reaches it."""
    if not timed.recorded.any():
        return Outcomes(binary)
    gaps = ~timed.recorded & ~np.isnan(binary)
    days = np.where(gaps, np.where(binary == EVENT, timed.horizon / 2, timed.horizon), timed.timed_days)
    return Outcomes(np.where(gaps, binary, timed.status), days, timed.horizon, bool(gaps.mean() > _ROUGH_SHARE))


def _ask_for_outcome(draft: Draft, roles: Roles) -> None:
    """One column at a time: the next that a form needs."""
    outcome, sure = draft.study.outcome, roles.sure
    dated = [at for at in draft.free() if kind_of(draft, at) == Kind.DATES]
    offers = {role: roles.possible.get(role, []) for role in outcome.roles if role not in sure}
    if not sure.keys() & {"event", "event_date", "event_time"}:
        wanted = ["binary", "event_date", "event_time"] if outcome.time else []
    else:
        offers["start_date"] = offers.get("start_date") or (dated if "start_date" not in sure else [])
        wanted = ["binary", "follow_up", "event_time", "event_date"]
        wanted += ["start_date"] if sure.keys() & {"event_date", "last_date"} else []
    choices = [choice for role in wanted for choice in role_choices(draft, role, offers.get(role, []))]
    if not sure.keys() & {"event", "event_date", "event_time"}:
        choices = [*_flag_choices(draft, roles), *choices]
    if outcome.binary and sure.keys() == {"event"}:
        header = draft.header(sure["event"][0])
        choices.append(Choice(f"{header} counts only {outcome.phrase}", draft.taking(outcome.binary, *sure["event"])))
    draft.ask(Question("No outcome was found.", "", choices, f"The file needs {accepted_forms(outcome)}."))


def _flag_choices(draft: Draft, roles: Roles) -> list[Choice]:
    role = "event" if draft.study.outcome.time else "binary"
    statuses = [choice for at in roles.possible.get("status", []) for choice in role_choices(draft, role, [at])]
    return [*role_choices(draft, role, roles.possible.get(role, [])), *statuses]


def role_choices(draft: Draft, role: str, positions: list[int]) -> list[Choice]:
    positions = [position for position in positions if draft.nameable(position)]
    if not positions:
        return []
    name = draft.study.outcome.roles[role]
    label = draft.study.label_of(name)
    choices = [Choice(f"{draft.header(at)} is {label}", draft.taking(name, at)) for at in positions]
    if positions[1:] and role.startswith("event"):
        headers = " and ".join(map(draft.header, positions))
        choices.insert(
            0, Choice(f"{headers} together give {label}: any of them counts", draft.taking(name, *positions))
        )
    return choices


def _check_possible(draft: Draft, roles: Roles, entries: dict[str, Entry], histories: Histories) -> None:
    """A column such as "Date of local recurrence" must show no event that the outcome lacks, or has later."""
    otherwise_used = {used.position for used in draft.used}
    for role in ("event", "event_date", "event_time"):
        for position in roles.possible.get(role, []):
            if position not in otherwise_used:
                _check_sign(draft, role, position, entries, histories)
    if not entries.keys() & {"event_time", "event_date", "binary"}:
        _ask_about_unnamed_times(draft, entries, histories)
    deaths_known = entries.keys() & {"death", "death_date", "death_time"} or histories.died.any()
    if draft.study.outcome.competing and not deaths_known:
        for position in [*roles.possible.get("death", []), *roles.possible.get("status", [])]:
            _ask_about_deaths(draft, position)


def _check_sign(draft: Draft, role: str, position: int, entries: dict[str, Entry], histories: Histories) -> None:
    shown, days = filled(draft, position), np.full(draft.size, np.nan)
    cells, without = draft.cells(position), histories.happened == NO
    if role == "event_date":
        orders = [DATE_ORDERS.index(draft.mapping.dates)] if draft.mapping.dates else [0, 1]
        latest = [max(read_date(text)[order] for order in orders) or np.nan for text in cells.texts]
        days = cells.spread(latest) - histories.start
    elif role == "event_time" and (unit := unit_of(draft, role, position)):
        days = (cells.spread([each.value for each in time_meanings(draft, role, position, unit)[1]]) + 1) * DAYS_IN[
            unit
        ]
    if role != "event" and (shown & without).sum() > without.sum() / 2:  # it holds everyone's follow-up
        shown &= ~without
    elif role == "event" and not (without & ~shown).any():  # its word for no is not known
        return
    clash = shown & (without | (days + _MONTH < histories.event_day))
    name = draft.study.outcome.roles[role]
    draft.use(position, draft.study.outcome.event, Use.CHECKED)
    if clash.any():
        main = next(
            entries[each] for each in (role, "follow_up", "event", "event_date", "event_time") if each in entries
        )
        own = [entries[role].position] if role in entries else []
        label = "also counts" if own else f"is {draft.study.label_of(name)}"
        choices = [
            Choice(f"{draft.header(position)} {label}", draft.taking(name, *own, position)),
            draft.ignoring(position),
        ]
        draft.dispute(
            clash, ~np.isnan(histories.happened), draft.study.outcome.event, (main.position, position), choices
        )


def _ask_about_unnamed_times(draft: Draft, entries: dict[str, Entry], histories: Histories) -> None:
    """Whatever its header, a column that is filled for those with the event, and nobody else, may time it."""
    events, without = histories.happened == YES, histories.happened == NO
    if min(events.sum(), without.sum()) < _FEWEST_TO_JUDGE or draft.mapping.confirms(draft.study.outcome.time):
        return
    checked = {used.position for used in draft.used}
    for position in draft.free():
        role = {Kind.DATES: "event_date", Kind.NUMBERS: "event_time"}.get(kind_of(draft, position))
        if role is None or position in checked or (role == "event_date" and "start_date" not in find_roles(draft).sure):
            continue
        shown = filled(draft, position)
        if (
            shown[events].mean() > 0.9
            and shown[without].mean() < 0.05
            and len(draft.sample(position)) >= _FEWEST_TO_JUDGE
        ):
            cause = f"{draft.header(position)} is filled only for those with {draft.study.outcome.label}, so it may say when."
            draft.ask(Question(cause, "", [*role_choices(draft, role, [position]), draft.ignoring(position)]))


def _ask_about_deaths(draft: Draft, position: int) -> None:
    texts, name = [text.strip() for text, _ in draft.sample(position)], draft.study.outcome.competing
    one_period = any(word.isdecimal() for word in draft.words(position)) or "hospital" in draft.words(position)
    if not 1 < len(texts) <= _MOST_VALUES_OFFERED or one_period or not draft.nameable(position):
        return
    field = flag_field(draft.study.outcome, "death")
    if not any(text.isdigit() or len(text) == 1 or read_value(field, text).understood for text in texts):
        return
    choices = [
        Choice(
            f"{quoted(dead)} means that the patient has died",
            draft.taking(name, position).merged(
                Mapping(values={name: {t: "yes" if t == dead else "no" for t in texts}})
            ),
        )
        for dead in texts
    ]
    cause = f"{draft.header(position)} may say who has died. Without that, a death is taken for a loss to follow-up."
    draft.ask(Question(cause, "", [*choices, draft.ignoring(position)], name=name))
