"""Parsed TOML or JSON as dataclasses, naming every key that is missing, unknown or mistyped.

A shape is a type hint. A parsed value is an `object` until it has been checked against its shape.
"""

import dataclasses
import difflib
import types
import typing
from collections.abc import Iterable
from functools import cache
from typing import Any

from eroc.errors import ErocError

FAULTY: Any = object()  # stands for a value that could not be built; None is a value
_TYPE_WORDS = {str: "text", int: "a whole number", float: "a number", bool: "true or false", list: "a list"}


def build(shape: Any, value: object, where: str) -> Any:
    """Turn `value` into `shape`, converting nothing. `where` names the value in messages."""
    builder = Builder()
    built = builder.build(shape, value, where)
    refuse(builder.faults)
    return built


def refuse(faults: Iterable[str]) -> None:
    """Raise one error with a line for each fault, if there are any."""
    lines = list(dict.fromkeys(faults))
    if len(lines) > 1:
        lines.insert(0, f"it has {len(lines)} errors:")
    if lines:
        raise ErocError("\n  ".join(lines))


def nearest(word: str, known: Iterable[str]) -> str:
    """The known word that `word` could be a slip for, or nothing."""
    by_lower = {name.lower(): name for name in known}
    matches = difflib.get_close_matches(word.lower(), by_lower, n=1, cutoff=0.7)
    return by_lower[matches[0]] if matches else ""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    meant = nearest(word, known)
    return f"; did you mean '{meant}'?" if meant else ""


@cache
def field_shapes(shape: type) -> dict[str, object]:
    return typing.get_type_hints(shape)


def members(shape: Any) -> tuple[Any, ...]:
    """The alternatives of a union; any other shape is its own only alternative."""
    is_union = typing.get_origin(shape) in (types.UnionType, typing.Union)
    return typing.get_args(shape) if is_union else (shape,)


def parsed_type(shape: Any) -> Any:
    """The type that a parser gives to a value of this shape."""
    return dict if dataclasses.is_dataclass(shape) else typing.get_origin(shape) or shape


class Builder:
    """Carries on past a fault, so that `faults` ends with them all."""

    def __init__(self) -> None:
        self.faults: list[str] = []

    def build(self, shape: Any, value: object, where: str) -> Any:
        """The value as `shape`, or FAULTY."""
        if shape is Any:
            return value
        member = next((member for member in members(shape) if _fits(member, value)), None)
        if member is None:
            self.faults.append(f"{where} must be {_in_words(shape)}, not {value!r}")
            return FAULTY
        if isinstance(value, dict) and dataclasses.is_dataclass(member):
            return self.record(member, value, where)
        if isinstance(value, list):
            return self.items(typing.get_args(member)[0], value, where)
        if isinstance(value, dict):
            return self.entries(typing.get_args(member)[1], value, where)
        return value

    def items(self, shape: Any, values: list[object], where: str) -> Any:
        if not dataclasses.is_dataclass(shape):
            built = [self.build(shape, value, where) for value in values]
            return FAULTY if FAULTY in built else built
        # Records stand alone, so the sound ones are kept for further checks.
        built = [self.build(shape, value, _place(where, value, number)) for number, value in enumerate(values, 1)]
        return [record for record in built if record is not FAULTY]

    def entries(self, shape: Any, table: dict[str, object], where: str) -> Any:
        built = {key: self.build(shape, value, f"{where}.{key}") for key, value in table.items()}
        return FAULTY if FAULTY in built.values() else built

    def record(self, shape: Any, table: dict[str, object], where: str, **given: object) -> Any:
        fields = self.fields(shape, table, where, **given)
        return FAULTY if FAULTY in fields.values() else shape(**fields)

    def fields(self, shape: Any, table: dict[str, object], where: str, **given: object) -> dict[str, Any]:
        """The arguments of the dataclass `shape`, each built or FAULTY. Those `given` are not keys of the table."""
        shapes = {key: hint for key, hint in field_shapes(shape).items() if key not in given}
        fields = dict(given)
        for key, value in table.items():
            if key in shapes:
                fields[key] = self.build(shapes[key], value, f"{where}.{key}")
                continue
            self.faults.append(f"{where} has the unknown key '{key}'{did_you_mean(key, shapes)}")
            meant = nearest(key, shapes)
            if meant and meant not in table:
                # One slip is one fault, not a missing key as well. The key is a guess, so its own faults are dropped.
                fields[meant] = type(self)().build(shapes[meant], value, where)
        for field in dataclasses.fields(shape):
            if field.name not in fields and field.default is field.default_factory is dataclasses.MISSING:
                self.faults.append(f"{where} needs the key '{field.name}'")
                fields[field.name] = FAULTY
        return fields


def _fits(shape: Any, value: object) -> bool:
    # Not isinstance, which takes true for a whole number.
    return type(value) is parsed_type(shape) or (shape is float and type(value) is int)


def _in_words(shape: Any) -> str:
    written = [parsed_type(member) for member in members(shape) if member is not types.NoneType]
    return " or ".join(_TYPE_WORDS.get(kind, "a table") for kind in written)


def _place(where: str, record: object, number: int) -> str:
    name = record.get("name") if isinstance(record, dict) else None
    return f"{where}.{name}" if isinstance(name, str) else f"{where}[{number}]"
