"""Heavy jobs, in real processes."""

import os
import subprocess
import sys
import time
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial

import psutil
import pytest

from eroc.errors import ErocError
from eroc.web.server.jobs import FAILED, Job, JobFailedError


def outcome(task):
    job = Job(task)
    return job.future.result(60)


def test_a_job_has_a_low_priority_process_that_ends_with_it():
    worker, niceness = outcome(lambda: (os.getpid(), os.nice(0)))
    assert niceness == 19
    assert not psutil.pid_exists(worker)


def test_failures_are_calm_and_log_no_values(capfd, caplog):
    def refuse():
        raise ErocError("Too few events")

    for task in (lambda: os._exit(1), lambda: print("SIM-001", flush=True) or int("SIM-001")):
        with pytest.raises(JobFailedError, match=FAILED):
            outcome(task)
    with pytest.raises(ErocError, match="Too few events") as refusal:
        outcome(refuse)
    assert not isinstance(refusal.value, JobFailedError)
    assert "ValueError" in caplog.text
    assert "SIM-001" not in caplog.text + "".join(capfd.readouterr())


def test_jobs_take_turns_and_unwanted_ones_are_dropped(tmp_path):
    running = Job(partial(time.sleep, 600))
    cleared, left = Job((tmp_path / "a").touch), Job((tmp_path / "b").touch, lambda: False)
    last = Job(lambda: 7)
    assert last.queued
    futures = [running.future, cleared.future, left.future]
    del cleared
    time.sleep(0.1)
    del running
    assert last.future.result(60) == 7
    assert all(isinstance(future.exception(), CancelledError) for future in futures)
    assert not list(tmp_path.iterdir())


def test_the_worker_ends_with_the_server(tmp_path):
    script = """
import os, pathlib, sys, time
from eroc.web.server.jobs import Job
mark = pathlib.Path(sys.argv[1])
job = Job(lambda: ((mark / str(os.getpid())).touch(), time.sleep(60)))
job.future.result()
"""
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], stderr=subprocess.DEVNULL) as server:
        while not (marks := list(tmp_path.iterdir())):
            assert server.poll() is None
            time.sleep(0.05)
        worker = psutil.Process(int(marks[0].name))
        server.kill()
    with suppress(psutil.NoSuchProcess):
        for _ in range(200):
            if worker.status() == psutil.STATUS_ZOMBIE:
                return
            time.sleep(0.05)
        pytest.fail("The worker outlived the server")
