"""Study files: reading them, and refusing those that cannot be right."""

import dataclasses
import hashlib
import json
import tomllib
from pathlib import Path
from typing import Any

from eroc.errors import ErocError
from eroc.study.building import FAULTY, nearest, refuse
from eroc.study.building import build as build
from eroc.study.definition import Outcome, Predictor, Study
from eroc.study.notation import StudyBuilder, with_text_levels
from eroc.study.rules import broken_rules

BUILT_IN = Path(__file__).with_name("eroc.toml")
# The built-in study as earlier releases stored it. Its predictors and their levels have not changed.
_EARLIER_BUILT_IN = {"7368f4fa389065f98b0f96e6ded3c25a1bdec0019668c097147e432836135354"}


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


def stored_study(source: dict[str, Any]) -> Study:
    """A model's study. One that was the built-in study gets today's, so that its files are read as safely."""
    if hashlib.sha256(json.dumps(source).encode()).hexdigest() in _EARLIER_BUILT_IN:
        return dataclasses.replace(load_study(), source=source)
    # Format 1 passed over these two keys, which a study file may no longer have.
    predictors = {name: _without(keys, "name") for name, keys in source["predictors"].items()}
    return dataclasses.replace(parse_study(_without(source, "source") | {"predictors": predictors}), source=source)


def _without(table: dict[str, object], key: str) -> dict[str, object]:
    """Unless it holds a table, which is the rest of a dotted name."""
    return {name: value for name, value in table.items() if name != key or isinstance(value, dict)}


def parse_study(source: dict[str, Any]) -> Study:
    """The study, or one error that lists everything wrong with it."""
    builder = StudyBuilder()
    fields = builder.fields(Study, {**source, "predictors": []}, "study", source=source)
    tables = _predictor_tables(builder, source)
    predictors = [_predictor(builder, name, keys) for name, keys in tables.items()]
    fields["predictors"] = [predictor for predictor in predictors if predictor is not FAULTY]
    sound = {key: value for key, value in fields.items() if value is not FAULTY}
    # These stand-ins break no rule, so the rest of a study can be checked when its own are faulty.
    sound.setdefault("title", "")
    sound.setdefault("outcome", Outcome(label="", event=""))
    study = Study(**sound)
    refuse([*builder.faults, *broken_rules(study, list(tables))])
    examples = [with_text_levels(example, study.predictors) for example in study.examples]
    return dataclasses.replace(study, examples=examples)


def _predictor_tables(builder: StudyBuilder, source: dict[str, object]) -> dict[str, object]:
    # A misspelt heading is already reported as an unknown key.
    table = source.get("predictors", source.get(nearest("predictors", source)))
    if isinstance(table, dict) and table:
        return builder.predictor_tables(table, "study.predictors")
    builder.faults.append("it needs a [predictors] table with an entry for each predictor")
    return {}


def _predictor(builder: StudyBuilder, name: str, keys: object) -> Any:
    where = f"study.predictors.{name}"
    if not isinstance(keys, dict):
        return builder.build(Predictor, keys, where)  # for its message
    label = name[:1].upper() + name[1:].replace("_", " ").replace(".", " ")
    return builder.record(Predictor, {"label": label, **keys}, where, name=name)
