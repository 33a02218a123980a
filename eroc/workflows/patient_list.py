"""A scored list as a person reads it: in some order, with its bad cells and its printout."""

import datetime
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from eroc.arrays import Array
from eroc.locations import DEMO_COHORT
from eroc.reading.account import Use
from eroc.reading.cells import cell_text
from eroc.reading.mapping import Mapping
from eroc.reports import wording
from eroc.reports.assessment import Assessment
from eroc.reports.document import Bullets, Document, Grid, Note, Section
from eroc.reports.spreadsheets import to_csv
from eroc.risk.model import Model
from eroc.study.loading import is_built_in
from eroc.workflows.assess import assess
from eroc.workflows.predict import ScoredList

ORDERS = {"File order": 0, "Highest risk": -1, "Lowest risk": 1}
INTERVAL = "95% interval"
_DEMO_PATIENTS = 12
_MOST_OTHERS_PRINTED = 4


class BadCell(NamedTuple):
    row: int  # as numbered in the file
    patient: str
    field: str
    value: str
    fault: str
    position: int | None  # of its column, if one cell is at fault


def demo_list(model: Model) -> bytes:
    """A short list of made-up patients, as CSV."""
    if is_built_in(model.study):
        frame = pd.read_csv(DEMO_COHORT, dtype=str, keep_default_na=False, nrows=_DEMO_PATIENTS)
        return to_csv(frame[["id", *model.study.names]]).encode()
    frame = model.background.sample(_DEMO_PATIENTS, random_state=0)
    frame.insert(0, "id", [f"DEMO-{number:02d}" for number in range(1, len(frame) + 1)])
    return to_csv(frame.astype(object)).encode()


@dataclass(frozen=True, eq=False)
class PatientList:
    """A patient's `place` is their position in the file's order, from 0."""

    model: Model
    scored: ScoredList
    mapping: Mapping
    _explained: dict[int, Assessment | None] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.scored.results)

    @cached_property
    def headers(self) -> list[str]:
        headers = self.scored.table.frame.columns
        return [header.strip() or f"(column {position + 1})" for position, header in enumerate(headers)]

    @cached_property
    def _positions(self) -> dict[str, int]:
        read = [column for column in self.scored.account.columns if column.use == Use.READ]
        return {column.name: column.position for column in reversed(read)}

    @cached_property
    def other_columns(self) -> list[int]:
        """The columns that hold no predictor. The first says who the patient is: the identifier, if there is one."""
        used = {column.position for column in self.scored.account.columns if column.name in self.model.study.names}
        others = [position for position in range(len(self.headers)) if position not in used]
        return sorted(others, key=lambda position: position != self._positions.get("id"))

    @property
    def summary(self) -> str:
        refused, patients = len(self.scored.patients.problems), f"{len(self):,} patient{'s' * (len(self) != 1)}"
        return f"{len(self) - refused:,} of {patients} scored" if refused else f"{patients} scored"

    def order(self, name: str) -> Array:
        """Places. By risk, ties keep the file's order and refused rows come last."""
        if not ORDERS[name]:
            return np.arange(len(self))
        return np.argsort(ORDERS[name] * self.scored.results["risk"].to_numpy(), kind="stable")

    def texts(self, places: Array, position: int) -> list[str]:
        return [cell_text(cell) for cell in self.scored.table.frame.iloc[:, position].to_numpy()[places]]

    def identities(self, places: Array) -> list[str]:
        return self.texts(places, self.other_columns[0]) if self.other_columns else [""] * len(places)

    def names(self, places: Array) -> list[str]:
        rows = self.scored.results.index[places]
        return [f"Row {row}: {who}".removesuffix(": ") for row, who in zip(rows, self.identities(places), strict=True)]

    def worded(self, places: Array) -> dict[str, list[str]]:
        """The results in words, by heading."""
        results = self.scored.results.iloc[places]
        risks = results[["risk", "risk_low", "risk_high"]].to_numpy().tolist()
        return {
            "Risk": [wording.percent(risk) if risk == risk else "" for risk, _, _ in risks],
            INTERVAL: [
                wording.interval(low, high).removeprefix(INTERVAL).strip() if risk == risk else ""
                for risk, low, high in risks
            ],
            **({"Stage": results["stage"].tolist()} if self.model.study.staging else {}),
            "Notes": [self._notes(place) for place in places.tolist()],
        }

    def bad_cells(self, most: int) -> list[BadCell]:
        frame, problems = self.scored.table.frame, self.scored.patients.problems
        cells = []
        for place, problem in islice(((at, each) for at in sorted(problems) for each in problems[at]), most):
            position = self._positions.get(problem.field) if problem.position is None else problem.position
            places = np.array([place])
            value = "" if position is None else self.texts(places, position)[0]
            fault = problem.fault if problem.value in ("", value.strip()) else f"{problem.value} {problem.fault}"
            who = self.identities(places)[0]
            cells.append(BadCell(int(frame.index[place]), who, self._label(problem.field), value, fault, position))
        return cells

    def assessment(self, place: int) -> Assessment | None:
        if place not in self._explained:
            self._explained[place] = self._assess(place)
        return self._explained[place]

    def _assess(self, place: int) -> Assessment | None:
        patients = self.scored.patients
        if place in patients.problems:
            return None
        result = assess(self.model, dict(zip(self.model.study.names, self._answers[place], strict=True)))
        # The file's own words can carry a caution that the level they stand for does not.
        return replace(result, warnings=patients.warnings.get(place, [])) if isinstance(result, Assessment) else None

    def printout(self, places: Array, source: str) -> Document:
        study, provenance = self.model.study, self.model.provenance
        others, worded = self.other_columns[:_MOST_OTHERS_PRINTED], self.worded(places)
        columns = [
            ("Row", [str(row) for row in self.scored.results.index[places]]),
            *((self.headers[position], self.texts(places, position)) for position in others),
            *((heading, texts) for heading, texts in worded.items() if heading != "Notes"),
            (
                "Details",
                [f"{notes} {self._inputs(at)}".strip() for at, notes in zip(places, worded["Notes"], strict=True)],
            ),
        ]
        rows = [list(row) for row in zip(*(texts for _, texts in columns), strict=True)]
        return Document(
            f"Risk of {study.outcome.phrase}",
            f"{source}. {self.summary} on {datetime.date.today():%d %B %Y} with {self.model.label}.",
            provenance.notice,
            [
                Section("", [Grid([heading for heading, _ in columns], rows)]),
                Section("Limits", [Note(study.population), Bullets(provenance.limits)]),
            ],
        )

    @cached_property
    def _answers(self) -> Array:
        return self.model.answers(self.scored.patients)

    def _label(self, name: str) -> str:
        return self.model.study.label_of(name) if name in self.model.study.mappable else name

    def _inputs(self, place: int) -> str:
        if place in self.scored.patients.problems:
            return ""
        answers = zip(self.model.study.predictors, self._answers[place], strict=True)
        return "; ".join(f"{each.label}: {each.show(answer)}" for each, answer in answers if answer is not None) + "."

    def _notes(self, place: int) -> str:
        patients = self.scored.patients
        if place in patients.problems:
            return " ".join(["Not scored.", *(p.sentence(self._label(p.field)) for p in patients.problems[place])])
        values = zip(self.model.study.predictors, patients.values[place].tolist(), strict=True)
        unknown = wording.listed([predictor.label for predictor, value in values if value != value])
        return " ".join([*([f"Unknown: {unknown}."] if unknown else []), *patients.warnings.get(place, [])])
