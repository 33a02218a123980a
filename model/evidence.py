"""Reads evidence.toml, and refuses a parameter that does not say where it came from."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from eroc.results.summary import Parameter

EVIDENCE_FILE = Path(__file__).with_name("evidence.toml")


def read(path: Path) -> dict[str, Parameter]:
    """The parameters of an evidence file in its own order, by names such as "cohort.male"."""
    sections = tomllib.loads(path.read_text(encoding="utf-8"))
    citations = sections.pop("sources", {})
    return {
        f"{section}.{key}": _checked(f"{section}.{key}", entry, citations)
        for section, entries in sections.items()
        for key, entry in entries.items()
    }


def _checked(name: str, entry: dict[str, Any], citations: dict[str, str]) -> Parameter:
    if missing := {"label", "value", "range", "assumption", "sources", "note"} - entry.keys():
        raise ValueError(f"{name} lacks {', '.join(sorted(missing))}.")
    low, high = entry["range"]
    if not low <= entry["value"] <= high:
        raise ValueError(f"{name} has the value {entry['value']}, outside its range of {low} to {high}.")
    if unlisted := set(entry["sources"]) - citations.keys():
        raise ValueError(f"{name} cites {', '.join(sorted(unlisted))}, which is not under [sources].")
    if entry["assumption"] and not entry["note"]:
        raise ValueError(f"{name} is an assumption, so its note must give the reasoning.")
    if not entry["assumption"] and not entry["sources"]:
        raise ValueError(f"{name} needs a source, or must be marked as an assumption.")
    return Parameter(
        label=entry["label"],
        value=entry["value"],
        low=low,
        high=high,
        source=" ".join(citations[key] for key in entry["sources"]),
        assumption=entry["assumption"],
        note=entry["note"],
    )


@cache
def _by_name() -> dict[str, Parameter]:
    return read(EVIDENCE_FILE)


def parameter(name: str) -> Parameter:
    return _by_name()[name]


def value(name: str) -> float:
    return parameter(name).value


def parameters() -> list[Parameter]:
    """Every parameter. An assumption's `source` is the work that informed it, if any."""
    return [parameter(name) for name in _by_name()]
