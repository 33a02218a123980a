"""The pins, the files an installation carries, and `eroc serve`."""

import ast
import http.client
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
import tomllib
from contextlib import closing
from importlib import metadata
from pathlib import Path

import psutil
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from streamlit import config

SERVE = [Path(sys.executable).with_name("eroc"), "serve"]
ROOT = Path(__file__).parents[1]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
STREAMLIT_SETTINGS = tomllib.loads((ROOT / ".streamlit/config.toml").read_text())


def lines_of(file_name):
    return [line for line in (ROOT / file_name).read_text().splitlines() if line and not line.startswith("#")]


def applying_here(lines):
    requirements = map(Requirement, lines)
    return [each for each in requirements if each.marker is None or each.marker.evaluate({"extra": ""})]


def pins(*file_names):
    lines = [line for file_name in file_names for line in lines_of(file_name)]
    return {canonicalize_name(each.name): next(iter(each.specifier)).version for each in applying_here(lines)}


def distributions_imported_by(files):
    modules = set()
    for node in (node for file in files for node in ast.walk(ast.parse(file.read_bytes()))):
        if isinstance(node, ast.Import):
            modules.update(alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            modules.add(node.module.partition(".")[0])
    providers = metadata.packages_distributions()
    return {canonicalize_name(providers[module][0]) for module in modules - {"eroc"} if module in providers}


def flattened(table, prefix=""):
    for key, value in table.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key


@pytest.mark.parametrize("file_name", ["requirements.txt", "requirements-dev.txt"])
def test_every_requirement_is_an_exact_pin(file_name):
    assert [line for line in lines_of(file_name) if not re.fullmatch(r"[\w.-]+==[\w.]+( ; .+)?", line)] == []


def test_pins_satisfy_the_package_and_everything_it_needs():
    pinned = pins("requirements.txt")
    needed = PYPROJECT["project"]["dependencies"] + [line for name in pinned for line in metadata.requires(name) or []]
    for requirement in applying_here(needed):
        assert pinned[canonicalize_name(requirement.name)] in requirement.specifier, requirement


def test_development_tools_are_pinned_apart_from_the_runtime():
    tools = {canonicalize_name(Requirement(line).name) for line in PYPROJECT["dependency-groups"]["dev"]}
    assert tools <= pins("requirements-dev.txt").keys()
    assert not tools & pins("requirements.txt").keys()


@pytest.mark.parametrize(("target", "tools"), [("run", False), ("test", True), ("lint", True), ("integration", True)])
def test_make_installs_the_tools_only_for_development(target, tools):
    dry_run = ["make", "--dry-run", "--always-make", target]
    commands = subprocess.run(dry_run, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert "requirements.txt" in commands
    assert ("requirements-dev.txt" in commands) == tools


def test_the_product_imports_only_what_an_installation_has():
    imported = distributions_imported_by([ROOT / "app.py", *ROOT.glob("eroc/**/*.py"), *ROOT.glob("pages/*.py")])
    assert "streamlit" in imported
    assert imported - pins("requirements.txt").keys() <= {"dask", "distributed"}


def test_tests_and_scripts_import_only_what_setup_installs():
    files = [file for folder in ("tests", "model", "benchmarks") for file in (ROOT / folder).rglob("*.py")]
    assert distributions_imported_by(files) <= pins("requirements.txt", "requirements-dev.txt").keys()


def test_the_image_is_given_every_file_that_the_wheel_carries():
    wheel = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]
    for source in [*wheel["packages"], *wheel["force-include"]]:
        assert (ROOT / source).exists()
        assert f"!{source}" in lines_of(".dockerignore")


def test_streamlit_still_knows_every_setting():
    # It only logs a setting that it has dropped, and some of ours are undocumented.
    assert set(flattened(STREAMLIT_SETTINGS)) <= config.get_config_options().keys()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--port", "0", "--model", "no-such-model"], "no-such-model"),
        (["--port", "70000"], "--port must be between 0 and 65535"),
        (["--host", ""], "--host is empty"),
    ],
)
def test_serve_stops_with_the_cause(arguments, cause):
    assert cause in refusal_of(arguments)


def test_serve_checks_the_model_named_in_the_environment():
    assert "model-from-environment" in refusal_of(["--port", "0"], EROC_MODEL="model-from-environment")


def test_streamlit_run_also_stops_on_a_wrong_model():
    command = [sys.executable, "-m", "streamlit", "run", ROOT / "app.py", "--server.port=0"]
    result = subprocess.run(
        command, env=os.environ | {"EROC_MODEL": "lost"}, capture_output=True, text=True, timeout=60
    )
    assert result.returncode != 0
    assert "The model in lost cannot be used: there is no such folder" in result.stderr


def test_serve_refuses_a_port_in_use():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Cannot listen on 127.0.0.1 port {port}" in refusal_of(["--port", str(port)])


def test_serve_from_another_folder_is_one_private_process(tmp_path):
    shutil.copytree(ROOT / "artifacts", tmp_path / "chosen")
    (tmp_path / "streamlit.py").write_text("raise SystemExit('imported from the working folder')")
    with subprocess.Popen(
        [*SERVE, "--port", "0", "--model", "chosen"],
        cwd=tmp_path,
        env=os.environ | {"EROC_MODEL": "overruled-by-the-option"},
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            port = int(re.search(r"http://127\.0\.0\.1:(\d+)", server.stderr.readline())[1])
            assert "model" in first_answer(server, port, "/api/v1/health")
            # Streamlit's default is a long list, so an empty one shows that the project's settings were read.
            assert first_answer(server, port, "/_stcore/host-config")["allowedOrigins"] == []
            process = psutil.Process(server.pid)
            listening = [each.laddr for each in process.net_connections() if each.status == psutil.CONN_LISTEN]
            assert listening == [("127.0.0.1", port)]
            assert process.children() == []
            assert Path(process.environ()["EROC_MODEL"]) == (tmp_path / "chosen").resolve()
        finally:
            server.kill()


def refusal_of(arguments, **environment):
    """Run in a process of its own, since a server that failed to refuse would replace the test's."""
    result = subprocess.run(
        [*SERVE, *arguments], env=os.environ | environment, capture_output=True, text=True, timeout=60
    )
    assert result.returncode == 2
    assert "Traceback" not in result.stderr
    return result.stderr


def first_answer(server, port, path):
    while server.poll() is None:
        try:
            with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
                connection.request("GET", path)
                return json.load(connection.getresponse())
        except ConnectionRefusedError:
            time.sleep(0.1)
    pytest.fail(f"The server stopped: {server.stderr.read()}")
