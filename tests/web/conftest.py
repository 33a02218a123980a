"""A real server and a real browser."""

import http.client
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing
from typing import NamedTuple

import pytest
from playwright.sync_api import expect, sync_playwright

import eroc
from eroc.locations import APP_ROOT

PATIENCE_MS = 30_000


class Server(NamedTuple):
    url: str
    pid: int


@pytest.fixture(scope="session")
def reference():
    return eroc.load()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = tmp_path_factory.mktemp("server") / "log"
    command = [sys.executable, "-m", "streamlit", "run", APP_ROOT / "app.py", f"--server.port={port}"]
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=os.environ | {"EROC_MODEL": ""}, stdout=output, stderr=output) as process,
    ):
        try:
            while not answers(port):
                assert process.poll() is None, log.read_text()
                time.sleep(0.1)
            yield Server(f"http://127.0.0.1:{port}", process.pid)
        finally:
            process.kill()
    assert "Traceback" not in log.read_text()


def answers(port):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        try:
            connection.request("GET", "/api/v1/health")
        except ConnectionRefusedError:
            return False
        return b'"model"' in connection.getresponse().read()


# Module scope, since Playwright keeps an event loop running that would disturb other tests.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on the PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, closing(playwright.chromium.launch(executable_path=chromium)) as browser:
        yield browser


@pytest.fixture
def visit(browser, server):
    """Opens a page as a new visitor, and afterwards checks that nothing was asked of any other host."""
    pages, requested = [], []

    def open_page(path="/", width=1366, height=660, **options):
        page = browser.new_page(viewport={"width": width, "height": height}, **options)
        pages.append(page)
        page.set_default_timeout(PATIENCE_MS)
        page.on("request", lambda request: requested.append(request.url))
        page.goto(server.url + path)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert [url for url in requested if not url.startswith((server.url, "data:", "blob:"))] == []
