import ast
import re
import subprocess
import sys
import tomllib

import pytest

from eroc.locations import APP_ROOT
from eroc.reading.mapping import parse_mapping
from eroc.study.loading import parse_study

LAYERS = [
    "study",
    "results",
    "reading",
    "risk",
    "metrics",
    "fitting",
    "analyses",
    "consultation",
    "reports",
    "workflows",
    "web",
    "cli",
]
DOCS = [APP_ROOT / "README.md", *sorted((APP_ROOT / "docs").glob("*.md"))]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from ([node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names])


@pytest.mark.parametrize("layer", LAYERS)
def test_a_package_imports_only_those_before_it(layer):
    barred = tuple(f"eroc.{later}" for later in LAYERS[LAYERS.index(layer) + 1 :])
    if layer != "web":
        barred += ("streamlit",)
    paths = (APP_ROOT / "eroc" / layer).rglob("*.py")
    assert [(path.name, name) for path in paths for name in imports(path) if name.startswith(barred)] == []


def test_one_file_imports_from_inside_streamlit():
    paths = [APP_ROOT / "app.py", *(APP_ROOT / "pages").glob("*.py"), *(APP_ROOT / "eroc").rglob("*.py")]
    inside = re.compile(r"^\s*(from streamlit\b|import streamlit\.)", re.MULTILINE)
    assert [path.name for path in paths if inside.search(path.read_text())] == ["streamlit_internals.py"]


def test_help_needs_no_heavy_import():
    script = "import sys, eroc.cli.main; print(*{'numpy', 'pandas', 'numba', 'streamlit'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"


def block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (APP_ROOT / "docs" / page).read_text(), re.DOTALL)[1]


def test_the_examples_in_the_docs_work(model, monkeypatch):
    monkeypatch.chdir(APP_ROOT)
    exec(block("api.md", "python"), made := {})
    assert made["results"]["risk"].count() == len(made["explanation"]) == 5
    assert parse_study(tomllib.loads(block("study-files.md", "toml"))).outcome.horizon == 365
    assert parse_mapping(block("questions.md", "json").encode(), model.study).unknown == ["grade"]


@pytest.mark.parametrize("page", DOCS, ids=lambda page: page.name)
def test_links_in_the_docs_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_architecture_page_names_files_that_exist():
    page = (APP_ROOT / "docs" / "architecture.md").read_text()
    paths = re.findall(r"`((?:eroc|model|tests)/[\w./]*)`", page)
    assert len(paths) > 20
    assert [path for path in paths if not (APP_ROOT / path).exists()] == []
    assert re.findall(r"\w+", " ".join(re.findall(r"^([a-z, ]+?)  ", block("architecture.md", "text"), re.M))) == LAYERS
