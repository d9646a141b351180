"""The links that were lost lately, or changed between followed and unfollowed.

Losses are numbered, and stored in chunks on a ring of keys, so the newest overwrite the oldest. Memory holds
their numbers and hashes, which is all that a search needs. Their texts stay in the store. A loss that was
erased keeps its place, with nothing in it but its day.
"""

from collections.abc import Collection

import msgspec
import numpy as np

from ripplerank_ingest.identity import Identity

from ..graph.attributes import PREFIXES
from ..graph.graph import Graph
from ..graph.read.past import Loss, lost_links
from ..native.records import Array
from ..native.texts import hashes_of, pack, unpack
from ..store import keys
from ..store.rocks import Rocks, WriteBatch

# Small, since each commit with a loss rewrites the last chunk, and each row of a report reads one.
CHUNK_ROWS = 64
CHUNKS = 8192
_TEXTS_PER_ROW = 4
_ROW_BYTES = Loss.dtype.itemsize


class _Chunk(msgspec.Struct, array_like=True):
    first: int
    rows: bytes
    texts: bytes

    def texts_by_row(self) -> list[list[str | None]]:
        count = len(self.rows) // _ROW_BYTES
        items = unpack(b"\xdd" + (_TEXTS_PER_ROW * count).to_bytes(4) + self.texts)
        return [items[_TEXTS_PER_ROW * row : _TEXTS_PER_ROW * (row + 1)] for row in range(count)]


_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(_Chunk).decode


class Losses:
    def __init__(self, rocks: Rocks, seed: int) -> None:
        self._rocks = rocks
        self._seed = seed
        self._ring = np.zeros(CHUNKS * CHUNK_ROWS, Loss.dtype)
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

    def write(self, batch: WriteBatch, graph: Graph, today: int) -> None:
        """Add the losses among the graph's changes to a batch. The graph must not be settled yet."""
        if not (lost := lost_links(graph, self._seed, len(self._ring) + 1)):
            return
        rows, texts, text_ends = lost
        rows["day"], count = today, len(rows)
        packed, written = rows.view(np.uint8).data, texts.data
        ends, done = np.append(0, text_ends), 0
        while done < count:
            if len(self._last.rows) == CHUNK_ROWS * _ROW_BYTES:
                self._last = _Chunk(self._last.first + CHUNK_ROWS, b"", b"")
            chunk = self._last
            beyond = min(done + CHUNK_ROWS - len(chunk.rows) // _ROW_BYTES, count)
            chunk.rows += packed[done * _ROW_BYTES : beyond * _ROW_BYTES]
            chunk.texts += written[ends[done] : ends[beyond]]
            self._put(batch, chunk)
            done = beyond

    def erase(self, batch: WriteBatch, sites: Collection[str], identity: Identity) -> Array:
        """Erase the losses from or to these sites. Returns the hashes of their pages that had lost a link."""
        site_hashes, pages = hashes_of(list(sites), self._seed), [np.zeros(0, np.int64)]
        names = [site.encode() for site in sites]
        for _, value in self._rocks.scan(keys.LOSSES):
            if not any(name in value for name in names):
                continue
            chunk = _decode(value)
            rows, texts = np.frombuffer(chunk.rows, Loss.dtype).copy(), chunk.texts_by_row()
            erased = np.isin(rows["site"], site_hashes)
            pages.append(rows["page"][erased])
            for at, prefix in enumerate(rows["source_prefix"].tolist()):
                if erased[at] or (
                    prefix and identity.page(f"{PREFIXES[prefix]}{texts[at][0]}").domain in sites
                ):
                    day, rows[at], texts[at] = rows["day"][at], 0, [None] * _TEXTS_PER_ROW
                    rows["day"][at] = day
            packed = b"".join(pack(text) for row in texts for text in row)
            self._put(batch, _Chunk(chunk.first, rows.tobytes(), packed))
        return np.concatenate(pages)

    def cap_days(self, batch: WriteBatch, today: int) -> None:
        """Give today's date to every loss that has a later one."""
        for slot in np.unique(np.flatnonzero(self._ring["day"] > today) // CHUNK_ROWS).tolist():
            chunk = self._read(slot * CHUNK_ROWS)
            rows = np.frombuffer(chunk.rows, Loss.dtype).copy()
            rows["day"] = np.minimum(rows["day"], today)
            self._put(batch, _Chunk(chunk.first, rows.tobytes(), chunk.texts))

    def remembers(self, numbers: Array) -> Array:
        """Whether each of these losses is still in the log."""
        return (numbers >= self.oldest) & (self._ring["site"][numbers % len(self._ring)] != 0)  # type: ignore[no-any-return]

    def into(self, field: str, name: str) -> tuple[Array, Array]:
        """The numbers and `Loss` rows, oldest first, of those whose `site` or `page` has this name."""
        beyond = self._last.first + len(self._last.rows) // _ROW_BYTES
        places = np.flatnonzero(self._ring[field][:beyond] == hashes_of([name], self._seed)[0])
        numbers = np.sort((places - self.oldest) % len(self._ring)) + self.oldest
        numbers = numbers[numbers < beyond]
        return numbers, self._ring.take(numbers % len(self._ring))

    def texts(self, numbers: Array) -> list[tuple[str, str, str | None, str | None]]:
        """For each remembered loss: its source's address, its target's, its rel and its anchor."""
        firsts = np.unique(numbers - numbers % CHUNK_ROWS).tolist()
        chunks, texts = {first: self._read(first).texts_by_row() for first in firsts}, []
        prefixes = self._ring.take(numbers % len(self._ring))[["source_prefix", "target_prefix"]].tolist()
        for number, (source_prefix, target_prefix) in zip(numbers.tolist(), prefixes, strict=True):
            source, target, rel, anchor = chunks[number - number % CHUNK_ROWS][number % CHUNK_ROWS]
            texts.append(
                (f"{PREFIXES[source_prefix]}{source}", f"{PREFIXES[target_prefix]}{target}", rel, anchor)
            )
        return texts

    def _read(self, first: int) -> _Chunk:
        return _decode(self._rocks.get(_key(first)) or b"")

    def _put(self, batch: WriteBatch, chunk: _Chunk) -> None:
        batch.put(_key(chunk.first), _encode(chunk))
        self._hold(chunk)

    def _hold(self, chunk: _Chunk) -> None:
        if chunk.first >= self._last.first:
            self._last = chunk
        start = chunk.first % len(self._ring) * _ROW_BYTES
        self._ring.view(np.uint8).data[start : start + len(chunk.rows)] = chunk.rows


def _key(first: int) -> bytes:
    return keys.losses(first // CHUNK_ROWS % CHUNKS)
