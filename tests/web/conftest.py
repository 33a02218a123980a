"""A real server and a real browser."""

from contextlib import closing

import pytest
from network import Network
from playwright.sync_api import expect, sync_playwright
from servers import program, serving

import eroc

PATIENCE_MS = 30_000


@pytest.fixture(scope="session")
def reference():
    return eroc.load()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server")) as server:
        yield server
    assert "Traceback" not in server.log.read_text()


@pytest.fixture
def network(server):
    with closing(Network(server.url)) as network:
        yield network


# Module scope, since Playwright keeps an event loop running that would disturb other tests.
@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium", "chromium-browser")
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
