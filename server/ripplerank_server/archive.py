"""Packs and unpacks a backup, which is a zip of a data folder's manifest and store.

A zip's index is at its end and each member has a checksum, so a truncated or damaged file is detected.
"""

import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Generator
from pathlib import Path
from typing import Any

from ripplerank_scorer.disk.durable import sync_folder
from ripplerank_scorer.errors import CannotRun
from ripplerank_scorer.store.manifest import MANIFEST

_PART_BYTES = 1 << 20
_DAMAGE_ERRORS = (zipfile.BadZipFile, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError)


class _StreamBuffer(io.RawIOBase):
    """Collects what is written. It cannot seek, so `zipfile` never rewrites bytes that were already sent."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def write(self, data: Any) -> int:
        self._parts.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)


def pack(folder: Path) -> Generator[bytes]:
    """Yield the zip in parts. The store is already compressed, so its files are not compressed again."""
    out = _StreamBuffer()
    with zipfile.ZipFile(out, "w") as archive:
        for path in _files(folder):
            entry = zipfile.ZipInfo.from_file(path, path.relative_to(folder))
            with path.open("rb") as file, archive.open(entry, "w") as member:
                while part := file.read(_PART_BYTES):
                    member.write(part)
                    yield out.take()
    yield out.take()


def unpack(source: Path, folder: Path) -> None:
    """Returns once the files are on disk. Raises `CannotRun` unless the source is a whole backup."""
    try:
        with zipfile.ZipFile(source) as archive:
            members = archive.infolist()
            if MANIFEST not in archive.namelist():
                raise CannotRun(f"{source} is not a backup; give a file that `ripplerank backup` wrote")
            if any(member.header_offset < 0 for member in members):
                raise zipfile.BadZipFile("bytes are missing")
            archive.extractall(folder)
    except _DAMAGE_ERRORS as error:
        raise CannotRun(
            f"{source} is cut off, damaged or not a backup ({error}); "
            "give a whole file that `ripplerank backup` wrote, or use `import` for an export"
        ) from None
    for path in _files(folder):
        with path.open("rb") as file:
            os.fsync(file.fileno())
    for path in filter(Path.is_dir, folder.iterdir()):
        sync_folder(path)


def _files(folder: Path) -> list[Path]:
    return sorted(filter(Path.is_file, folder.rglob("*")))
