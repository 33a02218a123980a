"""What happened to each patient: from a yes or no, from days of follow-up, or from dates."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from eroc.arrays import Array
from eroc.errors import ErocError
from eroc.reading.columns import find_columns
from eroc.reading.dates import read_dates, says_unknown
from eroc.reading.mapping import Mapping
from eroc.reading.patients import Cells, Patients, Problem, column_reader, read_field
from eroc.study.definition import Outcome, Predictor, Study

CENSORED, EVENT, COMPETING = 0, 1, 2
MOST_DAYS = 36_525
_MOST_SLIPS = 0.02


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Without `days`, a status of EVENT or CENSORED is a plain yes or no. NaN is not recorded."""

    status: Array
    days: Array | None = None
    horizon: float = 0
    rough: bool = False  # many of the days only stand in for a yes or no

    @property
    def gives_curves(self) -> bool:
        return self.days is not None and not self.rough

    def __len__(self) -> int:
        return len(self.status)

    @cached_property
    def event(self) -> Array:
        """1 for the event before the horizon, otherwise 0. A lost patient's 0 counts for nothing: they weigh 0."""
        in_time = True if self.days is None else self.days < self.horizon
        event: Array = ((self.status == EVENT) & in_time).astype(float)
        return event

    @cached_property
    def lost(self) -> Array:
        if self.days is None:
            return np.zeros(len(self), bool)
        lost: Array = (self.status == CENSORED) & (self.days < self.horizon)
        return lost

    @property
    def events(self) -> int:
        return int(self.event.sum())

    @property
    def non_events(self) -> int:
        return len(self) - self.events - int(self.lost.sum())

    @property
    def timed_days(self) -> Array:
        if self.days is None:
            raise ErocError("This needs follow-up times, and the outcome is a plain yes or no.")
        return self.days

    @property
    def recorded(self) -> Array:
        recorded: Array = ~np.isnan(self.status if self.days is None else self.status + self.days)
        return recorded

    def take(self, rows: Array) -> "Outcomes":
        return replace(self, status=self.status[rows], days=None if self.days is None else self.days[rows])


def yes_or_no_field(outcome: Outcome, name: str) -> Predictor:
    return Predictor(name, "category", name, ["no", "yes"], aliases=outcome.aliases.get(name, {}))


def read_outcomes(study: Study, frame: pd.DataFrame, mapping: Mapping, patients: Patients) -> Outcomes:
    """Each from their days, else their dates, else a yes or no. Faults are added to `patients.problems`."""
    outcome, read_column = study.outcome, column_reader(frame)
    found = find_columns(study, [str(header) for header in frame.columns], mapping, outcome.columns)
    cells = {name: read_column(at.position) for name, at in found.items()}

    def yes_or_no(name: str) -> Array:
        if name not in cells:
            return np.full(len(frame), np.nan)
        return read_field(patients, yes_or_no_field(outcome, name), cells[name], mapping)

    forms = []
    if outcome.time in cells and outcome.event in cells:
        field = Predictor(outcome.time, "number", outcome.time, range=[0, MOST_DAYS], unit="days")
        days = read_field(patients, field, cells[outcome.time], mapping)
        event = yes_or_no(outcome.event)
        status = np.where((event == 0) & (yes_or_no(outcome.competing) == 1), COMPETING, event)
        forms.append(Outcomes(status, days, outcome.horizon))
    if outcome.dates and all(outcome.dates[role] in cells for role in ("start", "event", "last")):
        forms.append(_from_dates(outcome, cells, mapping, patients, yes_or_no))
    if (binary := outcome.binary if outcome.time else outcome.event) in cells:
        forms.append(Outcomes(yes_or_no(binary)))
    if not forms:
        raise ErocError(f"No outcome was found. The file needs {accepted_forms(outcome)}.")
    merged, *others = [form for form in forms if form.recorded.any()] or forms
    for other in others:
        _refuse_contradictions(merged, other, outcome, frame.index.to_numpy(), patients)
        merged = _filled_in(merged, other)
    return merged


def _refuse_contradictions(
    first: Outcomes, second: Outcomes, outcome: Outcome, rows: Array, patients: Patients
) -> None:
    compared = first.recorded & second.recorded
    clash = compared & (first.event != second.event)
    # More than a few slips means that a column is not what it seems, and dropping those rows would bias the rest.
    if clash.sum() > max(2, _MOST_SLIPS * compared.sum()):
        raise ErocError(
            f"The file gives the outcome in two ways, which disagree on {clash.sum():,} rows, the first being row "
            f"{rows[clash][0]}. Check that {outcome.time} stops at the {outcome.label}, or remove one of the two."
        )
    patients.refuse(clash, lambda _: Problem("outcome", "", "is given in two ways that contradict each other"))


def _filled_in(timed: Outcomes, other: Outcomes) -> Outcomes:
    """A bare yes stands as an event halfway to the horizon, and a bare no as follow-up that just reaches it."""
    gaps = ~timed.recorded & other.recorded
    days = np.where(other.status == EVENT, timed.horizon / 2, timed.horizon) if other.days is None else other.days
    rough = other.days is None and gaps.sum() > _MOST_SLIPS * len(gaps)
    return Outcomes(
        np.where(gaps, other.status, timed.status), np.where(gaps, days, timed.timed_days), timed.horizon, bool(rough)
    )


def accepted_forms(outcome: Outcome) -> str:
    if not outcome.time:
        return f"{outcome.event} (yes or no)"
    forms = [f"{outcome.binary} (yes or no)"] if outcome.binary else []
    forms.append(
        f"{outcome.event} with {outcome.time}" + (f" and optionally {outcome.competing}" * bool(outcome.competing))
    )
    if outcome.dates:
        forms.append(", ".join(outcome.dates[role] for role in ("start", "event", "last")))
        forms[-1] += f" and optionally {outcome.dates['competing']}" if "competing" in outcome.dates else ""
    return "; or ".join(forms)


def _from_dates(
    outcome: Outcome, cells: dict[str, Cells], mapping: Mapping, patients: Patients, yes_or_no: Callable[[str], Array]
) -> Outcomes:
    names = {role: name for role, name in outcome.dates.items() if name in cells}
    dated = {name: cells[name].translated(mapping.values.get(name, {})) for name in names.values()}
    dates = read_dates(dated, mapping.dates, patients)
    absent = np.full(len(patients.values), np.nan)
    start, event, competing, last = (
        dates[names[role]] if role in names else absent for role in ("start", "event", "competing", "last")
    )

    def refuse(rows: Array, name: str, fault: str) -> None:
        patients.refuse(rows, lambda row: Problem(name, cells[name].text(row), fault))

    for name in names.values():
        refuse(dates[name] < start, name, f"is before {names['start']}")
    refuse(event > competing, names["event"], f"is after {names.get('competing')}")
    said_event, said_competing = yes_or_no(outcome.event), yes_or_no(outcome.competing)
    refuse((said_event == 1) & np.isnan(event), outcome.event, f"needs a {names['event']}")
    refuse((said_event == 0) & ~np.isnan(event), outcome.event, f"contradicts {names['event']}")
    refuse((said_competing == 0) & ~np.isnan(competing), outcome.competing, f"contradicts {names.get('competing')}")
    status = np.select([~np.isnan(event), ~np.isnan(competing) | (said_competing == 1)], [EVENT, COMPETING], CENSORED)
    end = np.select([~np.isnan(event), ~np.isnan(competing)], [event, competing], last)
    # "Unknown" says that it may have happened, which a blank does not.
    for column in (cells.get(outcome.event), *(dated[names[role]] for role in names.keys() & {"event", "competing"})):
        if column is None:
            continue
        unsure = column.spread([says_unknown(text) for text in column.texts], bool)
        end[unsure & np.isnan(event)] = np.nan
    return Outcomes(status.astype(float), end - start, outcome.horizon)
