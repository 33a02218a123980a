"""A web server on loopback for the length of a benchmark."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import NamedTuple

import simulator
from timing import EROC, resident_bytes

PATIENCE = 90  # seconds, for any one step
SERVE = [EROC, "serve", "--port"]


class Server(NamedTuple):
    url: str
    pid: int
    launched: float  # by time.perf_counter

    def megabytes(self) -> float:
        """With any worker it has."""
        return resident_bytes(self.pid) / 1e6


@contextmanager
def serving(command: Sequence[object] = SERVE, **environment: str) -> Iterator[Server]:
    """`command` is given a free port as its last word. EROC serves the reference model."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    words, variables = [*map(str, command), str(port)], os.environ | {"EROC_MODEL": ""} | environment
    with tempfile.TemporaryFile("w+") as log:
        launched, started = time.perf_counter(), False
        with subprocess.Popen(words, env=variables, stdout=log, stderr=log) as process:
            try:
                while process.poll() is None and time.perf_counter() < launched + PATIENCE and not started:
                    time.sleep(0.01)
                    started = _answers(port)
                if started:
                    yield Server(f"http://127.0.0.1:{port}", process.pid, launched)
            finally:
                process.kill()
                log.seek(0)
                if failed := "Traceback" in (text := log.read()) or not started:
                    print(text, file=sys.stderr)
    if failed:
        sys.exit(f"{words} failed.")


def cohort_file(rows: int, seed: int) -> bytes:
    """Simulated patients with outcomes, which serve as a list too."""
    return simulator.simulate(rows, seed).drop(columns="true_risk").to_csv(index=False).encode()


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def _answers(port: int) -> bool:
    with closing(HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as connection:
        try:
            connection.request("GET", "/_stcore/health")
            return connection.getresponse().status == 200
        except ConnectionError:
            return False
