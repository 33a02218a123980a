"""Results as JSON data, and back.

A field whose default is None is left out while it is None. A figure that could not be computed is NaN here and null
there. `stored_as` gives a field another key, or something other than null for None.
"""

import contextlib
import dataclasses
import math
import types
import typing
from typing import Any, TypeVar

import numpy as np

from eroc.study.building import field_shapes, members

Shape = TypeVar("Shape")


def stored_as(key: str = "", none: object = None) -> dict[str, object]:
    """A field's metadata."""
    return {"key": key, "none": none}


def _key(field: "dataclasses.Field[Any]") -> str:
    return field.metadata.get("key") or field.name


def to_json(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        parts = [(field, getattr(value, field.name)) for field in dataclasses.fields(value)]
        return {
            _key(field): field.metadata.get("none") if part is None else to_json(part)
            for field, part in parts
            if part is not None or field.default is not None
        }
    if hasattr(value, "_asdict"):
        return to_json(value._asdict())
    if isinstance(value, dict):
        return {str(key): to_json(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return to_json(value.tolist())
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.12g}") if math.isfinite(value) else None
    return value


def from_json(shape: type[Shape], data: object) -> Shape:
    """Raises KeyError, TypeError, ValueError or AttributeError if the data are not of that shape."""
    built: Shape = _build(shape, data)
    return built


def _build(shape: Any, data: Any) -> Any:
    origin = typing.get_origin(shape) or shape
    arguments = typing.get_args(shape)
    if len(alternatives := members(shape)) > 1:
        return _build_one_of(alternatives, data)
    if origin is typing.Literal:
        return arguments[arguments.index(data)]
    if dataclasses.is_dataclass(origin):
        given = [field for field in dataclasses.fields(shape) if _key(field) in data]
        return shape(**{field.name: _build_field(shape, field, data[_key(field)]) for field in given})
    if hasattr(shape, "_fields"):
        return shape(*(_build(field_shapes(shape)[name], data[name]) for name in shape._fields))
    if origin is dict:
        return {key: _build(arguments[1], item) for key, item in data.items()}
    if origin is list:
        return [_build(arguments[0], item) for item in data]
    if origin is tuple:
        shapes = arguments[:1] * len(data) if arguments[-1] is ... else arguments
        return tuple(_build(each, item) for each, item in zip(shapes, data, strict=True))
    if shape is float:
        return math.nan if data is None else data + 0  # a whole number stays one, and text is refused
    if shape in (int, str, bool):
        if not isinstance(data, shape):
            raise TypeError(f"{data!r} is not of type {shape.__name__}")
        return data
    return np.array(data, float)


def _build_one_of(shapes: tuple[Any, ...], data: Any) -> Any:
    if data is None and types.NoneType in shapes:
        return None
    *first, last = (shape for shape in shapes if shape is not types.NoneType)
    for shape in first:
        with contextlib.suppress(KeyError, TypeError, ValueError):
            return _build(shape, data)
    return _build(last, data)


def _build_field(shape: Any, field: "dataclasses.Field[Any]", data: Any) -> Any:
    stands_for_none = field.metadata.get("none")
    return (
        None
        if stands_for_none is not None and data == stands_for_none
        else _build(field_shapes(shape)[field.name], data)
    )


def blank(result: Shape) -> Shape:
    """The same shape with NaN for every number, so that its JSON keeps every key."""
    blanked: Shape = _blank(result)
    return blanked


def _blank(value: Any) -> Any:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.replace(value, **_blank(vars(value)))
    if hasattr(value, "_fields"):
        return type(value)(*map(_blank, value))
    if isinstance(value, dict):
        return {key: _blank(each) for key, each in value.items()}
    if isinstance(value, np.ndarray):
        return np.full(value.shape, np.nan)
    return None if value is None else math.nan
