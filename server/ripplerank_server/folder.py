"""Who runs on a data folder: a lock, and an owner-only note of where to find the service that holds it."""

import contextlib
import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec

from ripplerank_scorer.errors import CannotRun

_NOTE = "serve.json"
# The note's file is kept under this name between runs, so that writing it needs no room on a full disk.
_DRAFT = "serve.draft"
_SCRATCH = ".scratch-"
# The scorer of a service that was killed lets go a moment after its server does.
_LOCK_WAIT_S = 2.0


class InUse(CannotRun):
    pass


class Running(msgspec.Struct):
    url: str
    token: str
    pid: int


def open_lock(data: Path, name: str = "lock") -> int:
    try:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        return os.open(data / name, os.O_RDWR | os.O_CREAT, 0o600)
    except OSError as error:
        raise CannotRun(
            f"cannot use {data} as the data folder: {error.strerror}; choose another with --data"
        ) from None


def try_lock(descriptor: int, kind: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def lock_folder(data: Path) -> int:
    """Take the folder for as long as the returned descriptor, or a child's copy of it, is open."""
    lock = open_lock(data)
    deadline = time.monotonic() + _LOCK_WAIT_S
    while not try_lock(lock):
        if time.monotonic() > deadline:
            os.close(lock)
            holder = f"process {running.pid}" if (running := read_note(data)) else "another process"
            raise InUse(
                f"the data folder {data} is in use by {holder}; stop that, or choose another with --data"
            )
        time.sleep(0.05)
    remove_note(data)
    for left_by_a_crash in data.glob(_SCRATCH + "*"):
        shutil.rmtree(left_by_a_crash, ignore_errors=True)
    return lock


@contextlib.contextmanager
def scratch(data: Path) -> Iterator[Path]:
    """A temporary folder on the same disk, for whoever holds the lock."""
    with tempfile.TemporaryDirectory(
        prefix=_SCRATCH, dir=data.absolute(), ignore_cleanup_errors=True
    ) as path:
        yield Path(path)


def is_in_use(data: Path) -> bool:
    lock = open_lock(data)
    try:
        return not try_lock(lock, fcntl.LOCK_SH)
    finally:
        os.close(lock)


def write_note(data: Path, running: Running) -> None:
    try:
        with open(os.open(data / _DRAFT, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            file.truncate(file.write(msgspec.json.encode(running)))
        (data / _DRAFT).replace(data / _NOTE)
    except OSError as error:
        raise CannotRun(f"cannot write to {data}: {error.strerror}; fix that and start again") from None


def read_note(data: Path) -> Running | None:
    """It may be left over from a crash, so trust it only while the folder is in use."""
    try:
        return msgspec.json.decode((data / _NOTE).read_bytes(), type=Running)
    except FileNotFoundError, msgspec.DecodeError:
        return None


def remove_note(data: Path) -> None:
    with contextlib.suppress(FileNotFoundError):
        (data / _NOTE).replace(data / _DRAFT)
