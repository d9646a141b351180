"""Locks a data folder, and keeps a private file in it that says how to reach the running service."""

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

_INFO_FILE = "serve.json"
# Between runs the file is kept under this name, so that writing it needs no new space on a full disk.
_DRAFT_FILE = "serve.draft"
_SCRATCH_PREFIX = ".scratch-"
# When a service is killed, its scorer releases the lock a moment after its server does.
_LOCK_WAIT_S = 2.0


class InUse(CannotRun):
    pass


class ServiceInfo(msgspec.Struct):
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
    """Lock the folder for as long as the returned descriptor, or a child's copy of it, is open."""
    lock = open_lock(data)
    deadline = time.monotonic() + _LOCK_WAIT_S
    while not try_lock(lock):
        if time.monotonic() > deadline:
            os.close(lock)
            holder = f"process {info.pid}" if (info := read_service_info(data)) else "another process"
            raise InUse(
                f"the data folder {data} is in use by {holder}; stop that, or choose another with --data"
            )
        time.sleep(0.05)
    remove_service_info(data)
    for left_by_a_crash in data.glob(_SCRATCH_PREFIX + "*"):
        shutil.rmtree(left_by_a_crash, ignore_errors=True)
    return lock


@contextlib.contextmanager
def scratch(data: Path) -> Iterator[Path]:
    """Make a temporary folder on the same disk. The caller must hold the lock."""
    with tempfile.TemporaryDirectory(
        prefix=_SCRATCH_PREFIX, dir=data.absolute(), ignore_cleanup_errors=True
    ) as path:
        yield Path(path)


def is_in_use(data: Path) -> bool:
    lock = open_lock(data)
    try:
        return not try_lock(lock, fcntl.LOCK_SH)
    finally:
        os.close(lock)


def write_service_info(data: Path, info: ServiceInfo) -> None:
    try:
        with open(os.open(data / _DRAFT_FILE, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            file.truncate(file.write(msgspec.json.encode(info)))
        (data / _DRAFT_FILE).replace(data / _INFO_FILE)
    except OSError as error:
        raise CannotRun(f"cannot write to {data}: {error.strerror}; fix that and start again") from None


def read_service_info(data: Path) -> ServiceInfo | None:
    """The file may be left over from a crash, so trust it only while the folder is in use."""
    try:
        return msgspec.json.decode((data / _INFO_FILE).read_bytes(), type=ServiceInfo)
    except FileNotFoundError, msgspec.DecodeError:
        return None


def remove_service_info(data: Path) -> None:
    with contextlib.suppress(FileNotFoundError):
        (data / _INFO_FILE).replace(data / _DRAFT_FILE)
