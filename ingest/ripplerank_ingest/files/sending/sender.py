"""Talks to the index on threads of its own, so that the next events are made while it takes in the last."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import Protocol, Self

from ...destination import Destination, KnownPage
from ...events import Event, Reject, encode_events
from ...limits import MAX_MESSAGE_BYTES
from ..report import Report

REQUEST_BYTES = 4 << 20
# So few that they fit in a request even with the longest addresses.
_EVENTS_ENCODED_TOGETHER = 250
_REQUESTS_WAITING = 2
_GROUPS_AHEAD = 2
# Quotes inside a JSON string are escaped, so no anchor can pass for a type.
_COUNTED_TYPE = re.compile(rb'"type"\s*:\s*"(page_redirected|page_deleted|domain_baseline)"')


class Addressed(Protocol):
    @property
    def url(self) -> str: ...


def targets_of(page: KnownPage | None) -> list[str]:
    """Where a page leads. A redirect counts as a link, as it does in the index."""
    return [] if page is None else [page.redirects_to] if page.redirects_to else page.links


class Sender:
    """Delivers in order, and reports the redirects, deletions and baselines, and each rejected event's row.

    Leaving the `with` block in good order calls `finish`. In a dry run nothing is sent.
    """

    def __init__(self, destination: Destination, report: Report) -> None:
        self._destination = destination
        self._report = report
        self._thread, self._asker = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._requests: deque[tuple[Future[list[Reject]], bytes, list[int]]] = deque()
        self._lines = bytearray()
        self._rows: list[int] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if failure is None:
                self.finish()
        finally:
            for thread in (self._thread, self._asker):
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
        """Send whole JSON Lines, of which the first stood on `rows[0]`, and so on."""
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
        """`Destination.pages`, in its turn among the requests."""
        return self._thread.submit(self._destination.pages, urls).result()

    def with_known[P: Addressed](self, groups: Iterable[list[P]]) -> Iterator[tuple[P, KnownPage | None]]:
        """Pair each page with the index's, asking ahead while events are sent. No page may come twice."""
        asked = (
            (group, self._asker.submit(self._destination.pages, [page.url for page in group]))
            for group in groups
        )
        waiting = deque(islice(asked, _GROUPS_AHEAD))
        while waiting:
            waiting.extend(islice(asked, 1))
            group, answer = waiting.popleft()
            yield from zip(group, answer.result(), strict=True)

    def _flush(self, *, wait: bool = False) -> None:
        lines, rows = bytes(self._lines), self._rows
        self._lines, self._rows = bytearray(), []
        if self._report.dry_run:
            self._count(lines, 1)
        elif lines or wait:
            self._requests.append(
                (self._thread.submit(self._destination.send, lines, wait=wait), lines, rows)
            )
            self._count(lines, 1)
            self._collect(leave=_REQUESTS_WAITING)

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
