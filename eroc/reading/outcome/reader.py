"""The outcome, from a patient's history or a plain yes or no, with every other column that bears on it."""

from typing import NamedTuple

import numpy as np

from eroc.arrays import Array
from eroc.reading.draft import Draft
from eroc.reading.mapping import Mapping
from eroc.reading.offers import role_meaning, role_offers
from eroc.reading.outcome.entries import YES, Entry, read_entries
from eroc.reading.outcome.follow_up import Histories, read_histories
from eroc.reading.outcome.late_events import with_remedy
from eroc.reading.outcome.other_signs import check_other_signs
from eroc.reading.outcome.roles import Kind, Roles, find_roles, kind_of
from eroc.reading.outcomes import EVENT, Outcomes
from eroc.reading.questions import Choice, Question

_ROUGH_SHARE = 0.02


class OutcomeReading(NamedTuple):
    outcomes: Outcomes
    histories: Histories | None
    said: Array  # whether the event ever happened: 1, 0, or NaN where the file does not say
    entries: dict[str, Entry]


def _accepted_forms(draft: Draft) -> str:
    outcome = draft.study.outcome
    forms = [f"a column that says {role_meaning(draft, 'binary')}"] if "binary" in outcome.roles else []
    if outcome.time:
        forms.append(f"one that says who had {outcome.label}, with the time to it or to the end of follow-up")
        forms.append(f"the dates of {outcome.origin}, {outcome.label} and the last contact")
    return "; or ".join(forms)


def read_outcomes(draft: Draft) -> OutcomeReading | None:
    """None if the file has none that can be read, and then there is a question."""
    outcome = draft.study.outcome
    roles = find_roles(draft)
    entries = read_entries(draft, roles)
    recorded = read_histories(draft, entries, _flag_choices(draft, roles))
    binary = entries.get("binary")
    if recorded is None:
        if binary is None:
            _ask_for_outcome(draft, roles)
            return None
        _check_flags(draft, entries)
        return OutcomeReading(Outcomes(binary.values), None, binary.values, entries)
    outcomes = recorded.outcomes(outcome.horizon)
    said = recorded.happened
    check_other_signs(draft, roles, entries, recorded)
    if binary:
        _check_binary(draft, entries, outcomes)
    outcomes = with_remedy(draft, recorded).outcomes(outcome.horizon)
    if binary:
        outcomes = _filled_in(outcomes, binary.values)
        said = np.where(np.isnan(said), binary.values, said)
    return OutcomeReading(outcomes, recorded, said, entries)


def _check_flags(draft: Draft, entries: dict[str, Entry]) -> None:
    """An early event is an event."""
    binary = entries["binary"]
    event = entries.get("event")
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
    outcome = draft.study.outcome
    sure = roles.sure
    dated = [at for at in draft.free() if kind_of(draft, at) == Kind.DATES]
    offers = {role: roles.possible.get(role, []) for role in outcome.roles if role not in sure}
    if not sure.keys() & {"event", "event_date", "event_time"}:
        wanted = ["binary", "event_date", "event_time"] if outcome.time else []
    else:
        offers["start_date"] = offers.get("start_date") or (dated if "start_date" not in sure else [])
        wanted = ["binary", "follow_up", "event_time", "event_date"]
        wanted += ["start_date"] if sure.keys() & {"event_date", "last_date"} else []
    choices = [choice for role in wanted for choice in role_offers(draft, role, offers.get(role, []))]
    if not sure.keys() & {"event", "event_date", "event_time"}:
        choices = [*_flag_choices(draft, roles), *choices]
    if outcome.binary and sure.keys() == {"event"}:
        header = draft.header(sure["event"][0])
        choices.append(Choice(f"{header} counts only {outcome.phrase}", draft.taking(outcome.binary, *sure["event"])))
    advice = f"The file needs {_accepted_forms(draft)}."
    draft.ask(Question("No outcome was found.", "", choices, advice))


def _flag_choices(draft: Draft, roles: Roles) -> list[Choice]:
    role = "event" if draft.study.outcome.time else "binary"
    statuses = [choice for at in roles.possible.get("status", []) for choice in role_offers(draft, role, [at])]
    return [*role_offers(draft, role, roles.possible.get(role, [])), *statuses]
