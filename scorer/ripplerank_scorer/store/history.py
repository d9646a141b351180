"""Each rating's past: a point for every day on which it moved.

Ingest writes nothing for it. Before the first event of a new day the ratings that lookups show are copied, and
a thread compares the copy with the stored one, bucket by bucket. For each that moved it stores the *old*
rating under the day, so the past is read backwards from the latest copy, and old days can simply be dropped.
"""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import msgspec
import numpy as np

from ripplerank_ingest.identity import Page

from ..graph.graph import Graph
from ..native.jit import Array
from . import keys
from .rocks import Batch, Rocks
from .traces import copy_shown_ratings, hashes_of

KEPT_DAYS = 365
_BUCKET_BITS = 10
_BUCKETS = 1 << _BUCKET_BITS
_BATCH_BYTES = 1 << 20


class _Days(msgspec.Struct):
    first: int
    open: int
    """The day of the latest events. Every earlier day is stored."""


class _Ratings(NamedTuple):
    """Ratings in tenths, by rising hash. One that is absent is 0."""

    hashes: Array
    tenths: Array

    @classmethod
    def unpack(cls, value: bytes) -> _Ratings:
        count = len(value) // 10
        return cls(np.frombuffer(value, "<i8", count), np.frombuffer(value, "<i2", count, 8 * count))

    def pack(self) -> bytes:
        return self.hashes.tobytes() + self.tenths.tobytes()

    def find(self, hashes: Array) -> tuple[Array, Array]:
        """Whether each is listed, and its rating."""
        if not len(self.hashes):
            return np.zeros(len(hashes), bool), np.zeros(len(hashes), "<i2")
        places = self.hashes.searchsorted(hashes).clip(max=len(self.hashes) - 1)
        listed = self.hashes[places] == hashes
        return listed, self.tenths[places] * listed


class History:
    """Use it from the index's thread. It calls `write` from its own too."""

    def __init__(self, rocks: Rocks, write: Callable[[Batch], None], seed: int, today: int) -> None:
        self._rocks = rocks
        self._write = write
        self._seed = seed
        self._worker = ThreadPoolExecutor(1)
        self._job: Future[None] | None = None
        self._unstored: tuple[int, Array, Array] | None = None
        stored = rocks.get(keys.HISTORY_DAYS)
        self._days = msgspec.msgpack.decode(stored, type=_Days) if stored else _Days(today, today)
        if not stored:
            self._finish(Batch(), self._days)

    @property
    def first_day(self) -> int:
        return self._days.first

    def begin_day(self, graph: Graph, today: int) -> None:
        """Call it before each change to the graph. It does nothing unless the day is a new one."""
        if today > self._days.open:
            self.wait()
            room = len(graph.pages) + 2 * len(graph.sites)
            hashes, tenths = np.empty(room, "<i8"), np.empty(room, "<i2")
            count = copy_shown_ratings(graph.state, self._seed, hashes, tenths)
            self._unstored = self._days.open, hashes[:count], tenths[:count]
            self._days = _Days(self._days.first, today)
            self._job = self._worker.submit(self._store, *self._unstored, self._days)

    def wait(self) -> None:
        """Returns once the last day that ended is stored. Raises what stopped that."""
        job, self._job = self._job, None
        if job:
            job.result()

    def of_page(self, page: Page, now: int) -> dict[int, int]:
        """By rising day, the rating in tenths at that day's end. Day 0 has what it was before any other."""
        if page.key == page.domain + "/":
            return self._steps(hashes_of([page.domain], ~self._seed), now)
        return self._steps(hashes_of([page.key], self._seed), now)

    def of_site(self, domain: str, now: int) -> dict[int, int]:
        return self._steps(hashes_of([domain], self._seed), now)

    def _steps(self, hashed: Array, now: int) -> dict[int, int]:
        # Taken before the scan, which the thread may overtake.
        unstored = self._unstored
        steps, day = {0: 0}, 0
        for key, value in self._rocks.scan(keys.history_bucket(int(_buckets(hashed)[0]))):
            listed, tenths = _Ratings.unpack(value).find(hashed)
            next_day = int.from_bytes(key[-2:])
            if listed[0] or next_day == keys.LATEST:
                steps[day], day = int(tenths[0]), next_day
        if unstored:
            day, hashes, tenths = unstored
            steps[day] = int(tenths[hashes == hashed[0]].sum())
        steps[self._days.open] = now
        return steps

    def _store(self, day: int, hashes: Array, tenths: Array, days: _Days) -> None:
        order = hashes.argsort()
        bounds = _buckets(hashes[order]).searchsorted(np.arange(_BUCKETS + 1))
        batch, size = Batch(), 0
        for bucket in range(_BUCKETS):
            part = order[bounds[bucket] : bounds[bucket + 1]]
            size += self._store_bucket(batch, bucket, day, _Ratings(hashes[part], tenths[part]))
            if size > _BATCH_BYTES:
                self._write(batch)
                batch, size = Batch(), 0
        self._finish(batch, days)
        self._unstored = None

    def _store_bucket(self, batch: Batch, bucket: int, day: int, new: _Ratings) -> int:
        stored, packed = self._rocks.get(keys.history(bucket, keys.LATEST)) or b"", new.pack()
        # A day that a crash interrupted is stored again, but for the buckets that had got through.
        if stored == packed or self._rocks.get(keys.history(bucket, day)):
            return 0
        batch.put(keys.history(bucket, keys.LATEST), packed)
        if day > self.first_day:
            old = _Ratings.unpack(stored)
            hashes = np.concatenate([old.hashes, new.hashes[~old.find(new.hashes)[0]]])
            hashes.sort()
            before = old.find(hashes)[1]
            moved = before != new.find(hashes)[1]
            batch.put(keys.history(bucket, day), _Ratings(hashes[moved], before[moved]).pack())
        if day - KEPT_DAYS > self.first_day:
            batch.delete_range(keys.history(bucket, 0), keys.history(bucket, day - KEPT_DAYS))
        return len(packed)

    def _finish(self, batch: Batch, days: _Days) -> None:
        batch.put(keys.HISTORY_DAYS, msgspec.msgpack.encode(days))
        self._write(batch)


def _buckets(hashes: Array) -> Array:
    """Buckets rise with the hashes."""
    return (hashes >> (64 - _BUCKET_BITS)) + _BUCKETS // 2
