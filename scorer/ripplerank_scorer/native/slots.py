"""A hash index from a 31-bit tag to the ids that may match. The caller compares the keys.

Open addressing, with one 64-bit store for each change, so that another process may read while we write. A slot is
a tag and an id, 0 if never used, or `_REMOVED`. The column's `used` counts all but the slots that were never used.
"""

import mmap

import numpy as np

from .columns import ColumnHandle
from .jit import inline, kernel, prefetch, rows
from .records import Array, ArrayOf, Column

_REMOVED = 1
_MAX_LOAD, _LOAD_AFTER_REBUILD = 0.8, 0.5


def reserve_slots(slots: ColumnHandle, extra: int) -> None:
    """Make room for this many more ids, rebuilding the index if it would grow slow."""
    if slots.used + extra < _MAX_LOAD * len(slots.all):
        return
    old = slots.all
    live = _count_live(old)

    def fill(memory: mmap.mmap) -> None:
        _rehash(old, np.frombuffer(memory, np.int64))

    slots.attach(slots.backing.replace(8 * int((live + extra + 512) / _LOAD_AFTER_REBUILD), fill))
    slots.used = live


@inline
def scramble(value: int) -> int:
    value = (value ^ ((value >> 32) & 0xFFFFFFFF)) * 0x2545F4914F6CDD1D
    return value ^ ((value >> 29) & 0x7FFFFFFFF)


@inline
def tag_of(hashed: int) -> int:
    return max(((hashed * 0x5851F42D4C957F2D) >> 33) & 0x7FFFFFFF, 1)


@inline
def home(slots: Column[int], tag: int) -> int:
    return int((tag * slots.size) >> 31)


@inline
def prefetch_slot(slots: Column[int], tag: int) -> None:
    prefetch(rows(slots), home(slots, tag))


@inline
def candidate(slots: Column[int], tag: int, at: int) -> tuple[int, int]:
    """The next id with this tag from a position on, or -1, and the position to go on from."""
    table = rows(slots)
    while True:
        slot = table[at]
        at = at + 1 if at + 1 < len(table) else 0
        if slot >> 32 == tag:
            return slot & 0xFFFFFFFF, at
        if slot == 0:
            return -1, at


@inline
def insert(slots: Column[int], tag: int, id: int) -> None:
    slots.used += _place(rows(slots), tag << 32 | id)


@inline
def remove(slots: Column[int], tag: int, id: int) -> None:
    table = rows(slots)
    at = home(slots, tag)
    while table[at] != tag << 32 | id:
        at = at + 1 if at + 1 < len(table) else 0
    table[at] = _REMOVED


@inline
def _place(table: ArrayOf[int], slot: int) -> int:
    """Store a slot, and return 1 if its place had never been used."""
    at = ((slot >> 32) * len(table)) >> 31
    while table[at] > _REMOVED:
        at = at + 1 if at + 1 < len(table) else 0
    fresh = table[at] == 0
    table[at] = slot
    return 1 if fresh else 0


@kernel
def _count_live(table: Array) -> int:
    live = 0
    for at in range(len(table)):
        live += table[at] > _REMOVED
    return live


@kernel
def _rehash(old: Array, new: Array) -> None:
    for slot in old:
        if slot > _REMOVED:
            _place(new, slot)
