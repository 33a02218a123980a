"""A folder changes whole or not at all, keeps what it replaces, and is never a command's own input."""

import errno
import itertools
import json
import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

import eroc
from eroc import files
from eroc.cli import validate
from eroc.locations import DEMO_COHORT, REFERENCE_MODEL
from eroc.risk.folder import with_version
from eroc.risk.uncertainty import Uncertainty
from eroc.workflows.folders import write_files, write_model

BEFORE = {"a": b"old", "gone": b"old", "mine": b"mine", "previous/1/a": b"older"}
CHANGES = {"a": b"new", "added": b"new", "gone": None, "previous/2/a": b"old"}
AFTER = {name: content for name, content in (BEFORE | CHANGES).items() if content}


def seen(folder):
    paths = [Path(root, name) for root, _, names in os.walk(folder, followlinks=True) for name in names]
    shown = [path for path in paths if path.exists() and files.STAGE not in path.parts]
    return {str(path.relative_to(folder)): path.read_bytes() for path in shown}


def change(folder, changes):
    with files.changing(folder) as wanted:
        wanted.update(changes)


def before_each_step(patch, action):
    for name in ("fsync", "replace", "symlink", "unlink"):
        real = getattr(os, name)
        patch.setattr(os, name, lambda *args, real=real, **options: action() or real(*args, **options))


def variant(model, factor):
    return with_version(replace(model, uncertainty=Uncertainty(factor * model.uncertainty.draws)))


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(REFERENCE_MODEL, tmp_path / "model")


def test_a_kill_at_any_step_leaves_the_old_or_the_new_and_the_next_run_tidies_up(tmp_path, monkeypatch):
    folder = tmp_path / "out"
    change(folder, BEFORE)
    left = []
    with monkeypatch.context() as patch:
        symlink = os.symlink

        def copy_as_left():
            with monkeypatch.context() as copying:
                copying.setattr(os, "symlink", symlink)
                left.append(shutil.copytree(folder, tmp_path / str(len(left)), symlinks=True))

        before_each_step(patch, copy_as_left)
        change(folder, CHANGES)
    assert (seen(left[0]), seen(left[-1])) == (BEFORE, AFTER)
    for copy in left:
        state = seen(copy)
        # A subfolder replaces its link in two steps; between them, it waits in the stage.
        waiting = {"previous/2/a": b"old"} if (copy / files.STAGE / "current/previous/2").exists() else {}
        assert state | waiting in (BEFORE, AFTER)
        change(copy, {})
        assert seen(copy) == state | waiting
        assert not any(path.is_symlink() or path.name == files.STAGE for path in copy.rglob("*"))


def test_a_failure_at_any_step_leaves_the_old_or_the_new(tmp_path, monkeypatch):
    for failing in range(45):
        folder = tmp_path / str(failing)
        change(folder, BEFORE)
        steps = itertools.count(-failing)

        def fail(steps=steps):
            if next(steps) == 0:
                raise OSError(errno.ENOSPC, "No space left on device")

        with monkeypatch.context() as patch:
            before_each_step(patch, fail)
            try:
                change(folder, CHANGES)
            except OSError:
                allowed = [BEFORE, AFTER]
            else:
                allowed = [AFTER]
        change(folder, {})
        assert seen(folder) in allowed


def test_a_drive_without_links_is_written_too(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "symlink", refuse)
    change(tmp_path, BEFORE)
    change(tmp_path, CHANGES)
    assert seen(tmp_path) == AFTER


def test_concurrent_runs_lose_no_model_and_a_reader_always_gets_one(folder, model):
    models = [variant(model, factor) for factor in (2, 3, 4, 5)]
    versions = {each.version for each in [model, *models]}
    with ThreadPoolExecutor(4) as pool:
        runs = [pool.submit(write_model, folder, each, {"metrics.json": each.version.encode()}) for each in models]
        while not all(run.done() for run in runs):
            assert eroc.load(folder).version in versions
    assert [run.exception() for run in runs] == [None] * 4
    kept = {eroc.load(each).version: each for each in [folder, *(folder / "previous").iterdir()]}
    assert kept.keys() == versions
    assert all((kept[each.version] / "metrics.json").read_text() == each.version for each in models)


def test_update_keeps_the_model_that_it_replaces_and_says_so(command, folder, model, tmp_path):
    (folder / "report.html").write_text("old")
    (folder / "report.html").chmod(0o600)
    before = seen(folder)
    status, _, messages = command("update", DEMO_COHORT, "--out", folder, "--method", "intercept")
    kept = folder / "previous" / model.version
    assert status == 0
    assert f"is kept in {kept}" in messages
    assert seen(kept) | {DEMO_COHORT.name: (folder / DEMO_COHORT.name).read_bytes()} == before
    assert {stat.S_IMODE((each / "report.html").stat().st_mode) for each in (folder, kept)} == {0o600}
    zipped = shutil.make_archive(tmp_path / "zipped", "zip", folder)
    assert eroc.load(zipped).version == eroc.load(folder).version != model.version


def test_a_model_kept_twice_overwrites_nothing_and_a_rebuild_keeps_none(tmp_path, model):
    write_model(tmp_path, variant(model, 2), {"report.html": b"stale"})
    write_model(tmp_path, model, {"metrics.json": b"1"}, keep_previous=False)
    assert not {"previous", "report.html"} & {path.name for path in tmp_path.iterdir()}
    for metrics in (b"2", b"3", b"3"):
        write_model(tmp_path, model, {"metrics.json": metrics})
    assert sorted(path.read_bytes() for path in tmp_path.glob("previous/*/metrics.json")) == [b"1", b"2"]


def test_a_new_report_sets_the_old_signature_aside(tmp_path):
    report = {"report.html": b"", "metrics.json": b""}
    write_files(tmp_path, report | {"signature.json": b"pairs"})
    write_files(tmp_path, {"scores.csv": b""})
    assert (tmp_path / "signature.json").exists()
    write_files(tmp_path, report)
    assert [path.parent.parent.name for path in tmp_path.rglob("signature.json")] == ["previous"]


def test_a_report_is_not_written_over_a_model_that_came_meanwhile(folder):
    with pytest.raises(eroc.ErocError, match="holds a model"):
        write_files(folder, {"report.html": b""})


@pytest.mark.parametrize(
    ("verb", "option", "name"),
    [
        ("train", "--study", "report.html"),
        ("update", "--mapping", "metrics.json"),
        ("validate", "--mapping", "metrics.json"),
        ("markers", "--test", "predictions.csv"),
        ("markers", "--cohort", "predictions.csv"),
        ("markers", "--signature", "scores.csv"),
        ("predict", "--mapping", "mapping.json"),
    ],
)
def test_no_command_overwrites_an_input(command, tmp_path, verb, option, name):
    content = (Path(eroc.__file__).parent / "study/eroc.toml").read_text() if option == "--study" else json.dumps({})
    (tmp_path / name).write_text(content)
    out = tmp_path / name if verb == "predict" else tmp_path
    outcome = ["--outcome", "early_recurrence"] if verb == "markers" else []
    status, _, messages = command(verb, DEMO_COHORT, option, tmp_path / name, "--out", out, *outcome)
    assert (status, (tmp_path / name).read_text()) == (2, content)
    assert "is the input file" in messages


def test_no_command_overwrites_its_model(command, folder):
    before = seen(folder)
    for verb, out in [("predict", folder / "manifest.json"), ("update", folder)]:
        assert command(verb, DEMO_COHORT, "--model", folder, "--out", out)[0] == 2
    assert seen(folder) == before


def test_predict_leaves_its_output_alone_when_it_scored_nothing(command, patient, tmp_path):
    patient(age=400).to_csv(tmp_path / "in.csv", index=False)
    (tmp_path / "out.csv").write_text("yesterday's")
    status, _, messages = command("predict", tmp_path / "in.csv", "--out", tmp_path / "out.csv")
    assert (status, (tmp_path / "out.csv").read_text()) == (2, "yesterday's")
    assert "Nothing was written" in messages


def test_an_unexpected_error_is_not_taken_for_refused_rows(command, monkeypatch, tmp_path):
    monkeypatch.setattr(validate, "run", lambda _: 1 / 0)
    status, _, messages = command("validate", DEMO_COHORT, "--out", tmp_path)
    assert status == 2
    assert "ZeroDivisionError" in messages
