"""Starting a real server, and finding the programs that tests need."""

import http.client
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import pytest

from eroc.locations import APP_ROOT


class Server(NamedTuple):
    url: str
    pid: int
    log: Path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def serving(folder, **environment):
    port, log = free_port(), folder / "log"
    environment = os.environ | {"EROC_MODEL": ""} | environment
    command = [sys.executable, "-m", "streamlit", "run", APP_ROOT / "app.py", f"--server.port={port}"]
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=environment, cwd=folder, stdout=output, stderr=output) as process,
    ):
        try:
            while not answers(port):
                assert process.poll() is None, log.read_text()
                time.sleep(0.1)
            yield Server(f"http://127.0.0.1:{port}", process.pid, log)
        finally:
            process.kill()


@contextmanager
def listener(command, port, log, **environment):
    """Runs any program that listens on the port, and afterwards stops it with all that it started."""
    options = {"env": os.environ | environment, "start_new_session": True}
    with log.open("a") as output, subprocess.Popen(command, stdout=output, stderr=output, **options) as process:
        try:
            while not listening(port):
                assert process.poll() is None, log.read_text()
                time.sleep(0.05)
            yield
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)


def listening(port):
    with socket.socket() as trial:
        return trial.connect_ex(("127.0.0.1", port)) == 0


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{names[0]} is not on the PATH")
    return found


def answers(port):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        try:
            connection.request("GET", "/api/v1/health")
        except ConnectionRefusedError:
            return False
        return b'"model"' in connection.getresponse().read()
