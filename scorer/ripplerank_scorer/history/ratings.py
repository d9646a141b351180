"""Each rating's past: a point for every day on which it moved.

Ingest writes nothing for it. Before the first event of a new day the ratings that lookups show are copied, and
a thread compares the copy with the stored one, bucket by bucket. For each that moved it stores the *old*
rating under the day, so the past is read backwards from the latest copy, and old days can simply be dropped.
"""

from collections.abc import Callable, Collection, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import date
from typing import NamedTuple

import msgspec
import numpy as np

from ripplerank_ingest.identity import Page

from ..graph.graph import Graph
from ..graph.read.past import shown_ratings
from ..graph.read.reader import GraphReader
from ..native.records import Array
from ..native.texts import hashes_of
from ..store import keys
from ..store.rocks import Rocks, WriteBatch
from . import KEPT_DAYS

_MAX_WRONG_DAYS = 7
# A clock that shows an earlier day than this has been reset.
_FIRST_CREDIBLE_DAY = (date(2026, 1, 1) - date(1970, 1, 1)).days
_BUCKET_BITS = 10
_BUCKETS = 1 << _BUCKET_BITS
_BATCH_BYTES = 1 << 20


class _Days(msgspec.Struct):
    first: int
    open: int
    """The day of the latest events. Every earlier day is stored."""
    closed: list[int] = []
    """The earlier days that had events and are kept, in order."""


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

    def select(self, which: Array) -> _Ratings:
        return _Ratings(self.hashes[which], self.tenths[which])

    def completed_by(self, other: _Ratings) -> _Ratings:
        """These ratings, and those of `other` for the hashes that these lack."""
        more = other.select(~self.find(other.hashes)[0])
        both = _Ratings(*map(np.concatenate, zip(self, more, strict=True)))
        return both.select(both.hashes.argsort(kind="stable"))


class History:
    """Use it from the index's thread. It calls `write` from its own too."""

    def __init__(self, rocks: Rocks, write: Callable[[WriteBatch], None], seed: int, today: int) -> None:
        self._rocks = rocks
        self._write = write
        self._seed = seed
        self._worker = ThreadPoolExecutor(1)
        self._job: Future[None] | None = None
        self._unstored: tuple[int, Array, Array] | None = None
        stored = rocks.get(keys.HISTORY_DAYS)
        self._days = msgspec.msgpack.decode(stored, type=_Days) if stored else _Days(today, today)
        if not stored:
            self._finish(WriteBatch(), self._days)
        elif not self._days.closed:
            days = {_day_of(key) for key, _ in rocks.scan(keys.HISTORY)}
            self._days.closed = sorted(day for day in days if day < self._days.open)

    @property
    def first_day(self) -> int:
        return self._days.first

    @property
    def open_day(self) -> int:
        return self._days.open

    def today(self, clock_day: int) -> int:
        """The day to work under, given the clock's. It is before `open_day` only if that was a mistake.

        A clock that has gone back is believed if it was far ahead, and only for a few days. Otherwise it is
        more likely wrong now, or will soon catch up, and the day stands still.
        """
        days = self._days
        if clock_day >= days.open:
            return min(clock_day, keys.LATEST - 1)
        was_briefly_far_ahead = (
            days.open - clock_day > _MAX_WRONG_DAYS > sum(day > clock_day for day in days.closed)
        )
        return clock_day if was_briefly_far_ahead and clock_day >= _FIRST_CREDIBLE_DAY else days.open

    def begin_day(self, graph: Graph, today: int) -> None:
        """Call it before each change to the graph. It does nothing unless the day is a new one."""
        if today > self._days.open:
            self.wait()
            self._unstored = self._days.open, *shown_ratings(graph, self._seed)
            self._days = _Days(
                self._days.first, today, [*self._days.closed, self._days.open][-KEPT_DAYS - 1 :]
            )
            self._job = self._worker.submit(self._store, *self._unstored, self._days)

    def go_back(self, today: int) -> None:
        """Make all that happened on later days count as today's."""
        self.wait()
        first = min(self._days.first, today)

        def merge(batch: WriteBatch, bucket: int) -> None:
            start, merged = keys.history(bucket, today), _Ratings.unpack(b"")
            for key, value in self._rocks.scan(keys.history_bucket(bucket), start):
                if _day_of(key) != keys.LATEST:
                    merged = merged.completed_by(_Ratings.unpack(value))
            if len(merged.hashes):
                batch.delete_range(start, keys.history(bucket, keys.LATEST))
                if today > first:
                    batch.put(start, merged.pack())

        self._days = _Days(first, today, [day for day in self._days.closed if day < today])
        self._change_buckets(range(_BUCKETS), merge, self._days)

    def erase(self, graph: GraphReader, sites: Collection[str], former_pages: Array) -> None:
        """Erase the past of these sites, of their pages in the graph, and of the pages with these hashes."""
        self.wait()
        parts = [former_pages, hashes_of(list(sites), self._seed), hashes_of(list(sites), ~self._seed)]
        parts += [hashes_of(graph.site_pages(site).names, self._seed) for site in sites]
        hashes = np.unique(np.concatenate(parts))
        erased = _Ratings(hashes, np.zeros(len(hashes), "<i2"))

        def remove(batch: WriteBatch, bucket: int) -> None:
            for key, value in self._rocks.scan(keys.history_bucket(bucket)):
                ratings = _Ratings.unpack(value)
                if (listed := erased.find(ratings.hashes)[0]).any():
                    batch.put(key, ratings.select(~listed).pack())

        self._change_buckets(np.unique(_buckets(hashes)).tolist(), remove, self._days)

    def wait(self) -> None:
        """Returns once the last day that ended is stored. Raises what stopped that."""
        job, self._job = self._job, None
        if job:
            job.result()

    def of_page(self, page: Page, now: int) -> dict[int, int]:
        """By rising day, the rating in tenths at that day's end. Day 0 has what it was before any other."""
        if page.is_home:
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
            next_day = _day_of(key)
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

        def store(batch: WriteBatch, bucket: int) -> None:
            new = _Ratings(hashes, tenths).select(order[bounds[bucket] : bounds[bucket + 1]])
            self._store_bucket(batch, bucket, day, new)
            if len(days.closed) > KEPT_DAYS:
                batch.delete_range(keys.history(bucket, 0), keys.history(bucket, days.closed[0]))

        self._change_buckets(range(_BUCKETS), store, days)
        self._unstored = None

    def _store_bucket(self, batch: WriteBatch, bucket: int, day: int, new: _Ratings) -> None:
        stored, packed = self._rocks.get(keys.history(bucket, keys.LATEST)) or b"", new.pack()
        if stored == packed:
            return
        batch.put(keys.history(bucket, keys.LATEST), packed)
        if day > self.first_day:
            old = _Ratings.unpack(stored).completed_by(_Ratings(new.hashes, np.zeros_like(new.tenths)))
            moved = old.select(old.tenths != new.find(old.hashes)[1])
            # A day is stored a second time after a crash, or after the clock came back to it.
            earlier = _Ratings.unpack(self._rocks.get(keys.history(bucket, day)) or b"")
            batch.put(keys.history(bucket, day), earlier.completed_by(moved).pack())

    def _change_buckets(
        self, buckets: Iterable[int], change: Callable[[WriteBatch, int], None], days: _Days
    ) -> None:
        """The days are written last, so each change must bear repeating after a crash."""
        batch = WriteBatch()
        for bucket in buckets:
            change(batch, bucket)
            if batch.size_bytes > _BATCH_BYTES:
                self._write(batch)
                batch = WriteBatch()
        self._finish(batch, days)

    def _finish(self, batch: WriteBatch, days: _Days) -> None:
        batch.put(keys.HISTORY_DAYS, msgspec.msgpack.encode(days))
        self._write(batch)


def _day_of(key: bytes) -> int:
    return int.from_bytes(key[-2:])


def _buckets(hashes: Array) -> Array:
    """Buckets rise with the hashes."""
    return (hashes >> (64 - _BUCKET_BITS)) + _BUCKETS // 2
