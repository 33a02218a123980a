"""The safety page's evidence is real."""

import ast
import re

from eroc.locations import APP_ROOT

PAGE = (APP_ROOT / "docs" / "safety.md").read_text(encoding="utf-8")
CITED_TEST = re.compile(r"`([\w/]+\.py)::(test_\w+)`")


def functions_in(file_name):
    module = ast.parse((APP_ROOT / "tests" / file_name).read_bytes())
    return {node.name for node in module.body if isinstance(node, ast.FunctionDef)}


def test_every_test_that_the_page_names_exists():
    cited = CITED_TEST.findall(PAGE)
    assert len(cited) == PAGE.count("::test") > 0
    assert [(file_name, name) for file_name, name in cited if name not in functions_in(file_name)] == []


def test_every_hazard_names_a_test():
    hazards = PAGE.split("\n## Hazards\n")[1].split("\n## ")[0]
    rows = {line for line in hazards.splitlines() if line.startswith("| ")}
    assert {row for row in rows if not CITED_TEST.search(row)} == {"| Hazard | Control | Test |"}
