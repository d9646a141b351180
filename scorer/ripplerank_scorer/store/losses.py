"""The links that were lost lately, or changed between followed and unfollowed.

Losses are numbered, and stored in chunks on a ring of keys, so the newest overwrite the oldest. Memory holds
their numbers and hashes, which is all that a search needs. Their texts stay in the store. A loss that was
erased keeps its place, with nothing in it but its day.
"""

from collections.abc import Collection

import msgspec
import numpy as np

from ripplerank_ingest.identity import Identity

from ..graph.graph import Graph
from ..graph.layout import FOLLOWED
from ..native.jit import Array
from ..native.texts import pack, unpack
from ..view.layout import PREFIXES
from . import keys
from .rocks import Batch, Rocks
from .traces import LOSS, STAKE, describe_losses, find_losses, hashes_of

# Small, since each commit with a loss rewrites the last chunk, and each row of a report reads one.
CHUNK_ROWS = 64
CHUNKS = 8192
_TEXTS_A_ROW = 4


class _Chunk(msgspec.Struct, array_like=True):
    first: int
    rows: bytes
    texts: bytes

    def texts_by_row(self) -> list[list[str | None]]:
        count = len(self.rows) // LOSS.itemsize
        items = unpack(b"\xdd" + (_TEXTS_A_ROW * count).to_bytes(4) + self.texts)
        return [items[_TEXTS_A_ROW * row : _TEXTS_A_ROW * (row + 1)] for row in range(count)]


_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(_Chunk).decode


class Losses:
    def __init__(self, rocks: Rocks, seed: int) -> None:
        self._rocks = rocks
        self._seed = seed
        self._ring = np.zeros(CHUNKS * CHUNK_ROWS, LOSS)
        self._last = _Chunk(0, b"", b"")
        for _, value in rocks.scan(keys.LOSSES):
            self._hold(_decode(value))

    @property
    def oldest(self) -> int:
        """The number of the first loss that is still remembered."""
        return max(self._last.first + CHUNK_ROWS - len(self._ring), 0)

    @property
    def whole_since(self) -> int:
        """The first day from which no loss has been forgotten."""
        return int(self._ring["day"][self.oldest % len(self._ring)]) + 1 if self.oldest else 0

    def write(self, batch: Batch, graph: Graph, today: int) -> None:
        """Add the losses among the graph's changes to a batch. The graph must not be settled yet."""
        places = np.empty(min(graph["changes"].used, len(self._ring) + 1), np.int64)
        count, size = find_losses(graph.state, bool(graph.forgotten), places)
        if not count:
            return
        rows, stakes, texts = np.empty(count, LOSS), np.empty(count, STAKE), np.empty(size, np.uint8)
        describe_losses(graph.state, self._seed, places[-count:], rows, stakes, texts)
        rows["day"], rows["passes"] = today, np.where(rows["state"] == FOLLOWED, 1, -1) * _worth(stakes)
        packed, written = rows.view(np.uint8).data, texts.data
        ends, done = np.append(0, stakes["text_end"]), 0
        while done < count:
            if len(self._last.rows) == CHUNK_ROWS * LOSS.itemsize:
                self._last = _Chunk(self._last.first + CHUNK_ROWS, b"", b"")
            chunk = self._last
            beyond = min(done + CHUNK_ROWS - len(chunk.rows) // LOSS.itemsize, count)
            chunk.rows += packed[done * LOSS.itemsize : beyond * LOSS.itemsize]
            chunk.texts += written[ends[done] : ends[beyond]]
            self._put(batch, chunk)
            done = beyond

    def erase(self, batch: Batch, sites: Collection[str], identity: Identity) -> Array:
        """Erase the losses from or to these sites. Returns the hashes of their pages that had lost a link."""
        site_hashes, pages = hashes_of(list(sites), self._seed), [np.zeros(0, np.int64)]
        names = [site.encode() for site in sites]
        for _, value in self._rocks.scan(keys.LOSSES):
            if not any(name in value for name in names):
                continue
            chunk = _decode(value)
            rows, texts = np.frombuffer(chunk.rows, LOSS).copy(), chunk.texts_by_row()
            erased = np.isin(rows["site"], site_hashes)
            pages.append(rows["page"][erased])
            for at, prefix in enumerate(rows["source_spelling"].tolist()):
                if erased[at] or (
                    prefix and identity.page(f"{PREFIXES[prefix]}{texts[at][0]}").domain in sites
                ):
                    day, rows[at], texts[at] = rows["day"][at], 0, [None] * _TEXTS_A_ROW
                    rows["day"][at] = day
            packed = b"".join(pack(text) for row in texts for text in row)
            self._put(batch, _Chunk(chunk.first, rows.tobytes(), packed))
        return np.concatenate(pages)

    def cap_days(self, batch: Batch, today: int) -> None:
        """Give today's date to every loss that has a later one."""
        for slot in np.unique(np.flatnonzero(self._ring["day"] > today) // CHUNK_ROWS).tolist():
            chunk = self._read(slot * CHUNK_ROWS)
            rows = np.frombuffer(chunk.rows, LOSS).copy()
            rows["day"] = np.minimum(rows["day"], today)
            self._put(batch, _Chunk(chunk.first, rows.tobytes(), chunk.texts))

    def remembers(self, numbers: Array) -> Array:
        """Whether each of these losses is still in the log."""
        return (numbers >= self.oldest) & (self._ring["site"][numbers % len(self._ring)] != 0)  # type: ignore[no-any-return]

    def into(self, field: str, name: str) -> tuple[Array, Array]:
        """The numbers and LOSS rows, oldest first, of those whose `site` or `page` has this name."""
        beyond = self._last.first + len(self._last.rows) // LOSS.itemsize
        places = np.flatnonzero(self._ring[field][:beyond] == hashes_of([name], self._seed)[0])
        numbers = np.sort((places - self.oldest) % len(self._ring)) + self.oldest
        numbers = numbers[numbers < beyond]
        return numbers, self._ring.take(numbers % len(self._ring))

    def texts(self, numbers: list[int]) -> list[list[str | None]]:
        """For each remembered loss: its source's key, its target's, its rel and its anchor."""
        firsts = {number - number % CHUNK_ROWS for number in numbers}
        chunks = {first: self._read(first).texts_by_row() for first in firsts}
        return [chunks[number - number % CHUNK_ROWS][number % CHUNK_ROWS] for number in numbers]

    def _read(self, first: int) -> _Chunk:
        return _decode(self._rocks.get(_key(first)) or b"")

    def _put(self, batch: Batch, chunk: _Chunk) -> None:
        batch.put(_key(chunk.first), _encode(chunk))
        self._hold(chunk)

    def _hold(self, chunk: _Chunk) -> None:
        if chunk.first >= self._last.first:
            self._last = chunk
        start = chunk.first % len(self._ring) * LOSS.itemsize
        self._ring.view(np.uint8).data[start : start + len(chunk.rows)] = chunk.rows


def _key(first: int) -> bytes:
    return keys.losses(first // CHUNK_ROWS % CHUNKS)


def _worth(stakes: Array) -> Array:
    """Split what each group of links took away among them, by their shares."""
    shares = stakes["share"]
    together = shares
    if len(stakes) > 1:
        groups = np.unique(stakes["group"], return_inverse=True)[1]
        together = np.bincount(groups, shares)[groups]
    taken = np.minimum(stakes["cap"], stakes["besides"] + together) - stakes["left"]
    return np.maximum(taken, 0) * shares / together  # type: ignore[no-any-return]
