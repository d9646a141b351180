"""Many small lists of 32-bit cells in one column.

A list's capacity follows from its length, in four steps to each doubling, so its header is only a start and
a length. Freed blocks wait on one chain for each capacity.
"""

from typing import Annotated

from .columns import ColumnHandle
from .jit import bit_length, copy_bytes, inline, native, rows, spliced
from .records import ArrayOf, Column, Int32, Record

MAX_CELLS = 2**31 - 1


class Arena(Record):
    cells: Column[Int32]
    free: Annotated[ArrayOf[int], ("i4", (128,))]


class Span(Record):
    start: Int32
    length: Int32


class ToggleSet(Span):
    """A set whose additions and removals are both appended: a value is in it if it stands an odd number of times.

    Removal then takes constant time even from a million backlinks, and needs no index. The functions below take
    `marks` as scratch space: a zeroed bit for each possible value, which they leave zeroed.
    """

    live: Int32


def reserve_cells(cells: ColumnHandle, edits: int) -> int:
    """Make room for this many cells to be added to or taken from lists, and return the room.

    Each list may move once to a block a quarter larger, and the blocks that it passes through beyond that
    sum to less than eight cells an edit.
    """
    room = min(cells.used * 9 // 4 + 8 * edits + 1024, MAX_CELLS)
    cells.reserve(room)
    return room


@inline
def _step(length: int) -> int:
    return max(bit_length(length - 1) - 3, 1)


@inline
def capacity(length: int) -> int:
    return (((length - 1) >> _step(length)) + 1) << _step(length) if length else 0


@inline
def _chain(size: int) -> int:
    return 4 * _step(size) + (size >> _step(size)) - 5


@native
def allocate(arena: Arena, size: int) -> int:
    """A block of a size that `capacity` gave. Chains count from 1, so that zeroed memory is an empty arena."""
    cells = rows(arena.cells)
    start = arena.free[_chain(size)] - 1
    if start >= 0:
        arena.free[_chain(size)] = cells[start]
        return int(start)
    if arena.cells.used + size > min(len(cells), MAX_CELLS):
        raise MemoryError("the index has outgrown what one node can address")
    arena.cells.used += size
    return int(arena.cells.used - size)


@inline
def release(arena: Arena, start: int, size: int) -> None:
    if size:
        rows(arena.cells)[start] = arena.free[_chain(size)]
        arena.free[_chain(size)] = start + 1


@inline
def resize(arena: Arena, span: Span, length: int) -> None:
    """Change a list's length, keeping its first cells. Its start may move."""
    if capacity(length) != capacity(span.length):
        span.start = _move(arena, span.start, span.length, length)
    span.length = length


@native
def _move(arena: Arena, start: int, old_length: int, length: int) -> int:
    moved = allocate(arena, capacity(length)) if length else 0
    base = arena.cells.address
    copy_bytes(base + 4 * moved, base + 4 * start, 4 * min(length, old_length))
    release(arena, start, capacity(old_length))
    return moved


@spliced
def cells_of(arena: Arena, span: Span) -> ArrayOf[int]:
    return rows(arena.cells)[span.start : span.start + span.length]


@native
def toggle(arena: Arena, marks: ArrayOf[int], toggles: ToggleSet, value: int, step: int) -> None:
    """Add an absent value (`step` 1) or remove a present one (`step` -1)."""
    resize(arena, toggles, toggles.length + 1)
    rows(arena.cells)[toggles.start + toggles.length - 1] = value
    toggles.live += step
    if toggles.length > 2 * toggles.live:
        _compact(arena, marks, toggles)


@spliced
def members(arena: Arena, marks: ArrayOf[int], toggles: ToggleSet) -> ArrayOf[int]:
    """The values in the set, after compacting it if need be."""
    if toggles.length != toggles.live:
        _compact(arena, marks, toggles)
    return cells_of(arena, toggles)


@spliced
def peek_members(arena: Arena, marks: ArrayOf[int], toggles: ToggleSet, spare: ArrayOf[int]) -> ArrayOf[int]:
    """Like `members`, but the set is left as it is: if it holds removals, the values are copied to `spare`."""
    values = cells_of(arena, toggles)
    return values if toggles.length == toggles.live else spare[: _copy_live(values, marks, spare)]


@native
def _compact(arena: Arena, marks: ArrayOf[int], toggles: ToggleSet) -> None:
    values = cells_of(arena, toggles)
    resize(arena, toggles, _copy_live(values, marks, values))


@native
def _copy_live(values: ArrayOf[int], marks: ArrayOf[int], out: ArrayOf[int]) -> int:
    for value in values:
        marks[value >> 3] ^= 1 << (value & 7)
    kept = 0
    for value in values:
        if marks[value >> 3] & (1 << (value & 7)):
            marks[value >> 3] ^= 1 << (value & 7)
            out[kept] = value
            kept += 1
    return kept
