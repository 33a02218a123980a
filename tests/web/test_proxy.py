"""The app behind deploy/nginx.conf."""

import http.client
import io
import json
import subprocess
from contextlib import closing

import pandas as pd
import pytest
from playwright.sync_api import expect
from proxies import LOGIN, PASSWORD, laid_out, serving_as_composed
from servers import listener
from test_downloads import download_ten_large_files
from test_list_page import download

from eroc.locations import DEMO_COHORT

pytestmark = pytest.mark.slow

MARKER = "zqmarker"
SOCKET = "/eroc/_stcore/stream"
HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving_as_composed(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture(scope="module")
def running(server):
    with laid_out(server) as proxy, proxy.running():
        proxy.call("/")  # answered only once start-up has made its files
        yield proxy


@pytest.fixture
def proxy(running, server):
    before = running.scratch_stamps()
    yield running
    assert {"body", "proxy"} <= before.keys()
    assert running.scratch_stamps() == before
    log = (running.folder / "log").read_text()
    assert " GET " in log
    assert [each for each in (MARKER, PASSWORD, "/media/", "Traceback") if each in log + server.log.read_text()] == []


@pytest.mark.parametrize("path", ["", "api/v1/health", "_stcore/stream", f"?id={MARKER}"])
def test_everything_needs_the_password(proxy, path):
    assert [proxy.call(f"/eroc/{path}", password=password)[0] for password in (None, "wrong")] == [401, 401]


def test_nothing_is_served_without_tls(proxy):
    with closing(http.client.HTTPConnection("127.0.0.1", proxy.port)) as connection:
        connection.request("GET", "/eroc/")
        assert connection.getresponse().status == 400


def test_the_api_answers_under_the_sub_path(proxy, reference):
    assert json.loads(proxy.call(f"/eroc/api/v1/health?id={MARKER}")[1])["model"] == reference.label
    patients = [reference.study.examples[0].patient | {"id": f"{MARKER}{number}"} for number in range(500)]
    status, body, _ = proxy.call("/eroc/api/v1/predict", json.dumps({"patients": patients}))
    assert status == 200
    risks = [result["risk"] for result in json.loads(body)["results"]]
    assert risks == pytest.approx(reference.predict(pd.DataFrame(patients)).risk.tolist())
    assert [proxy.call(path)[0] for path in ("/eroc/api/v1/mistyped", "/api/v1/health")] == [404, 404]


def test_a_list_goes_up_and_comes_back_in_a_browser(proxy, browser, reference):
    frame = pd.read_csv(DEMO_COHORT, dtype=str, nrows=100).assign(note=MARKER * 1500)
    content, base, sockets = frame.to_csv(index=False).encode(), f"127.0.0.1:{proxy.port}", []
    assert len(content) > 2**20
    with closing(browser.new_page(**LOGIN)) as page:
        page.on("websocket", lambda websocket: sockets.append(websocket.url))
        page.goto(f"https://{base}/")
        page.get_by_role("link", name="Patient list").click()
        file = {"name": f"{MARKER}.csv", "mimeType": "text/csv", "buffer": content}
        page.locator("input[type=file]").set_input_files(file)
        expect(page.get_by_text("100 patients scored")).to_be_visible()
        scored = pd.read_csv(io.BytesIO(download(page, "Download CSV")))
        assert page.url == f"https://{base}/eroc/patient_list"
    assert set(sockets) == {f"wss://{base}/eroc/_stcore/stream"}
    assert scored.risk.tolist() == pytest.approx(reference.predict(frame).risk.tolist())


def test_ten_large_downloads_in_a_row(proxy, browser):
    download_ten_large_files(browser, proxy.url, **LOGIN)


def cookie_from(proxy):
    return proxy.call("/eroc/_stcore/health").headers.get_all("Set-Cookie")[-1].partition(";")[0]


def knock(proxy, cookie, path=SOCKET):
    """As WebKit does: with its cookies and no password."""
    return proxy.call(path, password=None, headers=HANDSHAKE | {"Cookie": cookie}).status


def test_the_password_earns_a_cookie_that_opens_the_websocket_and_nothing_else(proxy):
    cookie, *attributes = proxy.call("/eroc/").headers["Set-Cookie"].split("; ")
    assert set(attributes) == {f"Path={SOCKET}", "Secure", "HttpOnly", "SameSite=Strict"}
    assert knock(proxy, cookie) == 101
    for path in "/eroc/", "/eroc/api/v1/health", f"{SOCKET}/more", "/eroc/api/../_stcore/stream":
        assert knock(proxy, cookie, path) == 401
    for wrong in "", "eroc_socket=", "eroc_socket=" + "0" * 64, cookie[:-1], cookie + "0":
        assert knock(proxy, wrong) == 401


@pytest.mark.parametrize("path", ["/", "/eroc", "/eroc/", "/eroc/_stcore/health", SOCKET, "/elsewhere"])
@pytest.mark.parametrize("password", [None, "wrong"])
def test_a_stranger_is_given_no_cookie(proxy, path, password):
    assert "Set-Cookie" not in proxy.call(path, password=password).headers


def test_a_restart_shuts_out_a_removed_user(server):
    with laid_out(server) as proxy:
        with proxy.running():
            cookie = cookie_from(proxy)
            assert knock(proxy, cookie) == 101
        (proxy.folder / "secrets/passwords").write_text("")
        with proxy.running():
            assert knock(proxy, cookie) == 401


def test_nginx_does_not_start_without_a_key(server):
    with laid_out(server) as proxy:
        checked = subprocess.run([*proxy.command, "-t"], capture_output=True, text=True)
    assert checked.returncode == 1
    assert "socket-key" in checked.stderr


@pytest.mark.parametrize("key", ["", "short"])
def test_a_damaged_key_opens_nothing(server, key):
    with laid_out(server) as proxy:
        (proxy.folder / "scratch/socket-key").write_text(f'default "{key}";')
        with listener([*proxy.command, "-g", "daemon off;"], proxy.port, proxy.folder / "log"):
            assert knock(proxy, f"eroc_socket={key}") == 401
