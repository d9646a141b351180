"""Opens a zip file, but only in a child process under limits on time and memory.

`zipfile` holds the whole index in memory, and how much one read unpacks is up to the file's own headers.
"""

import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import IO, Any

from ...worker import OverMemory, OverTime, Worker
from ..report import BadFile, Damaged

MAX_MEMBERS = 10_000
# A workbook's strings are all read, and held, before its first row, so both limits grow with the file.
BASE_SECONDS = 30
SECONDS_PER_MIB = 10
BASE_MEMORY_BYTES = 512 << 20
MEMORY_PER_BYTE = 40
MAX_MEMORY_BYTES = 4 << 30
_INDEX_ENTRY = b"PK\x01\x02"
_COPY_BYTES = 1 << 20
_FIX = "unpack it, or save it as CSV"


class ZipArchive(Worker):
    """The child process that may open the file at `path`. A call that passes a limit raises `BadFile`."""

    def __init__(self, path: str, packed_bytes: int) -> None:
        self.path = path
        self.packed_bytes = packed_bytes
        self._max_seconds = BASE_SECONDS + SECONDS_PER_MIB * (packed_bytes >> 20)
        self._max_memory_bytes = min(BASE_MEMORY_BYTES + MEMORY_PER_BYTE * packed_bytes, MAX_MEMORY_BYTES)
        super().__init__(self._max_seconds, self._max_memory_bytes)

    def receive(self) -> Any:
        try:
            return super().receive()
        except OverTime:
            raise BadFile(f"reading it stalled for {self._max_seconds:,} seconds; {_FIX}") from None
        except OverMemory:
            limit = self._max_memory_bytes >> 20
            raise BadFile(f"reading it needs over {limit:,} MiB of memory; {_FIX}") from None


def copy_zip(read: Callable[[int], bytes], copy: IO[bytes]) -> None:
    """Copy the file and count the entries of its index, since the count that it states may be false."""
    members = 0
    while block := read(_COPY_BYTES):
        members += block.count(_INDEX_ENTRY)
        if members > MAX_MEMBERS:
            raise BadFile(f"it is an archive of over {MAX_MEMBERS:,} files; {_FIX}")
        copy.write(block)
    copy.flush()


@contextmanager
def failing_as(fault: Callable[[Exception], BadFile]) -> Iterator[None]:
    """Turn any error into `fault(error)`. A damaged file can make the readers raise nearly anything."""
    try:
        yield
    except BadFile, MemoryError:
        raise
    except Exception as error:
        raise fault(error) from None


def list_contents(path: str) -> tuple[list[str], int]:
    """Return the files' names and their stated total size. `zipfile` never unpacks more than is stated."""
    no_index = Damaged("the zip or .xlsx file has lost its index")
    with failing_as(lambda _: no_index), zipfile.ZipFile(path) as file:
        members = file.infolist()
    names = [m.filename for m in members if not m.is_dir() and not m.filename.startswith("__MACOSX/")]
    return names, sum(member.file_size for member in members)


def read_member(path: str, name: str, size: int) -> bytes:
    """Return the next bytes of one member."""
    with failing_as(unpacking_fault):
        return _open_member(path, name).read(size)


def unpacking_fault(error: Exception) -> BadFile:
    if isinstance(error, RuntimeError):
        return BadFile("the archive is encrypted or packed in an unusual way; unpack it first")
    return Damaged.by(error)


@cache
def _open_member(path: str, name: str) -> IO[bytes]:
    return zipfile.ZipFile(path).open(name)
