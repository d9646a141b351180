"""Turns a web archive (WARC) into events, by the same rules as a crawl."""

import http.client
import io
import re
import sqlite3
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, cast

import msgspec
from multidict import CIMultiDict

from ...destination import PageLookup
from ...events import Event, PageCrawled, PageDeleted
from ...identity import BadUrl, Identity
from ...outages.hold import HeldEvents
from ...responses.interpret import PageEvent, PageResult, decode_page_event, read_response, would_erase_links
from ...responses.parsers import Parsers
from ...responses.response import CUT_OFF, MAX_PAGE_BYTES, PDF_TYPE, BadResponse, Response, too_large
from ..opening.source import ByteStream
from ..opening.warc import ArchivedMessage, read_records
from ..report import BadFile

OnSkip = Callable[[int, str], None]

_MAX_BLOCK_BYTES = MAX_PAGE_BYTES + 2**20
_PAGES_AHEAD = 4
_MAX_OUTAGES_SHOWN = 5
_NOT_GET = re.compile(rb"(?!GET )[A-Z]+ ")
_NEWER_HTTP = re.compile(rb"\AHTTP/[23](?:\.0)?")


def read_warc(
    stream: ByteStream, identity: Identity, pages: PageLookup, on_skip: OnSkip, *, accept_loss: bool
) -> Iterator[Event]:
    """Yield the events of an archive, in bounded memory.

    Redirects and 404s come last, and only for pages of which no other URL variant answered 200, in the archive
    or in the index. `on_skip` is called with the record number and the cause for each response that says
    nothing about its page.

    Unless `accept_loss` is set, no event comes until the whole archive has been read, and none comes from a
    site that was down. Raises `BadFile` for such a site or for damage, after the other events.
    """
    faults: list[str] = []
    records = _responses_to_get(read_records(stream, _MAX_BLOCK_BYTES, faults.append))
    with HeldEvents(pages, identity) as hold:
        results = _Reader(identity, pages, on_skip).results(records, with_text=not accept_loss)
        if not accept_loss:
            for result in results:
                hold.add(result)
            outages = list(hold.judge().values())
            if len(outages) > _MAX_OUTAGES_SHOWN:
                faults.insert(0, f"In all, {len(outages):,} sites seem to be down.")
            faults[:0] = outages[:_MAX_OUTAGES_SHOWN]
            results = (result for result, withheld in hold.release() if not withheld)
        # A file in place of a page is a sign of an outage, but an archive's images and scripts are not pages.
        yield from (result.event for result in results if result.event and result.kind != "file")
    if faults:
        raise BadFile(" ".join(faults))


@dataclass
class _Reader:
    """Reads one archive. It keeps each URL variant's latest answer in a temporary database that spills to disk."""

    _identity: Identity
    _pages: PageLookup
    _skip: OnSkip

    def __post_init__(self) -> None:
        self._parsing = deque[tuple[int, Future[PageResult]]]()
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.execute("CREATE TABLE answer (key, url, shown, ok, record, event, PRIMARY KEY (key, url))")

    def results(self, records: Iterable[ArchivedMessage], *, with_text: bool) -> Iterator[PageResult]:
        with closing(self._db), Parsers() as parsers:
            for record in records:
                try:
                    if (response := self._response(record)) is None:
                        continue
                    arguments = response, self._identity, parsers.isolated, record.date
                    if response.has_links():
                        future = parsers.submit(read_response, *arguments, MAX_PAGE_BYTES, with_text)
                        self._parsing.append((record.number, future))
                    elif response.is_ok():
                        yield PageResult("file", PageCrawled(response.url, []), [])
                    else:
                        self._note(record, ok=False, event=read_response(*arguments).event)
                except (BadResponse, BadUrl) as error:
                    self._skip(record.number, str(error))
                yield from self._parsed(leave=_PAGES_AHEAD)
            yield from self._parsed(leave=0)
            for event in self._redirects_and_deletions():
                yield PageResult("gone" if isinstance(event, PageDeleted) else "redirect", event, [])

    def _parsed(self, leave: int) -> Iterator[PageResult]:
        while len(self._parsing) > leave:
            number, result = self._parsing.popleft()
            try:
                yield result.result()
            except BadResponse as error:
                self._skip(number, str(error))

    def _note(self, record: ArchivedMessage, *, ok: bool, event: Event | None = None) -> None:
        page = self._identity.page(record.url)
        row = (page.key, record.url, page.url, ok, record.number, event and msgspec.json.encode(event))
        self._db.execute("REPLACE INTO answer VALUES (?, ?, ?, ?, ?, ?)", row)

    def _redirects_and_deletions(self) -> Iterator[PageEvent]:
        """Yield the last redirect or deletion of each page that has no working URL variant."""
        rows = self._db.execute(
            # SQLite takes the bare columns from the row that holds the maximum.
            "SELECT max(iif(event IS NULL, 0, record)), event, shown, group_concat(shown, ' ')"
            " FROM answer GROUP BY key HAVING sum(ok) = 0 AND count(event) > 0"
        )
        cause = "the index has the page's links from another URL variant of its address"
        while batch := rows.fetchmany(500):
            known = self._pages([row[2] for row in batch])
            for (number, line, _, variants), page in zip(batch, known, strict=True):
                if would_erase_links(page, variants.split(" ")):
                    self._skip(number, cause)
                else:
                    yield decode_page_event(line)

    def _response(self, record: ArchivedMessage) -> Response | None:
        """Return the response, unless it is irrelevant. Every 200 is noted, even an unreadable one."""
        url = record.url
        if not url.lower().startswith("http") or url.endswith("/robots.txt") or not record.block:
            return None
        try:
            # `http.client` reads HTTP/1 only, and from something that looks like a socket.
            stored = io.BytesIO(_NEWER_HTTP.sub(b"HTTP/1.1", record.block, count=1))
            message = http.client.HTTPResponse(cast(Any, SimpleNamespace(makefile=lambda mode: stored)))
            message.begin()
            # `http.client` reads header bytes as Latin-1, but the addresses in them are UTF-8.
            headers = CIMultiDict(
                (name, value.encode("latin-1").decode("utf-8", "surrogateescape").strip())
                for name, value in message.headers.raw_items()
            )
            response = Response(url, message.status, headers)
            if response.is_ok():
                self._note(record, ok=True)
                if record.type == "revisit" or response.media_type() == PDF_TYPE:
                    return None
            if response.has_links():
                if len(record.block) == _MAX_BLOCK_BYTES:
                    raise too_large(MAX_PAGE_BYTES)
                if record.is_partial:
                    raise BadResponse(CUT_OFF)
                # A read without a size would allocate whatever the headers claim.
                response.body = message.read(len(record.block))
                if message.length:
                    raise BadResponse(CUT_OFF)
        except http.client.IncompleteRead:
            raise BadResponse(CUT_OFF) from None
        except http.client.HTTPException:
            raise BadResponse("the record holds no valid HTTP response") from None
        return response


def _responses_to_get(records: Iterable[ArchivedMessage]) -> Iterator[ArchivedMessage]:
    """Yield the responses, except those to a POST or the like. A request is just before or after its response."""
    held = other_method = None
    for record in records:
        if record.type == "request" and _NOT_GET.match(record.block):
            other_method = record
            if held and _belong_together(held, record):
                held = None
        elif record.type in ("response", "revisit"):
            if held:
                yield held
            held = None if other_method and _belong_together(other_method, record) else record
    if held:
        yield held


def _belong_together(one: ArchivedMessage, other: ArchivedMessage) -> bool:
    return one.id in other.related_ids or other.id in one.related_ids
