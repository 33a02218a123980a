"""What a study file may leave unquoted: levels that are numbers, and names with dots, which TOML nests."""

import math
import typing
from collections.abc import Iterator
from typing import Any

from eroc.study.building import Builder, field_shapes, members, parsed_type
from eroc.study.definition import Example, Predictor
from eroc.study.rules import KINDS

Entries = Iterator[tuple[str, object]]


class StudyBuilder(Builder):
    """For study files alone: the files that a program writes stay strict."""

    def items(self, shape: Any, values: list[object], where: str) -> Any:
        return super().items(shape, [as_text(value) for value in values] if shape is str else values, where)

    def entries(self, shape: Any, table: dict[str, object], where: str) -> Any:
        return super().entries(shape, self._once_each(_dotted(table, shape), where), where)

    def predictor_tables(self, table: dict[str, object], where: str) -> dict[str, object]:
        """Each predictor's keys, under its whole name."""
        return self._once_each((entry for name, keys in table.items() for entry in _predictors(name, keys)), where)

    def _once_each(self, entries: Entries, where: str) -> dict[str, object]:
        table: dict[str, object] = {}
        for name, value in entries:
            if name in table:
                self.faults.append(f"{where} has '{name}' twice, with and without quotes")
            table.setdefault(name, value)
        return table


def as_text(value: object) -> object:
    """A number, true or false as TOML writes it; anything else as it is."""
    is_plain = isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))
    return str(value).lower() if is_plain else value


def with_text_levels(example: Example, predictors: list[Predictor]) -> Example:
    levelled = {predictor.name for predictor in predictors if predictor.levels}
    patient = {name: as_text(value) if name in levelled else value for name, value in example.patient.items()}
    return Example(example.name, patient)


def _dotted(table: dict[str, object], shape: Any, prefix: str = "") -> Entries:
    for key, value in table.items():
        if isinstance(value, dict) and _is_too_deep(value, shape):
            yield from _dotted(value, shape, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _is_too_deep(value: object, shape: Any) -> bool:
    """Whether `value` has more layers of tables than `shape`, so that its keys must be the rest of a name."""
    if not (isinstance(value, dict) and value):
        return False
    table = next((member for member in members(shape) if parsed_type(member) is dict), None)
    if table is None:
        return True
    if arguments := typing.get_args(table):
        return all(_is_too_deep(inner, arguments[1]) for inner in value.values())
    return all(isinstance(inner, dict) for inner in value.values())  # a record has some plain key


def _predictors(name: str, keys: object) -> Entries:
    """`age` and `age.group` can both be predictors, and TOML then puts one inside the other."""
    if not isinstance(keys, dict):
        yield name, keys
        return
    nested = [key for key in keys if _continues_name(key, keys)]
    own = {key: value for key, value in keys.items() if key not in nested}
    if own or not nested:
        yield name, own
    for key in nested:
        yield from _predictors(f"{name}.{key}", keys[key])


def _continues_name(key: str, keys: dict[str, object]) -> bool:
    is_field = key in field_shapes(Predictor)
    if all(isinstance(value, dict) for value in keys.values()):
        return not is_field or _holds_predictor(keys[key])
    return not is_field and _holds_predictor(keys[key])


def _holds_predictor(value: object) -> bool:
    return isinstance(value, dict) and (value.get("kind") in KINDS or any(map(_holds_predictor, value.values())))
