"""A doubt about a file that could change a result, with the answers that would settle it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from eroc.arrays import Array
from eroc.errors import ErocError
from eroc.reading.mapping import Mapping

if TYPE_CHECKING:
    from eroc.reading.account import Account

_LONGEST_QUOTED = 40
_MOST_LISTED = 6
_MOST_SLIPS = 2
_SHARE_OF_SLIPS = 0.02


class Choice(NamedTuple):
    label: str
    entry: Mapping  # what choosing it adds to the mapping


@dataclass(frozen=True, eq=False)
class Question:
    """In the user's words: it names columns by their headers, and no option of any command."""

    cause: str
    evidence: str = ""
    choices: list[Choice] = field(default_factory=list)
    advice: str = ""  # what to do if no choice is true
    name: str = ""  # the field in doubt
    rows: Array | None = None  # the patients in doubt; None if nobody can be read
    for_programs: str = ""  # the cause with the field's name, where a terminal or a program has more use for that

    def in_words(self) -> str:
        """For a terminal: each choice beside its entry."""
        lines = [f"{self.for_programs or self.cause} {self.evidence}".strip()]
        for choice in self.choices:
            lines += [f"  - {choice.label}", f"      {json.dumps(choice.entry.entries(), ensure_ascii=False)}"]
        return "\n".join([*lines, *([f"  {self.advice}"] if self.advice else [])])


class OpenQuestionsError(ErocError):
    """There is no result until these are answered."""

    def __init__(self, questions: Sequence[Question], account: "Account | None" = None) -> None:
        lead = "The file raises a question" if len(questions) == 1 else f"The file raises {len(questions)} questions"
        parts = [f"{lead}, so there is no result yet.", *(question.in_words() for question in questions)]
        if any(question.choices for question in questions):
            parts.append("Put the entry of each true answer in a mapping (--mapping FILE), and run it again.")
        super().__init__("\n\n".join(parts))
        self.questions = list(questions)
        self.account = account  # of the reading so far

    def __reduce__(self) -> tuple[type, tuple[list[Question]]]:
        return type(self), (self.questions,)


def mere_slips(count: int, among: int) -> bool:
    """Whether so few rows are at odds that the doubt is about them, and not about their column."""
    return count <= max(_MOST_SLIPS, _SHARE_OF_SLIPS * among) and 4 * count <= among


def quoted(text: str) -> str:
    text = " ".join(text[: 4 * _LONGEST_QUOTED].split())
    return f"'{text}'" if len(text) <= _LONGEST_QUOTED else f"'{text[: _LONGEST_QUOTED - 1]}…'"


def listed(items: Iterable[str], last: str = "and") -> str:
    shown = list(items)
    if len(shown) > _MOST_LISTED:
        shown[_MOST_LISTED - 1 :] = [f"{len(shown) - _MOST_LISTED + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(count: int, noun: str = "row") -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
