"""A study: the outcome, the predictors, and the words and rules that go with them."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from eroc.study.staging import Staging

Aliases = dict[str, list[str]]


@dataclass(frozen=True, eq=False)
class Note:
    """Values that are scored with a caution, or that are refused as ambiguous or outside the model."""

    kind: str
    values: list[str]
    message: str


@dataclass(frozen=True, eq=False)
class Scale:
    """A coding that applies only when the column's header, a mapping or the value itself names it."""

    name: str
    aliases: Aliases
    headers: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Predictor:
    name: str
    kind: str
    label: str
    levels: list[str] = field(default_factory=list)
    range: list[float] = field(default_factory=list)
    direction: str = ""
    required: bool = False
    help: str = ""
    unit: str = ""
    at_most: str = ""
    labels: dict[str, str] = field(default_factory=dict)
    sublevels: Aliases = field(default_factory=dict)
    aliases: Aliases = field(default_factory=dict)
    prefixes: list[str] = field(default_factory=list)
    headers: list[str] = field(default_factory=list)
    fraction_headers: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    unknown_warning: str = ""
    notes: list[Note] = field(default_factory=list)
    scales: list[Scale] = field(default_factory=list)

    @cached_property
    def codes(self) -> dict[str, int]:
        """Each level and sub-level, in order, with the level number that the model sees."""
        return {
            choice: code for code, level in enumerate(self.levels) for choice in [level, *self.sublevels.get(level, [])]
        }

    @property
    def sign(self) -> int:
        return {"raises": 1, "lowers": -1, "": 0}[self.direction]

    @property
    def accepted(self) -> str:
        if self.levels:
            return ", ".join(self.levels)
        return f"a {'whole ' if self.kind == 'count' else ''}number from {self.range[0]:g} to {self.range[1]:g}"

    def show(self, value: str | float | None) -> str:
        """A level or a number in the words of the form."""
        if value is None:
            return "Unknown"
        return self.labels.get(value, value) if isinstance(value, str) else f"{value:g} {self.unit}".strip()


@dataclass(frozen=True, eq=False)
class Outcome:
    """The columns that hold what happened. Without `time` and `horizon`, `event` is a plain yes or no."""

    label: str
    event: str
    time: str = ""
    horizon: int = 0
    binary: str = ""
    competing: str = ""
    period: str = ""
    origin: str = "the start"
    plain: str = ""
    explanation: list[str] = field(default_factory=list)
    dates: dict[str, str] = field(default_factory=dict)
    headers: Aliases = field(default_factory=dict)
    aliases: dict[str, Aliases] = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        return [name for name in [self.binary, self.event, self.time, self.competing, *self.dates.values()] if name]

    @property
    def within(self) -> str:
        """The period in words, such as "within a year"; empty for a plain yes or no."""
        if self.period or not self.horizon:
            return self.period
        years = round(self.horizon / 365.25)
        if abs(self.horizon - years * 365.25) > 2 or years == 0:
            return f"within {self.horizon} days"
        return "within a year" if years == 1 else f"within {years} years"

    @property
    def phrase(self) -> str:
        return f"{self.label} {self.within}".strip()


@dataclass(frozen=True, eq=False)
class Caution:
    """A combination of levels that is possible but odd."""

    when: Aliases
    message: str


@dataclass(frozen=True, eq=False)
class Exclusion:
    """An optional column that can show a patient to be outside the model."""

    headers: list[str]
    message: str
    values: list[str] = field(default_factory=list)
    contains: list[str] = field(default_factory=list)
    expected: list[str] = field(default_factory=list)  # a value that starts with none of these gets a caution


@dataclass(frozen=True, eq=False)
class Example:
    name: str
    patient: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Study:
    source: dict[str, Any]  # as written, for storing with a model
    title: str
    outcome: Outcome
    predictors: list[Predictor]
    population: str = ""
    explanation_note: str = ""
    examples_note: str = ""
    subgroups: list[str] = field(default_factory=list)
    staging: Staging | None = None
    cautions: list[Caution] = field(default_factory=list)
    exclusions: list[Exclusion] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)

    @cached_property
    def names(self) -> list[str]:
        return [predictor.name for predictor in self.predictors]

    @property
    def fields(self) -> list[str]:
        """Every column that a file for this study can have."""
        return list(dict.fromkeys([*self.names, *self.outcome.columns, "id", "centre"]))

    def __getitem__(self, name: str) -> Predictor:
        return self.predictors[self.names.index(name)]
