"""Notifies each open WebSocket when a rating that it watches has changed.

Nothing is queued. A watcher remembers what it last sent, and sends the difference when its socket is ready.
"""

import asyncio
import time
from collections.abc import Sequence

from ripplerank_ingest.identity import Page
from ripplerank_scorer.errors import Refused
from ripplerank_scorer.view.rating import Rating
from ripplerank_scorer.view.reader import View

from . import metrics

_MAX_WATCHERS = 10_000
_MAX_WATCHED_BYTES = 256 << 20
_BYTES_PER_PAGE = 600
_SLICE_S = 0.001


class Watcher:
    def __init__(self) -> None:
        self.pending = asyncio.Event()
        self.closing = False
        self.watch((), ())

    def watch(self, urls: Sequence[str], pages: Sequence[Page]) -> None:
        self._urls, self._pages, self._question = urls, pages, View.question(pages)
        self._answers = b""
        self._sent: Sequence[Rating | None] = [None] * len(pages)
        self.size = sum(map(len, urls)) + len(self._question) + _BYTES_PER_PAGE * len(pages) if pages else 0
        self.pending.set()

    def check(self, view: View) -> None:
        if (
            self._pages
            and not self.pending.is_set()
            and view.answers(self._question, len(self._pages)) != self._answers
        ):
            self.pending.set()

    def take_changes(self, view: View) -> list[Rating]:
        self.pending.clear()
        self._answers = view.answers(self._question, len(self._pages))
        sent, self._sent = self._sent, (now := view.decode(self._urls, self._pages, self._answers))
        return [rating for rating, before in zip(now, sent, strict=True) if rating != before]


class Watchers:
    def __init__(self) -> None:
        self._all: set[Watcher] = set()
        self._bytes = 0
        self._committed = asyncio.Event()
        metrics.WATCHERS.set_function(lambda: len(self._all))

    def add(self) -> Watcher:
        if len(self._all) >= _MAX_WATCHERS:
            raise Refused(f"{_MAX_WATCHERS:,} sockets are open, which is the limit; try again later", 429)
        self._all.add(watcher := Watcher())
        return watcher

    def assign(self, watcher: Watcher, urls: Sequence[str], pages: Sequence[Page]) -> None:
        self._bytes -= watcher.size
        watcher.watch(urls, pages)
        self._bytes += watcher.size
        if self._bytes > _MAX_WATCHED_BYTES:
            self.assign(watcher, (), ())
            raise Refused("this server watches as many addresses as it can; try again later", 429)

    def remove(self, watcher: Watcher) -> None:
        self.assign(watcher, (), ())
        self._all.remove(watcher)

    def committed(self) -> None:
        self._committed.set()

    def close(self) -> None:
        for watcher in self._all:
            watcher.closing = True
            watcher.pending.set()

    async def run(self, view: View) -> None:
        """Check every watcher after each commit, in slices that leave half of the time to other requests."""
        while await self._committed.wait():
            self._committed.clear()
            started = time.perf_counter()
            for watcher in list(self._all):
                watcher.check(view)
                if time.perf_counter() - started > _SLICE_S:
                    await asyncio.sleep(_SLICE_S)
                    started = time.perf_counter()
