"""A user's answers about a file: which column is which field, and what its codes mean."""

import json
from dataclasses import asdict, dataclass, field

from eroc.errors import ErocError
from eroc.study.definition import Study
from eroc.study.loading import build

FORMAT = 1
DATE_ORDERS = ("day-first", "month-first")


@dataclass(frozen=True)
class Mapping:
    format: int = FORMAT
    columns: dict[str, str] = field(default_factory=dict)  # field: header
    values: dict[str, dict[str, str]] = field(default_factory=dict)  # field: {as typed: as meant}
    scales: dict[str, str] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)
    dates: str = ""
    sheet: str = ""

    def to_json(self) -> str:
        return json.dumps({key: value for key, value in asdict(self).items() if value}, indent=2) + "\n"


NO_MAPPING = Mapping()


def parse_mapping(content: bytes, study: Study, other_field: str = "") -> Mapping:
    try:
        mapping: Mapping = build(Mapping, json.loads(content), "mapping")
        check_mapping(mapping, study, other_field)
    except (ValueError, RecursionError) as error:
        raise ErocError(f"The mapping file cannot be used: {error}") from error
    return mapping


def check_mapping(mapping: Mapping, study: Study, other_field: str = "") -> None:
    if mapping.format > FORMAT:
        raise ErocError(f"it has format {mapping.format}, from a newer release; this one reads up to {FORMAT}")
    if mapping.dates not in ("", *DATE_ORDERS):
        raise ErocError(f"dates is {' or '.join(DATE_ORDERS)}, not '{mapping.dates}'")
    for name in [*mapping.columns, *mapping.values, *mapping.scales, *mapping.unknown]:
        if name not in [*study.fields, other_field]:
            raise ErocError(f"'{name}' is not a field; the fields are {', '.join(study.fields)}")
    if len(set(mapping.columns.values())) < len(mapping.columns):
        raise ErocError("it gives one column to two fields")
    for name, scale in mapping.scales.items():
        offered = [known.name for known in study[name].scales] if name in study.names else []
        if scale not in offered:
            raise ErocError(f"{name} has no scale '{scale}'; its scales are: {', '.join(offered) or 'none'}")
