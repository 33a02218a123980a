"""deploy/nginx.conf in a real nginx, changed only in its two addresses and its scratch folder."""

import base64
import http.client
import re
import ssl
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from servers import free_port, listener, program, serving

from eroc.locations import APP_ROOT

USER = "clinician"
PASSWORD = "only-for-this-test"
LOGIN = {"ignore_https_errors": True, "http_credentials": {"username": USER, "password": PASSWORD}}


class Answer(NamedTuple):
    status: int
    body: bytes
    headers: http.client.HTTPMessage


class Proxy(NamedTuple):
    port: int
    folder: Path

    @property
    def url(self):
        return f"https://127.0.0.1:{self.port}/eroc"

    @property
    def command(self):
        return [program("nginx", "/usr/sbin/nginx"), "-e", "stderr", "-c", self.folder / "nginx.conf"]

    def running(self):
        return listener(["sh", self.folder / "start-nginx.sh", *self.command], self.port, self.folder / "log")

    def call(self, path, body=None, password=PASSWORD, headers=()):
        trust = ssl.create_default_context(cafile=self.folder / "secrets/eroc.crt")
        login = {"Authorization": "Basic " + base64.b64encode(f"{USER}:{password}".encode()).decode()}
        with closing(http.client.HTTPSConnection("127.0.0.1", self.port, context=trust, timeout=60)) as connection:
            connection.request("POST" if body else "GET", path, body, dict(headers) | (login if password else {}))
            response = connection.getresponse()
            return Answer(response.status, response.read(), response.headers)

    def scratch_stamps(self):
        """nginx unlinks a temporary file at once, but its folder's time stamp still tells."""
        return {path.name: path.stat().st_mtime_ns for path in (self.folder / "scratch").iterdir()}


def serving_as_composed(folder):
    base = re.search(r"STREAMLIT_SERVER_BASE_URL_PATH: (\S+)", (APP_ROOT / "compose.yaml").read_text())[1]
    return serving(folder, STREAMLIT_SERVER_BASE_URL_PATH=base)


@contextmanager
def laid_out(server):
    """A proxy for the server, not yet running."""
    with tempfile.TemporaryDirectory() as name:
        proxy = Proxy(free_port(), Path(name))
        proxy.folder.chmod(0o755)  # nginx's workers run as nobody
        (proxy.folder / "scratch").mkdir()
        _make_secrets(proxy.folder / "secrets")
        scratch = {"/tmp/": f"{proxy.folder}/scratch/"}
        addresses = {
            "listen 8443": f"listen 127.0.0.1:{proxy.port}",
            "server eroc:8501": f"server {server.url.removeprefix('http://')}",
        }
        _copy("nginx.conf", proxy.folder, scratch | addresses)
        _copy("start-nginx.sh", proxy.folder, scratch)
        yield proxy


def _make_secrets(folder):
    folder.mkdir()
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=eroc -addext subjectAltName=IP:127.0.0.1"
    files = ["-keyout", folder / "eroc.key", "-out", folder / "eroc.crt"]
    subprocess.run(["openssl", *certificate.split(), *files], check=True, capture_output=True)
    hashed = subprocess.check_output(["openssl", "passwd", "-6", PASSWORD], text=True)
    (folder / "passwords").write_text(f"{USER}:{hashed}")


def _copy(name, folder, changes):
    text = (APP_ROOT / "deploy" / name).read_text()
    for shipped, here in changes.items():
        assert shipped in text
        text = text.replace(shipped, here)
    (folder / name).write_text(text)
