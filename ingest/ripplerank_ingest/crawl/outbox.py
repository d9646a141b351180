"""Carries a crawl's events to the index in batches, and counts what they change."""

import asyncio
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from ..destination import Destination, KnownPage, targets_of
from ..events import PageCrawled, PageRedirected, encode_events
from ..identity import Identity
from ..limits import MAX_MESSAGE_BYTES
from ..outages.hold import HeldEvents
from ..responses.interpret import PageEvent, PageResult
from .summary import CrawlSummary, FailedPage
from .visit import Visit

_BATCH_BYTES = 2**20
_MAX_WAITING_BYTES = 8 * _BATCH_BYTES
_LINGER_SECONDS = 0.5

_EventAndLine = tuple[PageEvent, bytes]


@dataclass
class Outbox:
    """Sends events on a thread beside the crawl, with one call to the destination at a time.

    The events of `held_domains` wait in `hold` until `release`. All others are sent as they come.
    """

    _destination: Destination
    _identity: Identity
    _summary: CrawlSummary
    _hold: HeldEvents
    held_domains: Collection[str]

    def __post_init__(self) -> None:
        self._waiting: list[_EventAndLine] = []
        self._bytes = 0
        self._full = asyncio.Event()
        self._room = asyncio.Event()
        self._calls = asyncio.Lock()
        self._closing = False

    def put(self, visit: Visit, result: PageResult) -> None:
        if visit.page.domain in self.held_domains:
            self._hold.add(result, visit.found_on)
        else:
            self._enqueue(result)

    async def release(self, unanswered: Iterable[str], ask_again: Callable[[str], PageEvent | None]) -> None:
        """After `close`, deliver the held events of hosts that are up. The arguments go to `HeldEvents.judge`."""
        self._summary.outages.update(await asyncio.to_thread(self._hold.judge, unanswered, ask_again))
        for result, withheld in self._hold.release():
            if not withheld:
                self._enqueue(result)
            elif result.event:
                self._summary.failed.append(FailedPage(result.event.url, "the site seems to be down"))
            if self._bytes >= _MAX_WAITING_BYTES:
                await self.run()
        await self.run()

    async def room(self) -> None:
        """Wait while the index is behind."""
        while self._bytes >= _MAX_WAITING_BYTES:
            self._room.clear()
            await self._room.wait()

    async def known(self, urls: Sequence[str]) -> list[KnownPage | None]:
        async with self._calls:
            return await asyncio.to_thread(self._destination.pages, urls)

    async def run(self) -> None:
        """Deliver until `close`, and return once all is visible. Raises what the destination raises."""
        while self._waiting or not self._closing:
            if not self._closing and self._bytes < _BATCH_BYTES:
                self._full.clear()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._full.wait(), _LINGER_SECONDS)
            if batch := self._take():
                async with self._calls:
                    await asyncio.to_thread(self._deliver, batch)

    def close(self) -> None:
        self._closing = True
        self._full.set()

    def _enqueue(self, result: PageResult) -> None:
        if (event := result.event) is None:
            return
        line = encode_events([event])
        if len(line) > MAX_MESSAGE_BYTES:
            self._summary.failed.append(FailedPage(event.url, "its links are more than one event can hold"))
            return
        if result.kind == "page":
            self._summary.live.append(event.url)
        self._summary.files += result.kind == "file"
        self._summary.redirects += result.kind in ("canonical", "redirect")
        self._summary.gone += result.kind == "gone"
        self._waiting.append((event, line))
        self._bytes += len(line)
        if self._bytes >= _BATCH_BYTES:
            self._full.set()

    def _take(self) -> list[_EventAndLine]:
        size = taken = 0
        for _, line in self._waiting:
            if taken and size + len(line) > _MAX_WAITING_BYTES:
                break
            size, taken = size + len(line), taken + 1
        batch, self._waiting = self._waiting[:taken], self._waiting[taken:]
        self._bytes -= size
        self._room.set()
        return batch

    def _deliver(self, batch: list[_EventAndLine]) -> None:
        # The index's own counters would include what other producers change meanwhile.
        before = self._destination.pages([event.url for event, _ in batch])
        rejects = self._destination.send(b"".join(line for _, line in batch), wait=True)
        causes = {reject.line: reject.error for reject in rejects}
        for line, ((event, _), known) in enumerate(zip(batch, before, strict=True), 1):
            if line in causes:
                self._summary.failed.append(FailedPage(event.url, causes[line]))
            else:
                self._count(event, known)

    def _count(self, event: PageEvent, known: KnownPage | None) -> None:
        old = set(targets_of(known))
        new = {link.url for link in event.links} if isinstance(event, PageCrawled) else set()
        if isinstance(event, PageRedirected):
            new = {event.target}
        added, removed = new - old, old - new
        same_pages = len(self._keys(added) & self._keys(removed)) if added and removed else 0
        self._summary.links_added += len(added) - same_pages
        self._summary.links_removed += len(removed) - same_pages

    def _keys(self, urls: set[str]) -> set[str]:
        return {self._identity.page(url).key for url in urls}
