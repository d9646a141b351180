"""Writes that survive a power cut."""

import fcntl
import os
from pathlib import Path


def flush_drive(descriptor: int) -> None:
    """Make all that was synced to this file's drive durable.

    On macOS `fsync` leaves data in the drive's own cache, and only `F_FULLFSYNC` empties that. Other systems have
    no such call, and need none.
    """
    if command := getattr(fcntl, "F_FULLFSYNC", None):
        fcntl.fcntl(descriptor, command)


def write_durably(path: Path, content: bytes) -> None:
    """After a crash the file is either whole or as it was."""
    draft = path.with_suffix(".draft")
    with draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
        flush_drive(file.fileno())
    draft.replace(path)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Make a folder's entries durable, with every file in it that has been synced."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
        flush_drive(descriptor)
    finally:
        os.close(descriptor)
