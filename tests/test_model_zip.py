"""A model read straight from its zip."""

import zipfile

import pytest

import eroc
from eroc.errors import ErocError
from eroc.locations import DEMO_COHORT
from eroc.risk import folder


@pytest.fixture(scope="module")
def files(model):
    return folder.model_files(model)


def zipped(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path / "model.zip", "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path / "model.zip"


@pytest.mark.parametrize("root", ["", "our model/"])
def test_a_zip_opens_without_being_unpacked(model, files, tmp_path, root):
    path = zipped(tmp_path, {root + name: content for name, content in files.items()})
    assert eroc.load(path).byline == model.byline
    assert list(tmp_path.iterdir()) == [path]


def test_commands_take_a_zip(command, files, tmp_path, monkeypatch):
    path = zipped(tmp_path, files)
    assert command("predict", DEMO_COHORT, "--model", path)[0] == 0
    monkeypatch.setenv("EROC_MODEL", str(path))
    assert command("predict", DEMO_COHORT)[0] == 0
    path.write_bytes(path.read_bytes()[:-1000])
    status, _, said = command("predict", DEMO_COHORT)
    assert status == 2
    assert "neither a folder nor an undamaged zip" in said


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda files: {"notes.txt": b""}, "manifest.json is missing"),
        (lambda files: {"manifest.json": files["manifest.json"]}, "npz is missing"),
        (lambda files: files | {"old/manifest.json": b""}, "more than one model"),
        (lambda files: files | {next(iter(files)): b"other"}, "checksum does not match"),
    ],
)
def test_a_wrong_zip_is_refused(files, tmp_path, change, message):
    with pytest.raises(ErocError, match=message):
        eroc.load(zipped(tmp_path, change(files)))


def test_unpacking_is_bounded(files, tmp_path, monkeypatch):
    with pytest.raises(ErocError, match="unusual compression"):
        eroc.load(zipped(tmp_path, files, zipfile.ZIP_BZIP2))
    monkeypatch.setattr(folder, "_MOST_UNPACKED_BYTES", 1000)
    with pytest.raises(ErocError, match="far more than a model"):
        eroc.load(zipped(tmp_path, files))
