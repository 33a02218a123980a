"""Which column of a table holds which field."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from eroc.errors import ErocError
from eroc.reading.mapping import Mapping
from eroc.study.definition import Predictor, Study
from eroc.study.spelling import header_key

OPTIONAL_HEADERS = {
    "id": [
        "patient id",
        "study id",
        "case id",
        "subject id",
        "record id",
        "patient number",
        "patient no",
        "hospital no",
        "NHS no",
        "hospital number",
        "NHS number",
        "MRN",
    ],
    "centre": ["center", "hospital"],
    "simulated": [],
}


class ColumnError(ErocError):
    """Fields that have no column, or more than one."""

    def __init__(self, message: str, fields: list[str], fault: str) -> None:
        super().__init__(message)
        self.fields, self.fault = fields, fault


class Column(NamedTuple):
    position: int
    scale: str = ""
    needs_fraction: bool = False


class Header(NamedTuple):
    field: str
    scale: str = ""
    needs_fraction: bool = False


def _predictor_headers(predictor: Predictor) -> dict[str, Header]:
    plain = [predictor.name, predictor.label, *predictor.headers]
    headers = dict.fromkeys(plain, Header(predictor.name))
    headers |= dict.fromkeys(predictor.fraction_headers, Header(predictor.name, needs_fraction=True))
    for scale in predictor.scales:
        # "Mandard TRG" and "Response (Mandard)" name a scale as well as "Mandard" does.
        joined = [
            " ".join(pair)
            for word in [*plain, *predictor.prefixes]
            for pair in ((word, scale.name), (scale.name, word))
        ]
        headers |= dict.fromkeys([*joined, *scale.headers], Header(predictor.name, scale.name))
    return headers


@lru_cache(maxsize=32)
def known_headers(study: Study) -> dict[str, Header]:
    others = OPTIONAL_HEADERS | {name: study.outcome.headers.get(name, []) for name in study.outcome.columns}
    headers = {alias: Header(name) for name, aliases in others.items() for alias in [name, *aliases]}
    for predictor in study.predictors:
        headers |= _predictor_headers(predictor)
    headers |= {name: Header(name) for name in study.names}
    return {header_key(text): header for text, header in headers.items()}


def candidate_columns(study: Study, headers: Iterable[object], mapping: Mapping) -> dict[str, list[Column]]:
    """Every column whose header names a field, or that the mapping gives to it."""
    known = known_headers(study)
    chosen = {header_key(header): field for field, header in mapping.columns.items()}
    candidates: dict[str, list[Column]] = {}
    for position, text in enumerate(headers):
        key = header_key(str(text))
        header = known.get(key)
        if key in chosen:
            header = Header(chosen[key], header.scale if header and header.field == chosen[key] else "")
        elif header is None or header.field in mapping.columns:
            continue
        if header.field not in mapping.unknown:
            scale = mapping.scales.get(header.field, header.scale)
            candidates.setdefault(header.field, []).append(Column(position, scale, header.needs_fraction))
    return candidates


def absent_mapped_column(mapping: Mapping, field: str) -> ErocError:
    return ErocError(f"The mapping gives the column '{mapping.columns[field]}' for {field}, but the file has none.")


def find_columns(study: Study, headers: list[str], mapping: Mapping, fields: Iterable[str]) -> dict[str, Column]:
    """The one column for each of `fields` that has any."""
    candidates = candidate_columns(study, headers, mapping)
    found = {}
    for field in fields:
        columns = candidates.get(field, [])
        if len(columns) > 1:
            names = " and ".join(f"'{headers[column.position]}'" for column in columns)
            alike = len({header_key(headers[column.position]) for column in columns}) == 1
            remedy = "Remove or rename one" + ("" if alike else ", or choose in a mapping")
            message = f"Columns {names} could each be {field}. {remedy}."
            raise ColumnError(message, [field], f"is given twice, as {names}")
        if columns:
            found[field] = columns[0]
        elif field in mapping.columns and field not in study.names:  # a predictor is reported with the others missing
            raise absent_mapped_column(mapping, field)
    return found
