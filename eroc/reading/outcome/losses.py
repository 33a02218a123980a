"""Whether the rows that are left out could bias the result."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from eroc.arrays import Array
from eroc.reading.draft import Draft
from eroc.reading.mapping import LEFT_OUT, Mapping
from eroc.reading.outcomes import CENSORED, EVENT, Outcomes
from eroc.reading.questions import Choice, Question, counted, listed, quoted

FEWEST_TO_ASK = 5
TOLERATED_SHIFT = 0.015
_MOST_BLANK = 0.1
_MOST_VALUES = 12


class Losses(NamedTuple):
    """The eligible rows that are left out, by what is known of their outcome."""

    known: Array
    without_event: Array  # though when their follow-up ended is not known
    either_way: Array
    blank: Array


def rate_limits(outcomes: Outcomes, kept: Array, losses: Losses) -> tuple[float, float]:
    """The observed rate with the rows restored: those that could go either way all without the event, then all with."""
    rows = kept | losses.known | losses.without_event | losses.either_way
    rates = []
    for as_events in (np.zeros(len(kept), bool), losses.either_way):
        assumed = losses.without_event | losses.either_way
        status = np.where(assumed, np.where(as_events, EVENT, CENSORED), outcomes.status)
        stand_in = np.where(as_events, outcomes.horizon / 2, outcomes.horizon)
        days = None if outcomes.days is None else np.where(assumed, stand_in, outcomes.days)
        rates.append(Outcomes(status, days, outcomes.horizon).take(rows).rate)
    return rates[0], rates[1]


def ask_about_losses(draft: Draft, outcomes: Outcomes, kept: Array, losses: Losses, remedies: list[Choice]) -> None:
    counting = losses.known | losses.without_event | losses.either_way
    rate = outcomes.take(kept).rate
    low, high = rate_limits(outcomes, kept, losses)
    moves = counting.sum() >= FEWEST_TO_ASK and not max(rate - low, high - rate) <= TOLERATED_SHIFT
    blank = (
        losses.blank.sum() >= FEWEST_TO_ASK
        and losses.blank.sum() > _MOST_BLANK * (kept | counting | losses.blank).sum()
    )
    if not (moves or blank):
        return
    lost = counting | losses.blank
    if blank:
        low, high = rate_limits(outcomes, kept, losses._replace(either_way=losses.either_way | losses.blank))
    restored = f"{low:.1%}" if f"{low:.1%}" == f"{high:.1%}" else f"between {low:.1%} and {high:.1%}"
    effect = f"The rate of {draft.study.outcome.phrase} is {rate:.1%} without them, and would be {restored} with them."
    count = int(lost.sum())
    # The answer holds for this many rows, so that it cannot excuse a later file that loses more.
    if count <= int(draft.mapping.answers.get(LEFT_OUT, "up to 0").split()[-1]):
        draft.notes.append(f"{counted(count)} that could bias the result were left out by choice. {effect}")
        return
    accept = Choice(
        "Leave them out all the same, and say so in the report", Mapping(answers={LEFT_OUT: f"up to {count}"})
    )
    evidence = " ".join([*_causes(draft, lost, losses.blank), effect if kept.any() else ""]).strip()
    choices = [*remedies, *([accept] if kept.any() else [])]
    advice = "The soundest remedy is to correct these rows in the file."
    cause = f"{counted(count)} cannot be used, and leaving them out could bias the result."
    draft.ask(Question(cause if kept.any() else "No row can be used.", evidence, choices, advice))


def _causes(draft: Draft, lost: Array, blank: Array) -> list[str]:
    by_cause: dict[tuple[str, str], list[int]] = {}
    for row, (problem, *_) in sorted(draft.patients.problems.items()):
        if lost[row]:
            column = draft.study.label_of(problem.field) if problem.position is None else draft.header(problem.position)
            by_cause.setdefault((column, problem.fault.partition("'")[0][:40]), []).append(row)
    sentences = []
    for (column, _), rows in sorted(by_cause.items(), key=lambda item: -len(item[1]))[:3]:
        where = draft.where(np.isin(np.arange(draft.size), rows))
        sentences.append(f"In {where}, {draft.patients.problems[rows[0]][0].sentence(column)}")
    return [*sentences, *([f"The outcome is blank in {draft.where(blank)}."] if blank.any() else [])]


def value_remedies(draft: Draft, lost: Array, meanings: dict[str, dict[str, str]]) -> list[Choice]:
    """For each column with a few values that keep rows out, what they might all mean. `meanings` is by field."""
    unread: dict[tuple[str, int], Counter[str]] = {}
    for row, problems in draft.patients.problems.items():
        for problem in problems if lost[row] else []:
            if problem.value and problem.position is not None and _is_unreadable(problem.fault):
                unread.setdefault((problem.field, problem.position), Counter())[problem.value] += 1
    choices = []
    for (name, position), values in unread.items():
        if values.total() >= FEWEST_TO_ASK and len(values) <= _MOST_VALUES:
            # They may all mean one thing. If not, the commonest is asked about now, and the rest in turn.
            for texts in dict.fromkeys([tuple(values), (values.most_common(1)[0][0],)]):
                verb = "all mean" if texts[1:] else "means"
                subject = f"Under {draft.header(position)}, {listed(map(quoted, texts))} {verb}"
                choices += [
                    Choice(f"{subject} {words}", Mapping(values={name: dict.fromkeys(texts, meant)}))
                    for meant, words in meanings.get(name, {}).items()
                ]
    return choices


def _is_unreadable(fault: str) -> bool:
    return not fault.startswith(("is at odds", "is needed", "is before", "is after", "has no", "contradicts"))
