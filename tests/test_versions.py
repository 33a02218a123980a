import importlib
import platform
import subprocess
import sys

from eroc import versions
from eroc.locations import APP_ROOT
from eroc.versions import VERSION, software_versions

MODULES = {name: name for name in ("numpy", "pandas", "scipy", "xgboost", "numba")} | {"scikit-learn": "sklearn"}


def test_the_versions_are_those_of_the_libraries_in_use():
    in_use = {name: importlib.import_module(module).__version__ for name, module in MODULES.items()}
    assert software_versions() == {"EROC": VERSION, "Python": platform.python_version(), **in_use}


def test_a_missing_library_is_said_to_be(monkeypatch):
    monkeypatch.setitem(versions._LIBRARIES, "numba", ["no-such-distribution"])
    assert software_versions()["numba"] == "not installed"


def test_versions_are_given_without_a_heavy_import():
    script = f"""
import atexit, sys
from eroc.cli.main import main
from eroc.versions import software_versions
atexit.register(lambda: print(sorted(sys.modules.keys() & {[*MODULES.values(), "streamlit"]})))
software_versions()
main(["--version"])
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert result.stdout == f"eroc {VERSION}\n[]\n"


def test_the_changelog_begins_with_this_version():
    assert (APP_ROOT / "CHANGELOG.md").read_text().split("\n## ")[1].split()[0] == VERSION
