"""Interned text: each distinct name has a small id, which is used again once the name is dropped.

Another process may `find` while this one writes. It never reads outside its mappings, but must check
afterwards that nothing moved under it.
"""

from collections.abc import Callable, Sequence

import numpy as np

from . import slots, texts
from .arena import Arena, Span, allocate, capacity, release
from .columns import State, append
from .jit import copy_bytes, fence, inline, kernel, native, prefetch, rows
from .records import Array, ArrayOf, Column, Int32, Int64, Record
from .texts import HEADER_BYTES, first_item, hash_text, item_at, put_bytes, put_header, same_text

LOOKAHEAD = 64
"""How many names to hash before finding them, so that their cache misses overlap."""


class Names(Record):
    slots: Column[Int64]
    entries: Column[
        Span
    ]  # A start in cells and a length in bytes. Unused ids have length 0, and form a chain.
    text: Arena
    unsaved: Column[Int32]
    seed: Int64
    first_unused: Int64
    count: Int64


class WantedName(Record):
    address: Int64
    length: Int64
    tag: Int64
    id: Int64


class NameTable:
    """Python's handle on one table of names in a state."""

    def __init__(self, state: State, path: str) -> None:
        self.part = state.part(path)
        self.entries = state[f"{path}.entries"]
        self.unsaved = state[f"{path}.unsaved"]
        """The ids that were given or dropped since this was last emptied."""
        self._slots = state[f"{path}.slots"]
        self._cells = state[f"{path}.text.cells"]

    def reserve(self, names: int, text_bytes: int) -> int:
        """Make room for new names, and return how many ids there may then be."""
        ids = self.entries.used + names
        slots.reserve_slots(self._slots, names)
        self.entries.reserve(ids)
        self._cells.reserve(self._cells.used + text_bytes // 3 + 3 * names)
        self.unsaved.reserve(self.unsaved.used + names + ids)
        return ids

    def find(self, names: Sequence[str]) -> Array:
        """The id of each name, or -1."""
        ids = np.empty(len(names), np.int32)
        _find_each(self.part, texts.pack(names), ids)
        return ids

    def texts(self, ids: Array) -> list[str]:
        return [text.decode() for text in texts.unpack(self.dump(ids))]

    def watch(self, ids: Array) -> Callable[[Array], Array]:
        """A function that takes places in `ids`, and tells whether each id still stands for the same name."""

        def hashes(part: Array) -> Array:
            _hash_each(self.part, part.astype(np.int32), found := np.empty(len(part), np.int64))
            return found

        then = np.zeros(self.entries.used, np.int64)
        then[ids] = 1
        distinct = np.flatnonzero(then)
        then[distinct] = hashes(distinct)
        return lambda places: hashes(ids[places]) == then[ids[places]]

    def dump(self, ids: Array) -> bytes:
        """The names of these ids as a packed list of binaries, with an empty one for an unused id."""
        size = int(self.entries.all["length"][ids].sum()) + HEADER_BYTES * (len(ids) + 1)
        out = np.empty(size, np.uint8)
        _dump(self.part, ids, out)
        return out.tobytes()

    def load(self, ids: Array, dumped: bytes) -> None:
        """Make these ids stand for what `dump` gave. Call `finish_loading` after the last."""
        if len(ids):
            self.reserve(max(len(ids), int(ids.max()) + 1 - self.entries.used), len(dumped))
            _load(self.part, ids, dumped)

    def finish_loading(self) -> None:
        _chain_unused(self.part)


@inline
def text_of(names: Names, id: int) -> tuple[int, int]:
    entry = rows(names.entries)[id]
    return names.text.cells.address + 4 * entry.start, entry.length


@inline
def hash_name(names: Names, id: int, seed: int) -> int:
    address, length = text_of(names, id)
    return hash_text(address, length, seed)


@inline
def is_mapped(names: Names, address: int, length: int) -> bool:
    cells = names.text.cells
    return bool(cells.address <= address and address + length <= cells.address + 4 * cells.size)


@inline
def tag_of(names: Names, address: int, length: int) -> int:
    return slots.tag_of(hash_text(address, length, names.seed))


@native
def find(names: Names, address: int, length: int, tag: int) -> int:
    """The id of a name, or -1."""
    id, at = slots.candidate(names.slots, tag, slots.home(names.slots, tag))
    while id >= 0:
        if id < names.entries.size:
            stored, stored_length = text_of(names, id)
            if (
                stored_length == length
                and is_mapped(names, stored, length)
                and same_text(stored, address, length)
            ):
                return id
        id, at = slots.candidate(names.slots, tag, at)
    return -1


@native
def find_all(names: Names, wanted: ArrayOf[WantedName]) -> None:
    """Give each wanted address and length its tag and id, a step at a time, so that cache misses overlap."""
    for name in wanted:
        name.tag = tag_of(names, name.address, name.length)
        slots.prefetch_slot(names.slots, name.tag)
    for name in wanted:
        name.id = slots.candidate(names.slots, name.tag, slots.home(names.slots, name.tag))[0]
        prefetch(rows(names.entries), name.id)
    for name in wanted:
        if name.id >= 0:
            prefetch(rows(names.text.cells), rows(names.entries)[name.id].start)
            prefetch(rows(names.text.cells), rows(names.entries)[name.id].start + (name.length >> 2))
    for name in wanted:
        if name.id >= 0:
            name.id = find(names, name.address, name.length, name.tag)


@native
def intern(names: Names, address: int, length: int) -> tuple[int, bool]:
    """The id of a name that is not empty, and whether it is new."""
    tag = tag_of(names, address, length)
    id = find(names, address, length, tag)
    if id >= 0:
        return id, False
    if names.first_unused:
        id = names.first_unused - 1
        names.first_unused = rows(names.entries)[id].start
    else:
        id = names.entries.used
        names.entries.used += 1
    _store(names, id, address, length, tag)
    append(names.unsaved, id)
    return id, True


@native
def drop(names: Names, id: int) -> None:
    _erase(names, id)
    rows(names.entries)[id].start = names.first_unused
    names.first_unused = id + 1
    append(names.unsaved, id)


@native
def _store(names: Names, id: int, address: int, length: int, tag: int) -> None:
    entry = rows(names.entries)[id]
    entry.start = allocate(names.text, capacity((length + 3) >> 2))
    entry.length = length
    copy_bytes(text_of(names, id)[0], address, length)
    fence()
    slots.insert(names.slots, tag, id)
    names.count += 1


@native
def _erase(names: Names, id: int) -> None:
    address, length = text_of(names, id)
    slots.remove(names.slots, tag_of(names, address, length), id)
    entry = rows(names.entries)[id]
    entry.length = 0
    # The text may lie in a file, where a dropped name must leave no trace.
    for at in range(entry.start, entry.start + ((length + 3) >> 2)):
        rows(names.text.cells)[at] = 0
    release(names.text, entry.start, capacity((length + 3) >> 2))
    names.count -= 1


@kernel
def _find_each(part: ArrayOf[Names], packed: bytes, ids: Array) -> None:
    at = first_item(packed)
    for place in range(len(ids)):
        address, length, at = item_at(at)
        ids[place] = find(part[0], address, length, tag_of(part[0], address, length))


@kernel
def _hash_each(part: ArrayOf[Names], ids: Array, hashes: Array) -> None:
    for at in range(len(ids)):
        hashes[at] = hash_name(part[0], ids[at], part[0].seed)


@kernel
def _dump(part: ArrayOf[Names], ids: Array, out: Array) -> None:
    at = put_header(out, 0, 0xDD, len(ids))
    for id in ids:
        address, length = text_of(part[0], id)
        at = put_bytes(out, put_header(out, at, 0xC6, length), address, length)


@kernel
def _load(part: ArrayOf[Names], ids: Array, dumped: bytes) -> None:
    names = part[0]
    at = first_item(dumped)
    for id in ids:
        address, length, at = item_at(at)
        names.entries.used = max(names.entries.used, id + 1)
        if rows(names.entries)[id].length:
            _erase(names, id)
        if length:
            _store(names, id, address, length, tag_of(names, address, length))


@kernel
def _chain_unused(part: ArrayOf[Names]) -> None:
    names = part[0]
    names.first_unused = 0
    for id in range(names.entries.used - 1, -1, -1):
        if rows(names.entries)[id].length == 0:
            rows(names.entries)[id].start = names.first_unused
            names.first_unused = id + 1
