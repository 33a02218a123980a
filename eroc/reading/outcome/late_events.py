"""Events that were notified after the last contact.

A patient who is followed elsewhere stays in view only by having the event. Counting those events, while the others
like them are censored at their last contact, overstates the risk.
"""

import datetime
from dataclasses import replace

import numpy as np

from eroc.arrays import Array
from eroc.errors import ErocError
from eroc.reading.calendar import as_date
from eroc.reading.draft import Draft
from eroc.reading.mapping import LATE_EVENTS, Mapping
from eroc.reading.outcome.follow_up import Histories
from eroc.reading.outcome.losses import FEWEST_TO_ASK, TOLERATED_SHIFT
from eroc.reading.questions import Choice, Question, counted


def _late(histories: Histories) -> Array:
    late: Array = (histories.happened == 1) & (histories.event_day > histories.last_day + histories.slack)
    return late


def _ending_at(histories: Histories, end: Array) -> Histories:
    """Whatever came after each patient's `end` is not known."""
    unseen = histories.event_day > end + histories.slack
    died = histories.died & ~(histories.death_day > end + histories.slack) & ~unseen
    last_day = np.where(died & np.isnan(histories.death_day), histories.last_day, end)
    return replace(histories, happened=np.where(unseen, 0, histories.happened), died=died, last_day=last_day)


def censored_at_last_contact(histories: Histories) -> Histories:
    return _ending_at(histories, histories.last_day)


def followed_until(histories: Histories, closing_day: int) -> Histories:
    return _ending_at(histories, (closing_day - histories.start).clip(0))


def latest_day(histories: Histories) -> int:
    """The last date in the file; 0 if it has none."""
    days = np.array([histories.event_day, histories.death_day, histories.last_day]) + histories.start
    return int(days[np.isfinite(days)].max(initial=0))


def closing_choice(histories: Histories, label: str) -> list[Choice]:
    day = latest_day(histories)
    return [closing_on(as_date(day), label)] if day else []


def closing_on(day: datetime.date, label: str) -> Choice:
    words = f"Every {label} up to {_in_words(day)} would have been notified: follow everyone to that closing date"
    return Choice(words, Mapping(answers={LATE_EVENTS: day.isoformat()}))


def closing_date_of(choice: Choice) -> datetime.date | None:
    answer = choice.entry.answers.get(LATE_EVENTS, "")
    return datetime.date.fromisoformat(answer) if answer[:1].isdigit() else None


def _in_words(day: datetime.date) -> str:
    return f"{day.day} {day:%B %Y}"


def with_remedy(draft: Draft, histories: Histories) -> Histories:
    """As the mapping's answer has it, if there is one."""
    answer = draft.mapping.answers.get(LATE_EVENTS, "count")
    label = draft.study.outcome.label
    late = int(_late(histories).sum())
    lead = f"For {counted(late, 'patient')}, the {label} came after the last contact"
    if answer == "count":
        draft.notes += [f"{lead}; it was counted."] if late else []
        return histories
    if answer == "censor":
        draft.notes += [f"{lead}. Everyone was censored at their last contact."] if late else []
        return censored_at_last_contact(histories) if late else histories
    if np.isnan(histories.start).all():
        raise ErocError(f"The mapping gives a closing date, which needs the date of {draft.study.outcome.origin}.")
    try:
        closing = datetime.date.fromisoformat(answer)
    except ValueError as error:
        raise ErocError(f"The mapping's closing date, {answer}, is not a date.") from error
    if closing > datetime.date.today():
        raise ErocError(f"The mapping's closing date, {answer}, is in the future.")
    draft.notes.append(f"Everyone was taken to be followed until {_in_words(closing)}, and no further.")
    return followed_until(histories, closing.toordinal())


def ask_about_late_events(draft: Draft, histories: Histories, kept: Array) -> None:
    outcome = draft.study.outcome
    late = _late(histories) & kept
    if LATE_EVENTS in draft.mapping.answers or late.sum() < FEWEST_TO_ASK:
        return

    def rate(version: Histories) -> float:
        outcomes = version.outcomes(outcome.horizon)
        return outcomes.take(kept & outcomes.recorded).rate

    closing = latest_day(histories)
    # Without dates, the most that could be at stake is that nobody was lost at all.
    complete = followed_until(histories, closing) if closing else _ending_at(histories, np.full(draft.size, np.inf))
    censored = censored_at_last_contact(histories)
    as_recorded = rate(histories)
    partly_late = late.sum() < ((histories.happened == 1) & kept).sum() / 2
    shift = max(as_recorded - rate(complete), as_recorded - rate(censored) if partly_late else 0)
    if as_recorded - rate(complete) <= TOLERATED_SHIFT / 10 or shift <= TOLERATED_SHIFT:
        return
    label = outcome.label
    choices = [
        *closing_choice(histories, label),
        Choice(
            "Only some would have been notified: censor everyone at their last contact",
            Mapping(answers={LATE_EVENTS: "censor"}),
        ),
        Choice(
            f"These patients were under follow-up until the {label}, and the last contact was not updated",
            Mapping(answers={LATE_EVENTS: "count"}),
        ),
    ]
    rates = f"The rate is {as_recorded:.1%} as recorded"
    rates += f", {rate(complete):.1%} with a closing date" if closing else ""
    evidence = f"It does in {draft.where(late)}. {rates} and {rate(censored):.1%} with censoring."
    cause = (
        f"The {label} often comes after the last contact. Counting those patients, while others who were last seen "
        "as early are censored, would overstate the risk."
    )
    draft.ask(Question(cause, evidence, choices))
