"""Results are typed, and are stored under the keys of format 1."""

import json
from pathlib import Path

import pytest

import eroc
from eroc.locations import APP_ROOT, REFERENCE_MODEL
from eroc.results.stored import to_json

FROZEN = Path(__file__).with_name("frozen")


@pytest.mark.parametrize("folder", [FROZEN / "format-1", FROZEN / "format-1-curve", REFERENCE_MODEL])
def test_a_stored_summary_is_read_whole(folder):
    stored = json.loads((folder / "manifest.json").read_text())["parts"]
    if "flow" in stored["summary"]:
        stored["summary"]["flow"].setdefault("competing", 0)
    model = eroc.load(folder)
    assert json.dumps(to_json(model.summary), sort_keys=True) == json.dumps(stored["summary"], sort_keys=True)
    assert to_json(model.lineage) == stored["lineage"]


def test_untyped_dictionaries_stay_at_the_edge():
    sources = [path for folder in ("eroc", "model") for path in (APP_ROOT / folder).rglob("*.py")]
    assert sum("dict[str, Any]" in line for path in sources for line in path.read_text().splitlines()) < 25
