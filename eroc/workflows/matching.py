"""What there is to ask about a file's columns and values, and how each answer changes the mapping."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from eroc.reading.columns import Column, candidate_columns
from eroc.reading.mapping import Mapping
from eroc.reading.outcomes import yes_or_no_field
from eroc.reading.patients import Cells, Patients, check_fields, read_field
from eroc.study.definition import Outcome, Predictor, Study
from eroc.study.spelling import header_key, value_key


class Value(NamedTuple):
    typed: str
    read_as: str | None  # None if it is refused
    meant: str | None  # what the mapping says, if anything


class OutcomeForm(NamedTuple):
    name: str
    columns: list[str]
    advice: str


def outcome_forms(outcome: Outcome) -> list[OutcomeForm]:
    """The ways in which a file can say what happened."""
    forms = []
    if binary := outcome.binary if outcome.time else outcome.event:
        needs = f" Each “no” needs {outcome.horizon:,} days of follow-up or an earlier death." * bool(outcome.horizon)
        forms.append(OutcomeForm("Yes or no", [binary], f"Whether there was {outcome.phrase}.{needs}"))
    if outcome.time:
        columns = list(filter(None, [outcome.event, outcome.time, outcome.competing]))
        optional = f" The column {outcome.competing} is optional." * bool(outcome.competing)
        advice = f"Yes or no at any time, and the days to {outcome.label}, death or last contact.{optional}"
        forms.append(OutcomeForm("Days", columns, advice))
    if outcome.dates:
        forms.append(OutcomeForm("Dates", list(outcome.dates.values()), "Leave blank what has not happened."))
    return forms


def field_label(study: Study, name: str) -> str:
    if name in study.names:
        return study[name].label
    return "Patient ID" if name == "id" else name.replace("_", " ").capitalize()


def coded_fields(study: Study, fields: Sequence[str]) -> dict[str, Predictor]:
    """Those of `fields` whose values can be mapped: the predictors, and outcomes that are a yes or no."""
    outcome = study.outcome
    coded = {predictor.name: predictor for predictor in study.predictors}
    for name in filter(None, [outcome.binary, outcome.event, outcome.competing]):
        coded[name] = replace(yes_or_no_field(outcome, name), label=field_label(study, name))
    return {name: coded[name] for name in fields if name in coded}


def nameable(headers: Sequence[str]) -> list[str]:
    """A mapping names a column by its header, so cannot pick out one that is blank or repeated."""
    counts = Counter(map(header_key, headers))
    return [header for header in headers if header_key(header) and counts[header_key(header)] == 1]


def sole_columns(study: Study, frame: pd.DataFrame, mapping: Mapping) -> dict[str, Column]:
    candidates = candidate_columns(study, frame.columns, mapping)
    return {name: columns[0] for name, columns in candidates.items() if len(columns) == 1}


def column_values(study: Study, field: Predictor, column: pd.DataFrame, mapping: Mapping) -> list[Value]:
    """The distinct values of a one-column table, refused ones first. Numbers that need no help are left out."""
    texts = list({value_key(text): text.strip() for text in Cells.of(column.iloc[:, 0]).texts}.values())
    meanings = mapping.values.get(field.name, {})
    distinct = pd.DataFrame({column.columns[0]: texts}, dtype=object)
    if field.name in study.names:
        patients = check_fields(study, distinct, replace(mapping, unknown=[n for n in study.names if n != field.name]))
        choices = patients.choices.get(field.name, np.full(len(texts), "")).tolist()
    else:
        patients = Patients(np.empty((len(texts), 0)))
        codes = read_field(patients, field, Cells.of(distinct.iloc[:, 0]), mapping)
        choices = ["" if np.isnan(code) else field.levels[int(code)] for code in codes]
    refused = {row for row, faults in patients.problems.items() if any(f.field == field.name for f in faults)}
    meant = {value_key(typed): meaning for typed, meaning in meanings.items()}
    values = [
        Value(text, None if row in refused else field.show(choices[row] or None), meant.get(value_key(text)))
        for row, text in enumerate(texts)
        if text
    ]
    values = [value for value in values if field.levels or value.read_as is None or value.meant is not None]
    # A value keeps its place once it is mapped.
    return sorted(values, key=lambda value: (value.read_as is not None and value.meant is None, value.typed))


def with_column(mapping: Mapping, name: str, header: str = "", unknown: bool = False) -> Mapping:
    """With neither a header nor `unknown`, the field is found by its header again."""
    columns = {f: h for f, h in mapping.columns.items() if f != name and header_key(h) != header_key(header)}
    others = [field for field in mapping.unknown if field != name]
    return replace(mapping, columns=columns | ({name: header} if header else {}), unknown=others + [name] * unknown)


def with_scale(mapping: Mapping, name: str, scale: str) -> Mapping:
    return replace(mapping, scales={field: each for field, each in (mapping.scales | {name: scale}).items() if each})


def with_value(mapping: Mapping, name: str, typed: str, meant: str) -> Mapping:
    """An empty `meant` takes the value out of the mapping."""
    meanings = {t: m for t, m in mapping.values.get(name, {}).items() if value_key(t) != value_key(typed)}
    values = mapping.values | {name: meanings | ({typed: meant} if meant else {})}
    return replace(mapping, values={field: each for field, each in values.items() if each})
