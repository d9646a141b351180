"""Calls the index on other threads, so that the next events are made while it applies the last."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from itertools import chain

from ...destination import Destination, KnownPage
from ...events import Event, Reject, encode_events
from ...limits import MAX_MESSAGE_BYTES
from ..report import ImportReport

REQUEST_BYTES = 4 << 20
# This many events fit in a request, even with the longest addresses.
_EVENTS_ENCODED_TOGETHER = 250
_MAX_WAITING_REQUESTS = 2
_GROUPS_AHEAD = 2
# Quotes inside a JSON string are escaped, so no anchor can pass for a type.
_COUNTED_TYPE = re.compile(rb'"type"\s*:\s*"(page_redirected|page_deleted|domain_baseline)"')


class Sender(AbstractContextManager["Sender"]):
    """Sends events in order. It adds the redirects, deletions, baselines and rejected rows to the report.

    Leaving the `with` block in good order calls `finish`. In a dry run nothing is sent.
    """

    def __init__(self, destination: Destination, report: ImportReport) -> None:
        self._destination = destination
        self._report = report
        self._thread, self._lookup_thread = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._requests: deque[tuple[Future[list[Reject]], bytes, list[int]]] = deque()
        self._lines = bytearray()
        self._rows: list[int] = []

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if failure is None:
                self.finish()
        finally:
            for thread in (self._thread, self._lookup_thread):
                thread.shutdown(cancel_futures=True)

    def finish(self) -> None:
        """Wait until everything is visible."""
        if self._lines or self._requests:
            self._flush(wait=True)
            self._collect(leave=0)

    def send(self, events: Sequence[Event], rows: Sequence[int]) -> None:
        for start in range(0, len(events), _EVENTS_ENCODED_TOGETHER):
            end = start + _EVENTS_ENCODED_TOGETHER
            self.send_lines(encode_events(events[start:end]), rows[start:end])

    def send_lines(self, lines: bytes, rows: Sequence[int]) -> None:
        """Send whole JSON Lines. `rows` holds the row that each line came from."""
        if len(self._lines) + len(lines) > MAX_MESSAGE_BYTES:
            self._flush()
        if len(lines) > MAX_MESSAGE_BYTES:
            for row in rows:
                self._report.reject(row, f"the event is over the limit of {MAX_MESSAGE_BYTES >> 20} MiB")
            return
        self._lines += lines
        self._rows += rows
        if len(self._lines) >= REQUEST_BYTES * 0.9:
            self._flush()

    def pages(self, urls: Sequence[str]) -> list[KnownPage | None]:
        """Call `Destination.pages` after the requests that are already queued."""
        return self._thread.submit(self._destination.pages, urls).result()

    def with_known[P](self, groups: Iterable[dict[str, P]]) -> Iterator[tuple[P, KnownPage | None]]:
        """Pair each page with what the index holds at its URL, looking ahead while events are sent.

        The pages of a group are keyed by URL, and no page may repeat.
        """

        def look_up(group: dict[str, P]) -> Iterator[tuple[P, KnownPage | None]]:
            return zip(group.values(), self._destination.pages(list(group)), strict=True)

        return chain.from_iterable(self._lookup_thread.map(look_up, groups, buffersize=_GROUPS_AHEAD))

    def _flush(self, *, wait: bool = False) -> None:
        lines, rows = bytes(self._lines), self._rows
        self._lines, self._rows = bytearray(), []
        if (lines or wait) and not self._report.dry_run:
            request = self._thread.submit(self._destination.send, lines, wait=wait)
            self._requests.append((request, lines, rows))
        self._count(lines, 1)
        self._collect(leave=_MAX_WAITING_REQUESTS)

    def _collect(self, leave: int) -> None:
        while len(self._requests) > leave:
            request, lines, rows = self._requests.popleft()
            if rejects := request.result():
                each = lines.split(b"\n")
                self._count(b"".join(each[reject.line - 1] for reject in rejects), -1)
                for reject in rejects:
                    self._report.reject(rows[reject.line - 1], reject.error)

    def _count(self, lines: bytes, sign: int) -> None:
        types = Counter(_COUNTED_TYPE.findall(lines))
        self._report.redirects += sign * types[b"page_redirected"]
        self._report.pages_gone += sign * types[b"page_deleted"]
        self._report.baselines += sign * types[b"domain_baseline"]
