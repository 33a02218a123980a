"""Study files: reading them, and refusing those that cannot be right."""

import dataclasses
import math
import tomllib
import types
import typing
from functools import cache
from pathlib import Path
from typing import Any

from eroc.errors import ErocError
from eroc.study.definition import Predictor, Study
from eroc.study.spelling import header_key, value_key

BUILT_IN = Path(__file__).with_name("eroc.toml")
MOST_LEVELS = 64
_TYPE_WORDS = {str: "text", int: "a whole number", float: "a number", bool: "true or false", list: "a list"}


def load_study(path: Path | None = None) -> Study:
    """Read a study file; without one, the built-in EROC study."""
    path = path or BUILT_IN
    try:
        return parse_study(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (OSError, ValueError) as error:
        raise ErocError(f"The study file {path} cannot be used: {error}") from error


def is_built_in(study: Study) -> bool:
    """By its columns, so that a model stored with an earlier wording of the study still counts."""
    return study.fields == load_study().fields


def parse_study(source: dict[str, Any]) -> Study:
    predictors = source.get("predictors")
    if not (isinstance(predictors, dict) and predictors and all(isinstance(p, dict) for p in predictors.values())):
        raise ErocError("it needs a [predictors] table with an entry for each predictor")
    listed = [
        {"label": name[:1].upper() + name[1:].replace("_", " "), **keys, "name": name}
        for name, keys in predictors.items()
    ]
    study: Study = build(Study, {**source, "predictors": listed, "source": source}, "study")
    for predictor in study.predictors:
        _check_predictor(predictor, study)
    _check_outcome(study)
    _check_references(study)
    return study


@cache
def _hints(shape: type) -> dict[str, Any]:
    return typing.get_type_hints(shape)


def build(shape: Any, value: Any, where: str) -> Any:
    """Turn parsed TOML or JSON into the dataclass `shape`, naming any key that is missing, unknown or mistyped."""
    origin, arguments = typing.get_origin(shape) or shape, typing.get_args(shape)
    if shape is Any:
        return value
    if origin is types.UnionType:
        return build(arguments[0], value, where)
    if dataclasses.is_dataclass(shape):
        return _build_record(shape, build(dict[str, Any], value, where), where)
    if type(value) is not origin and not (origin is float and type(value) is int):
        raise ErocError(f"{where} must be {_TYPE_WORDS.get(origin, 'a table')}, not {value!r}")
    if origin is list:
        return [build(arguments[0], item, where) for item in value]
    if origin is dict:
        return {key: build(arguments[1], item, f"{where}.{key}") for key, item in value.items()}
    return value


def _build_record(shape: Any, table: dict[str, Any], where: str) -> Any:
    where = f"{where}.{table['name']}" if "name" in table else where
    hints = _hints(shape)
    for key in sorted(table.keys() - hints.keys()):
        raise ErocError(f"{where} has the unknown key '{key}'")
    for field in dataclasses.fields(shape):
        if field.name not in table and field.default is field.default_factory is dataclasses.MISSING:
            raise ErocError(f"{where} needs the key '{field.name}'")
    return shape(**{key: build(hints[key], item, f"{where}.{key}") for key, item in table.items()})


def _require(condition: object, message: str) -> None:
    if not condition:
        raise ErocError(message)


def _check_predictor(predictor: Predictor, study: Study) -> None:
    name, kind, levels, limits = predictor.name, predictor.kind, predictor.levels, predictor.range
    _require(kind in ("category", "ordered", "number", "count"), f"{name}: kind is category, ordered, number or count")
    _require(predictor.direction in ("", "raises", "lowers"), f"{name}: direction is raises or lowers")
    if kind in ("category", "ordered"):
        _require(2 <= len(levels) <= MOST_LEVELS, f"{name} needs 2 to {MOST_LEVELS} levels")
        _require(len({value_key(level) for level in levels}) == len(levels), f"{name} has two levels that read alike")
        _require(kind == "ordered" or not predictor.direction, f"{name}: only ordered levels can have a direction")
    else:
        _require(not levels, f"{name}: a {kind} has a range, not levels")
        _require(
            len(limits) == 2 and all(map(math.isfinite, limits)) and limits[0] < limits[1],
            f"{name} needs range = [lowest, highest]",
        )
        _require(kind == "number" or limits[0] >= 0, f"{name}: a count cannot be negative")
    aliased = [*predictor.aliases, *(level for scale in predictor.scales for level in scale.aliases)]
    for level in [*aliased, *predictor.labels, *predictor.sublevels]:
        _require(level in predictor.codes, f"{name} has no level '{level}'")
    for note in predictor.notes:
        _require(note.kind in ("caution", "ambiguous", "outside"), f"{name}: a note is caution, ambiguous or outside")
    if predictor.at_most:
        bound_is_number = predictor.at_most in study.names and not study[predictor.at_most].levels
        _require(bound_is_number and not levels, f"{name}: at_most relates one numeric predictor to another")


def _check_outcome(study: Study) -> None:
    outcome = study.outcome
    _require(bool(outcome.time) == (outcome.horizon > 0), "the outcome needs both time and horizon, or neither")
    _require(outcome.time or not (outcome.competing or outcome.dates), "competing and dates need an outcome time")
    roles = {"start", "event", "competing", "last"}
    _require(
        not outcome.dates or roles - {"competing"} <= outcome.dates.keys() <= roles,
        "outcome.dates names the columns start, event, last and optionally competing",
    )
    keys = [header_key(column) for column in [*study.names, *outcome.columns, "id"]]
    _require(len(set(keys)) == len(keys), "predictors, outcome columns and id must all have different names")


def _check_references(study: Study) -> None:
    named = [*study.subgroups, *(name for caution in study.cautions for name in caution.when)]
    if staging := study.staging:
        named += [staging.rows, staging.columns]
        for level, stages in staging.groups.items():
            _require(len(stages) == len(staging.cuts) + 1, f"staging: {level} needs one more stage than there are cuts")
            _require(set(stages) <= set(staging.order), f"staging: {level} has a stage that is not in order")
    for name in named:
        _require(name in study.names, f"'{name}' is not a predictor")
    for caution in study.cautions:
        for name, levels in caution.when.items():
            _require(set(levels) <= set(study[name].levels), f"a caution names a level that {name} lacks")
    for example in study.examples:
        _require(set(example.patient) == set(study.names), f"example '{example.name}' must give every predictor")
