"""Growable arrays that compiled code reaches through one record.

A column is a header in that record: an address, a capacity and a count of rows in use. Compiled code never
grows a column. Python reserves room before each call, and room that is never written costs no memory.
"""

import contextlib
import mmap
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from .jit import inline, rows
from .records import Array, Column, Record

# Addresses that are only reserved must not count against the machine's memory.
_NO_RESERVE = 0x4000 if sys.platform == "linux" else 0
_HUGE_PAGES_FROM_BYTES = 8 << 20


@inline
def append(column: Column[int], value: int) -> None:
    rows(column)[column.used] = value
    column.used += 1


@inline
def new_row[T](column: Column[T]) -> T:
    column.used += 1
    return rows(column)[column.used - 1]


class InMemory:
    def grow(self, old: Array, size_bytes: int) -> mmap.mmap:
        """A mapping of at least this size, which begins with the bytes of `old`."""
        return self.replace(
            2 * size_bytes, lambda new: np.copyto(np.frombuffer(new, old.dtype, len(old)), old)
        )

    def replace(self, size_bytes: int, fill: Callable[[mmap.mmap], None]) -> mmap.mmap:
        """A zeroed mapping that takes the old one's place once it is filled."""
        memory = mmap.mmap(-1, size_bytes, flags=mmap.MAP_PRIVATE | _NO_RESERVE)
        if sys.platform == "linux" and size_bytes >= _HUGE_PAGES_FROM_BYTES:
            with contextlib.suppress(OSError):  # A system without huge pages is slower, and no less right.
                memory.madvise(mmap.MADV_HUGEPAGE)
        fill(memory)
        return memory


class InFile:
    """A file that other processes may map too. `moved` is called whenever they must map it again."""

    def __init__(self, path: Path, moved: Callable[[], None] = lambda: None) -> None:
        self._path = path
        self._moved = moved

    def grow(self, old: Array, size_bytes: int) -> mmap.mmap:
        memory = map_file(self._path, size_bytes + size_bytes // 4)
        self._moved()
        return memory

    def replace(self, size_bytes: int, fill: Callable[[mmap.mmap], None]) -> mmap.mmap:
        draft = self._path.with_suffix(".draft")
        draft.unlink(missing_ok=True)
        memory = map_file(draft, size_bytes)
        fill(memory)
        draft.replace(self._path)
        self._moved()
        return memory


class InScratchFile(InMemory):
    """A nameless file, for rows that are seldom read: the system may page them out without swap."""

    def __init__(self, folder: Path) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115

    def grow(self, old: Array, size_bytes: int) -> mmap.mmap:
        self._file.truncate(2 * size_bytes)
        return mmap.mmap(self._file.fileno(), 0)


Backing = InMemory | InFile
"""Where a column's bytes live."""


def map_file(path: Path, at_least_bytes: int = 0) -> mmap.mmap:
    """Map a whole file for reading and writing, creating or lengthening it if need be.

    Its blocks are allocated at once. On a full disk that raises `OSError`, whereas touching a hole in a mapped
    file would kill the process.
    """
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        if (size := os.fstat(descriptor).st_size) < at_least_bytes:
            if sys.platform == "linux":
                os.posix_fallocate(descriptor, size, at_least_bytes - size)
            os.ftruncate(descriptor, at_least_bytes)
        return mmap.mmap(descriptor, 0)
    finally:
        os.close(descriptor)


class ColumnHandle:
    """Python's handle on a column. Its arrays are views: do not keep one across a `reserve`."""

    def __init__(self, record: Array, backing: Backing) -> None:
        self._header = record.view(np.uint8)[:24].view(np.int64).data
        self.backing = backing
        self.all: Array = np.zeros(0, record.dtype["sample"])
        """Every row, in use or not."""

    @property
    def used(self) -> int:
        return self._header[2]

    @used.setter
    def used(self, count: int) -> None:
        self._header[2] = count

    @property
    def rows(self) -> Array:
        """The rows in use."""
        return self.all[: self._header[2]]

    def reserve(self, size: int, *, keep: int | None = None) -> None:
        """Have room for this many rows in all, keeping the first `keep`: by default, those in use."""
        if size > len(self.all) or not len(self.all):
            kept = self.rows if keep is None else self.all[:keep]
            self.attach(self.backing.grow(kept, max(size, 1024) * self.all.itemsize))

    def attach(self, memory: mmap.mmap) -> None:
        self.all = np.frombuffer(memory, self.all.dtype, len(memory) // self.all.itemsize)
        self._header[0] = self.all.ctypes.data
        self._header[1] = len(self.all)


class State:
    """One record of columns and counters, nested to any depth. Columns are named by path: `names.slots`."""

    def __init__(self, record: type[Record], backing: Callable[[str], Backing]) -> None:
        self.state: Array = np.zeros(1, record.dtype)
        """What a kernel takes. Its only row is the record."""
        self.record: np.void = self.state[0]
        self.columns = {name: ColumnHandle(part, backing(name)) for name, part in _columns(self.state, "")}

    def __getitem__(self, name: str) -> ColumnHandle:
        return self.columns[name]

    def part(self, name: str) -> Array:
        """A nested record, in the form that a kernel takes."""
        part = self.state
        for field in name.split("."):
            part = part[field]
        return part


def _columns(record: Array, prefix: str) -> Iterator[tuple[str, Array]]:
    for name in record.dtype.names or ():
        if "sample" in (record.dtype[name].names or ()):
            yield prefix + name, record[name]
        elif record.dtype[name].names:
            yield from _columns(record[name], f"{prefix}{name}.")
