"""Many small lists of 32-bit cells in one column.

A list's capacity follows from its length, in four steps to each doubling, so its header is only a start and
a length. Freed blocks wait on one chain for each capacity.
"""

from .columns import Column, column, header, struct
from .jit import Array, Record, bit_length, copy_bytes, inline, native, rows, spliced

ARENA = header(cells=column("i4"), free=("i4", (128,)))
SPAN = struct(start="i4", length="i4")
TOGGLES = struct(start="i4", length="i4", live="i4")
"""A set whose additions and removals are both appended: a value is in it if it stands an odd number of times.

Removal is then constant time even from a million backlinks, and needs no index. `members` tidies up.
"""
MOST_CELLS = 2**31 - 1


def reserve_cells(cells: Column, edits: int) -> int:
    """Make room for this many cells to be added to or taken from lists, and return the room.

    Each list may move once to a block a quarter larger, and the blocks that it passes through beyond that
    sum to less than eight cells an edit.
    """
    room = min(cells.used * 9 // 4 + 8 * edits + 1024, MOST_CELLS)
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
def allocate(arena: Record, size: int) -> int:
    """A block of a size that `capacity` gave. Chains count from 1, so that zeroed memory is an empty arena."""
    cells = rows(arena.cells)
    start = arena.free[_chain(size)] - 1
    if start >= 0:
        arena.free[_chain(size)] = cells[start]
        return int(start)
    if arena.cells.used + size > min(len(cells), MOST_CELLS):
        raise MemoryError("the index has outgrown what one node can address")
    arena.cells.used += size
    return int(arena.cells.used - size)


@inline
def release(arena: Record, start: int, size: int) -> None:
    if size:
        rows(arena.cells)[start] = arena.free[_chain(size)]
        arena.free[_chain(size)] = start + 1


@inline
def resize(arena: Record, span: Record, length: int) -> None:
    """Change a list's length, keeping its first cells. Its start may move."""
    if capacity(length) != capacity(span.length):
        span.start = _move(arena, span.start, span.length, length)
    span.length = length


@native
def _move(arena: Record, start: int, old_length: int, length: int) -> int:
    moved = allocate(arena, capacity(length)) if length else 0
    base = arena.cells.address
    copy_bytes(base + 4 * moved, base + 4 * start, 4 * min(length, old_length))
    release(arena, start, capacity(old_length))
    return moved


@spliced
def cells_of(arena: Record, span: Record) -> Array:
    return rows(arena.cells)[span.start : span.start + span.length]  # type: ignore[no-any-return]


@native
def toggle(arena: Record, marks: Array, toggles: Record, value: int, step: int) -> None:
    """Add an absent value (`step` 1) or remove a present one (`step` -1)."""
    resize(arena, toggles, toggles.length + 1)
    rows(arena.cells)[toggles.start + toggles.length - 1] = value
    toggles.live += step
    if toggles.length > 2 * toggles.live:
        _tidy(arena, marks, toggles)


@spliced
def members(arena: Record, marks: Array, toggles: Record) -> Array:
    """The values in the set. `marks` is a zeroed bit for each possible value, and is left so."""
    if toggles.length != toggles.live:
        _tidy(arena, marks, toggles)
    return cells_of(arena, toggles)


@native
def _tidy(arena: Record, marks: Array, toggles: Record) -> None:
    values = cells_of(arena, toggles)
    for value in values:
        marks[value >> 3] ^= 1 << (value & 7)
    kept = 0
    for value in values:
        if marks[value >> 3] & (1 << (value & 7)):
            marks[value >> 3] ^= 1 << (value & 7)
            values[kept] = value
            kept += 1
    resize(arena, toggles, kept)
