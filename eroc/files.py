"""Writing a file, or several in a folder, so that an interruption leaves the old ones whole."""

import errno
import json
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

Changes = dict[str, bytes | None]  # by path within a folder; None removes the file

STAGE = ".eroc-writing"
_OLD = "old"
_NEW = "new"
_SWITCH = "current"
_ENTRIES = "entries.json"
_NO_LINKS = (errno.EPERM, errno.EACCES, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL)


def write_whole(path: Path, content: bytes | str) -> None:
    data = content.encode() if isinstance(content, str) else content
    if path.exists() and not path.is_file():  # a pipe or a device must be written to, not replaced
        path.write_bytes(data)
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def locked(folder: Path, to_write: bool = False) -> Iterator[None]:
    """Wait for whoever is changing the folder; a writer waits for readers too. A lock ends with its process."""
    with ExitStack() as held:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):  # some network drives have no locks
                descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
                held.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX if to_write else fcntl.LOCK_SH)
        yield


@contextmanager
def changing(folder: Path) -> Iterator[Changes]:
    """Gives the folder to one writer, whose changes are then made all at once or not at all.

    The old and the new files are staged side by side. Each name becomes a link through one switch, which points at the
    old files; turning it is the only step that changes what any name holds. The links then become files again.
    Swapping the folder itself would not do: it may be a mount point or the working folder, and holds other files.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder, to_write=True):
        _settle(folder)  # after a run that was killed
        changes: Changes = {}
        yield changes
        try:
            _switch(folder, _stage(folder, changes))
        finally:
            _settle(folder)


def _stage(folder: Path, changes: Changes) -> list[str]:
    """Gives the entries that will change: files, and whole subfolders where those are new."""
    stage = folder / STAGE
    entries = list(dict.fromkeys(_entry(folder, name) for name in changes))
    for name, content in changes.items():
        namesake = folder / Path(name).name  # a copy set aside is as private as its original
        if content is not None:
            _write_like(namesake, stage / _NEW / name, content)
        if (folder / name).exists():
            _write_like(namesake, stage / _OLD / name, (folder / name).read_bytes())
            shutil.copystat(folder / name, stage / _OLD / name)
    write_whole(stage / _ENTRIES, json.dumps(entries))
    return entries


def _write_like(original: Path, path: Path, content: bytes) -> None:
    if original.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        shutil.copymode(original, path)
    write_whole(path, content)


def _entry(folder: Path, name: str) -> str:
    return next((str(parent) for parent in reversed(Path(name).parents) if not (folder / parent).exists()), name)


def _switch(folder: Path, entries: list[str]) -> None:
    stage = folder / STAGE
    try:
        (stage / _SWITCH).symlink_to(_OLD)
    except OSError as error:
        if error.errno not in _NO_LINKS:
            raise
        # These renames can be interrupted, so subfolders, which keep what is replaced, go first.
        for entry in sorted(entries, key=lambda entry: not (stage / _NEW / entry).is_dir()):
            _move(stage / _NEW / entry, folder / entry)
        return
    for entry in entries:
        _link(folder / entry, _through_switch(entry), stage)
    _link(stage / _SWITCH, Path(_NEW), stage)


def _through_switch(entry: str) -> Path:
    return Path(*[".."] * (len(Path(entry).parts) - 1), STAGE, _SWITCH, entry)


def _link(path: Path, target: Path, stage: Path) -> None:
    (stage / "link").symlink_to(target)
    (stage / "link").replace(path)


def _move(source: Path, path: Path) -> None:
    if not source.is_file():  # nothing, or a folder, which cannot be renamed over a link
        path.unlink(missing_ok=True)
    if source.exists():
        source.replace(path)


def _settle(folder: Path) -> None:
    """Put in each link's place what it leads to, whichever way the switch points."""
    stage = folder / STAGE
    if (stage / _SWITCH).is_symlink() and (stage / _ENTRIES).exists():
        for entry in json.loads((stage / _ENTRIES).read_bytes()):
            path = folder / entry
            if not os.path.lexists(path) or (path.is_symlink() and path.readlink() == _through_switch(entry)):
                _move(stage / _SWITCH / entry, path)
    if stage.exists():
        shutil.rmtree(stage)
