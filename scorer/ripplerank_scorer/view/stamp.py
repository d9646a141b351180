"""The note that a clean stop leaves in the view's folder, so that the next start need not rebuild it.

The names in those files reach the store again, so every byte of them, and of the note, is under a checksum.
"""

from pathlib import Path

import crc32c
import msgspec

from ..disk.durable import sync_folder, write_durably
from ..graph.graph import Graph
from ..graph.saving import sent_values
from ..native.jit import BUILD

_NAME = "stamp"
_READ_BYTES = 1 << 20


class Stamp(msgspec.Struct):
    of: tuple[str, str, int]
    """The build, the store and the commit that the files belong to."""
    files: dict[str, tuple[int, int]]
    """The size and checksum of each."""
    kept: dict[str, bytes]
    sent: tuple[bytes, bytes]
    """What each node last sent."""


def leave_stamp(folder: Path, graph: Graph, store: str, commit: int) -> None:
    kept = graph.close()
    stamp = Stamp((BUILD, store, commit), _describe_files(folder), kept, sent_values(graph))
    packed = msgspec.msgpack.encode(stamp)
    write_durably(folder / _NAME, _checksum(packed) + packed)


def take_stamp(folder: Path, store: str, commit: int) -> Stamp | None:
    """The stamp, if the files are this commit's and whole. It is removed, as they are about to change."""
    path = folder / _NAME
    try:
        content = memoryview(path.read_bytes())
        path.unlink()
        sync_folder(folder)
        if content[:4] != _checksum(content[4:]):
            return None
        stamp = msgspec.msgpack.decode(content[4:], type=Stamp)
        is_current = stamp.of == (BUILD, store, commit) and stamp.files == _describe_files(folder)
        return stamp if is_current else None
    except OSError, msgspec.DecodeError:
        return None


def _checksum(content: bytes | memoryview) -> bytes:
    return crc32c.crc32c(content).to_bytes(4)


def _describe_files(folder: Path) -> dict[str, tuple[int, int]]:
    described = {}
    for path in folder.iterdir():
        with path.open("rb") as file:
            checksum = 0
            while part := file.read(_READ_BYTES):
                checksum = crc32c.crc32c(part, checksum)
            described[path.name] = file.tell(), checksum
    return described
