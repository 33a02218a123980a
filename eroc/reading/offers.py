"""Answers that give a column to a field, worded so that a column which is not quite that field is not taken for it."""

from eroc.reading.draft import Draft
from eroc.reading.mapping import Mapping
from eroc.reading.questions import Choice
from eroc.reading.values import YES_NO
from eroc.study.spelling import value_key
from eroc.study.words import mentioned

_NEGATIONS = ["no", "not", "non", "without", "absen*", "free", "censor*", "uninvolved", "negative"]
_OPPOSITES = dict.fromkeys(["yes", *YES_NO["yes"]], "no") | dict.fromkeys(["no", *YES_NO["no"]], "yes")


def inversion(draft: Draft, position: int) -> Mapping | None:
    """For a yes or no under a header such as "Recurrence free": the codes that turn it round."""
    texts = [text.strip() for text, _ in draft.sample(position)]
    negated = mentioned(draft.words(position), _NEGATIONS) or draft.headers[position].strip().endswith(("-", "-ve"))
    if draft.meanings(position) or not (negated and texts and all(value_key(text) in _OPPOSITES for text in texts)):
        return None
    return Mapping(codes={draft.headers[position]: {text: _OPPOSITES[value_key(text)] for text in texts}})


def offer(draft: Draft, name: str, positions: list[int], words: str) -> Choice:
    """`words` complete a sentence about the columns."""
    entry = draft.taking(name, *positions)
    turned = []
    for position in positions:
        if codes := inversion(draft, position):
            entry = entry.merged(codes)
            turned.append(f"; a yes under {draft.header(position)} means that there was none")
    return Choice(" and ".join(map(draft.header, positions)) + f" {words}{''.join(turned)}", entry)


def role_offers(draft: Draft, role: str, positions: list[int]) -> list[Choice]:
    """Each column alone; and for the event, all of them together."""
    outcome = draft.study.outcome
    positions = [position for position in positions if draft.nameable(position)]
    if not positions:
        return []
    name = outcome.roles[role]
    meaning = role_meaning(draft, role)
    together = [offer(draft, name, positions, f"together give {meaning}: any of them counts")]
    alone = [offer(draft, name, [position], f"gives {meaning}") for position in positions]
    return [*together, *alone] if positions[1:] and role.startswith("event") else alone


def role_meaning(draft: Draft, role: str) -> str:
    outcome = draft.study.outcome
    event = outcome.label
    since = f"the time from {outcome.origin} to"
    return {
        "binary": f"who had {outcome.phrase}",
        "event": f"who had {event}" + (", and counts no death as one" if outcome.competing else ""),
        "death": "who has died",
        "follow_up": f"{since} {event}, or to the end of follow-up without it",
        "event_time": f"{since} {event}",
        "death_time": f"{since} death",
        "total_time": f"{since} death or the last contact",
        "start_date": f"the date of {outcome.origin}",
        "event_date": f"the date of {event}",
        "death_date": "the date of death",
        "last_date": "the date of the last contact",
    }[role]
