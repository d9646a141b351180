"""Room on the data folder's disk. Work that would not fit is refused before it begins, so that the service lives on."""

import contextlib
import errno
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..errors import Refused

MARGIN_BYTES = 64 << 20
"""For RocksDB to flush its write buffers, and for what other programs write between a check and our write."""
FULL_ERRNOS = (errno.ENOSPC, errno.EDQUOT)
_SHARED_MEMORY = Path("/dev/shm")


class DiskFull(Refused):
    def __init__(self, detail: str) -> None:
        super().__init__(f"the server's disk is full ({detail}); free some space and try again", 507)


def check_room(folder: Path, needed_bytes: int) -> None:
    if (free := shutil.disk_usage(folder).free) < needed_bytes:
        raise DiskFull(f"{free >> 20:,} MiB are left, and {-(-needed_bytes >> 20):,} are needed")


def check_room_for_events(data: Path, event_bytes: int, other_bytes: int = 0) -> None:
    check_room(data, MARGIN_BYTES + 4 * event_bytes + other_bytes)


@contextlib.contextmanager
def noticing_full_disk() -> Iterator[None]:
    """Turns the system's error for a full disk into `DiskFull`."""
    try:
        yield
    except OSError as error:
        if error.errno in FULL_ERRNOS:
            raise DiskFull(str(error.strerror).lower()) from None
        raise


def make_memory_folder(data: Path) -> Path:
    """A private folder in shared memory, for a service that starts on a full disk."""
    if not _SHARED_MEMORY.is_dir():
        raise DiskFull(f"and there is no {_SHARED_MEMORY} to serve from meanwhile")
    return Path(tempfile.mkdtemp(prefix=_prefix(data), dir=_SHARED_MEMORY))


def remove_memory_folders(data: Path) -> None:
    """Also those that a crash left behind. Hold the data folder's lock."""
    for folder in _SHARED_MEMORY.glob(_prefix(data) + "*"):
        shutil.rmtree(folder, ignore_errors=True)


def _prefix(data: Path) -> str:
    status = data.stat()
    return f"ripplerank-{status.st_dev}-{status.st_ino}-"
