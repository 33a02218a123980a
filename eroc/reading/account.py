"""How a file was understood. It may be shared, so it quotes no identifier, date, number or free text."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from eroc.reading.questions import counted, listed, quoted

MANY_UNKNOWN = 0.1


class Use(StrEnum):
    READ = "read"
    COMBINED = "combined"
    CHECKED = "checked"


class Became(NamedTuple):
    typed: str  # empty for a group of values, such as all the numbers
    meant: str
    rows: int

    def in_words(self) -> str:
        same = self.typed.casefold() in ("", self.meant.casefold())
        return f"{self.meant if same else f'{quoted(self.typed)} as {self.meant}'} ({self.rows:,})"


@dataclass(frozen=True)
class ColumnAccount:
    position: int
    header: str
    name: str  # of the field
    label: str
    use: Use
    values: list[Became]
    remark: str = ""  # such as the scale or the unit
    documented: bool = True  # whether the header alone says all that was done with it


@dataclass(frozen=True)
class LeftOut:
    reason: str
    rows: int
    # By outcome, where there is one. The rest are censored, or have none that can be used.
    events: int = 0
    non_events: int = 0

    @property
    def without_outcome(self) -> int:
        return self.rows - self.events - self.non_events


@dataclass(frozen=True)
class Account:
    rows: int = 0
    sheet: str = ""
    columns: list[ColumnAccount] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)  # headers
    left_out: list[LeftOut] = field(default_factory=list)
    unknown: dict[str, int] = field(default_factory=dict)  # patients, by the field's label
    cautions: dict[str, int] = field(default_factory=dict)  # patients, by message
    notes: list[str] = field(default_factory=list)

    @property
    def patients(self) -> int:
        return self.rows - sum(each.rows for each in self.left_out)

    @property
    def source(self) -> str:
        return counted(self.rows) + (f" from the sheet {quoted(self.sheet)}" if self.sheet else "")

    def caveats(self) -> list[str]:
        """What a reader of any result should know."""
        often = [
            f"{label} for {count:,} ({count / self.patients:.0%})"
            for label, count in self.unknown.items()
            if count >= MANY_UNKNOWN * self.patients
        ]
        return [
            *self.notes,
            *([f"Unknown for many patients, and averaged over: {'; '.join(often)}."] if often else []),
            *(f"Caution for {counted(count, 'patient')}: {message}" for message, count in self.cautions.items()),
        ]

    def unexpected(self) -> list[str]:
        """The columns that were put to a use which their headers do not state."""
        verbs = {Use.READ: "read as", Use.COMBINED: "combined into", Use.CHECKED: "checked for"}
        uses: dict[tuple[str, Use], list[str]] = {}
        for column in self.columns:
            if not column.documented:
                remark = f" ({column.remark})" if column.remark else ""
                uses.setdefault((column.header, column.use), []).append(column.label + remark)
        return [f"{quoted(header)} was {verbs[use]} {listed(labels)}." for (header, use), labels in uses.items()]

    def in_words(self) -> list[str]:
        """A few lines for a terminal."""
        read = [column for column in self.columns if column.use == Use.READ]
        lines = [f"Read {self.source}, using {counted(len(read), 'column')}.", *self.unexpected()]
        if self.unused:
            lines.append(f"Not used: {listed(map(quoted, self.unused))}.")
        for each in self.left_out:
            known = f" ({each.events:,} with the outcome, {each.non_events:,} without)"
            lines.append(f"Left out {each.rows:,}: {each.reason}{known if each.events or each.non_events else ''}.")
        return [*lines, *self.caveats()]
