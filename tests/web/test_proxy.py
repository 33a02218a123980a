"""deploy/nginx.conf in a real nginx, changed only in its two addresses and its scratch folder."""

import base64
import http.client
import io
import json
import re
import socket
import ssl
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pytest
from playwright.sync_api import expect
from servers import free_port, program, serving
from test_list_page import download

from eroc.locations import APP_ROOT, DEMO_COHORT

MARKER, USER, PASSWORD = "zqmarker", "clinician", "only-for-this-test"


class Proxy(NamedTuple):
    port: int
    folder: Path

    def call(self, path, body=None, password=PASSWORD):
        trust = ssl.create_default_context(cafile=self.folder / "secrets/eroc.crt")
        login = {"Authorization": "Basic " + base64.b64encode(f"{USER}:{password}".encode()).decode()}
        with closing(http.client.HTTPSConnection("127.0.0.1", self.port, context=trust, timeout=60)) as connection:
            connection.request("POST" if body else "GET", path, body, login if password else {})
            response = connection.getresponse()
            return response.status, response.read()

    def scratch_stamps(self):
        """nginx unlinks a temporary file at once, but its folder's time stamp still tells."""
        return {path.name: path.stat().st_mtime_ns for path in (self.folder / "scratch").iterdir()}


@pytest.fixture(scope="module")
def nginx():
    return program("nginx", "/usr/sbin/nginx")


@pytest.fixture(scope="module")
def server(nginx, tmp_path_factory):
    base = re.search(r"STREAMLIT_SERVER_BASE_URL_PATH: (\S+)", (APP_ROOT / "compose.yaml").read_text())[1]
    with serving(tmp_path_factory.mktemp("server"), STREAMLIT_SERVER_BASE_URL_PATH=base) as server:
        yield server


def lay_out(folder, port, server):
    folder.chmod(0o755)  # nginx's workers run as nobody
    for name in "secrets", "scratch":
        (folder / name).mkdir()
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=eroc -addext subjectAltName=IP:127.0.0.1"
    files = ["-keyout", folder / "secrets/eroc.key", "-out", folder / "secrets/eroc.crt"]
    subprocess.run(["openssl", *certificate.split(), *files], check=True, capture_output=True)
    hashed = subprocess.check_output(["openssl", "passwd", "-6", PASSWORD], text=True)
    (folder / "secrets/passwords").write_text(f"{USER}:{hashed}")
    text = (APP_ROOT / "deploy/nginx.conf").read_text()
    for shipped, here in {
        "/tmp/": f"{folder}/scratch/",
        "listen 8443": f"listen 127.0.0.1:{port}",
        "server eroc:8501": f"server {server.url.removeprefix('http://')}",
    }.items():
        assert shipped in text
        text = text.replace(shipped, here)
    (folder / "nginx.conf").write_text(text)


def listening(port):
    with socket.socket() as trial:
        return trial.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def running(nginx, server):
    with tempfile.TemporaryDirectory() as name:
        proxy = Proxy(free_port(), folder := Path(name))
        lay_out(folder, proxy.port, server)
        command = [nginx, "-e", "stderr", "-c", folder / "nginx.conf", "-g", "daemon off;"]
        with (folder / "log").open("a") as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
            try:
                while not listening(proxy.port):
                    assert process.poll() is None, (folder / "log").read_text()
                    time.sleep(0.05)
                proxy.call("/")  # answered only once start-up has made its files
                yield proxy
            finally:
                process.terminate()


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
    status, body = proxy.call("/eroc/api/v1/predict", json.dumps({"patients": patients}))
    assert status == 200
    risks = [result["risk"] for result in json.loads(body)["results"]]
    assert risks == pytest.approx(reference.predict(pd.DataFrame(patients)).risk.tolist())
    assert [proxy.call(path)[0] for path in ("/eroc/api/v1/mistyped", "/api/v1/health")] == [404, 404]


def test_a_list_goes_up_and_comes_back_in_a_browser(proxy, browser, reference):
    frame = pd.read_csv(DEMO_COHORT, dtype=str, nrows=100).assign(note=MARKER * 1500)
    content, base, sockets = frame.to_csv(index=False).encode(), f"127.0.0.1:{proxy.port}", []
    assert len(content) > 2**20
    login = {"username": USER, "password": PASSWORD}
    with closing(browser.new_page(ignore_https_errors=True, http_credentials=login)) as page:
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
