"""The links that were lost lately, or changed between followed and unfollowed.

Losses are numbered, and stored in chunks on a ring of keys, so the newest overwrite the oldest. Memory holds
their numbers and hashes, which is all that a search needs. Their texts stay in the store.
"""

import msgspec
import numpy as np

from ..graph.graph import Graph
from ..graph.layout import FOLLOWED
from ..native.jit import Array
from ..native.texts import unpack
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


_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(_Chunk).decode


class Losses:
    def __init__(self, rocks: Rocks, seed: int) -> None:
        self._rocks = rocks
        self._seed = seed
        self._ring = np.zeros(CHUNKS * CHUNK_ROWS, LOSS)
        self._last = _Chunk(0, b"", b"")
        for _, value in rocks.scan(keys.LOSSES):
            chunk = _decode(value)
            self._hold(chunk)
            if chunk.first >= self._last.first:
                self._last = chunk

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
        count, size = find_losses(graph.state, places)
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
            batch.put(_key(chunk.first), _encode(chunk))
            self._hold(chunk)
            done = beyond

    def into(self, field: str, name: str) -> tuple[Array, Array]:
        """The numbers and LOSS rows, oldest first, of those whose `site` or `page` has this name."""
        beyond = self._last.first + len(self._last.rows) // LOSS.itemsize
        places = np.flatnonzero(self._ring[field][:beyond] == hashes_of([name], self._seed)[0])
        numbers = np.sort((places - self.oldest) % len(self._ring)) + self.oldest
        numbers = numbers[numbers < beyond]
        return numbers, self._ring.take(numbers % len(self._ring))

    def texts(self, numbers: list[int]) -> list[list[str | None]]:
        """For each remembered loss: its source's key, its target's, its rel and its anchor."""
        chunks = {}
        for first in {number - number % CHUNK_ROWS for number in numbers}:
            chunk = _decode(self._rocks.get(_key(first)) or b"")
            items = _TEXTS_A_ROW * len(chunk.rows) // LOSS.itemsize
            chunks[first // CHUNK_ROWS] = unpack(b"\xdd" + items.to_bytes(4) + chunk.texts)
        places = (divmod(number, CHUNK_ROWS) for number in numbers)
        return [chunks[chunk][_TEXTS_A_ROW * row : _TEXTS_A_ROW * (row + 1)] for chunk, row in places]

    def _hold(self, chunk: _Chunk) -> None:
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
