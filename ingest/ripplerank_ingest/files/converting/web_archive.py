"""Events from a web archive (WARC), by the same rules as a crawl."""

import gzip
import http.client
import io
import re
import sqlite3
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing, nullcontext, suppress
from datetime import datetime
from typing import Any, BinaryIO, cast

import msgspec
from multidict import CIMultiDict

from ...events import Event, PageCrawled, PageDeleted
from ...identity import BadUrl, Identity
from ...outages.hold import Hold
from ...responses.bodies import Unreadable, too_large
from ...responses.interpret import (
    CUT_OFF,
    MAX_PAGE_BYTES,
    OK_STATUSES,
    PDF_TYPE,
    PageEvent,
    Pages,
    Reading,
    Response,
    decode_page_event,
    has_links,
    media_type,
    read_response,
    would_wipe,
)
from ...responses.parsers import Parsers

OnSkip = Callable[[int, str], None]

_MAX_BLOCK_BYTES = MAX_PAGE_BYTES + 2**20
_PAGES_AHEAD = 4
_OUTAGES_SHOWN = 5
_VERSION = re.compile(rb"WARC/\d+\.\d+\r?\n")
_NOT_GET = re.compile(rb"(?!GET )[A-Z]+ ")
_NEWER_HTTP = re.compile(rb"\AHTTP/[23](?:\.0)?")


class BadWarc(ValueError):
    """Not all of the archive was taken. The message says why."""


class DamagedWarc(BadWarc):
    """The archive cannot be read to its end. The message says how far it got."""


class _Record(msgspec.Struct):
    number: int
    fields: CIMultiDict[str]
    block: bytes
    """At most `_MAX_BLOCK_BYTES` of it."""


def read_warc(
    stream: BinaryIO,
    identity: Identity,
    pages: Pages | None = None,
    on_skip: OnSkip | None = None,
    *,
    accept_loss: bool = False,
) -> Iterator[Event]:
    """The events of a plain or gzipped archive, in bounded memory. The stream need not be seekable.

    Redirects and 404s come last, and only for pages of which no other spelling answered 200. Given
    `Destination.pages`, that also holds for a spelling that only the index knows. `on_skip` is told the
    record number and the cause for each response that says nothing of its page.

    Given `pages`, and unless `accept_loss` is set, no event comes until the whole archive has been read, and
    none comes from a site that was down. Raises `BadWarc` for such a site or for damage, after the other events.
    """
    faults: list[str] = []
    skip = on_skip or (lambda number, cause: None)
    with Hold(pages, identity) if pages and not accept_loss else nullcontext() as hold:
        try:
            for reading in _readings(stream, identity, pages, skip, with_text=hold is not None):
                if hold:
                    hold.add(reading)
                else:
                    yield from _events(reading)
        except DamagedWarc as error:
            faults.append(str(error))
        if hold:
            outages = hold.judge()
            for reading, withheld in hold.release():
                if not withheld:
                    yield from _events(reading)
            if len(outages) > _OUTAGES_SHOWN:
                faults.insert(0, f"In all, {len(outages):,} sites seem to be down.")
            faults[:0] = [outage.message for outage in outages[:_OUTAGES_SHOWN]]
    if faults:
        raise BadWarc(" ".join(faults))


def _events(reading: Reading) -> list[PageEvent]:
    """A file in place of a page is a sign of an outage, but an archive's images and scripts are no pages."""
    return [reading.event] if reading.event and reading.kind != "file" else []


def _readings(
    stream: BinaryIO, identity: Identity, pages: Pages | None, skip: OnSkip, *, with_text: bool
) -> Iterator[Reading]:
    """Raises `DamagedWarc`, after the readings of the records before the damage."""
    damage = None
    parsing = deque[tuple[int, Future[Reading]]]()

    def parsed(leave: int) -> Iterator[Reading]:
        while len(parsing) > leave:
            number, reading = parsing.popleft()
            try:
                yield reading.result()
            except Unreadable as error:
                skip(number, str(error))

    with closing(_Answers()) as answers, Parsers() as parsers:
        try:
            for record in _answers_to_get(_records(stream)):
                try:
                    if (response := _response(record, identity, answers)) is None:
                        continue
                    arguments = response, identity, parsers.isolated, _date(record)
                    if has_links(response.status, response.headers):
                        future = parsers.submit(read_response, *arguments, MAX_PAGE_BYTES, with_text)
                        parsing.append((record.number, future))
                    elif response.status in OK_STATUSES:
                        yield Reading("file", PageCrawled(response.url, []), [])
                    else:
                        event = read_response(*arguments).event
                        answers.note(response.url, identity, record.number, ok=False, event=event)
                except (Unreadable, BadUrl) as error:
                    skip(record.number, str(error))
                yield from parsed(leave=_PAGES_AHEAD)
        except DamagedWarc as error:
            damage = error
        yield from parsed(leave=0)
        for event in answers.unopposed(pages, skip):
            yield Reading("gone" if isinstance(event, PageDeleted) else "redirect", event, [])
    if damage:
        raise damage


class _Answers:
    """The latest answer of each spelling, in a temporary database that spills to disk."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.execute("CREATE TABLE answer (key, url, shown, ok, record, event, PRIMARY KEY (key, url))")

    def note(
        self, url: str, identity: Identity, number: int, *, ok: bool, event: Event | None = None
    ) -> None:
        page = identity.page(url)
        row = (page.key, url, page.url, ok, number, event and msgspec.json.encode(event))
        self._db.execute("REPLACE INTO answer VALUES (?, ?, ?, ?, ?, ?)", row)

    def unopposed(self, pages: Pages | None, skip: OnSkip) -> Iterator[PageEvent]:
        """The last redirect or deletion of each page that has no working spelling."""
        rows = self._db.execute(
            # SQLite takes the bare columns from the row that holds the maximum.
            "SELECT max(iif(event IS NULL, 0, record)), event, shown, group_concat(shown, ' ')"
            " FROM answer GROUP BY key HAVING sum(ok) = 0 AND count(event) > 0"
        )
        while batch := rows.fetchmany(500):
            known = pages([row[2] for row in batch]) if pages else [None] * len(batch)
            for (number, line, _, spellings), page in zip(batch, known, strict=True):
                if would_wipe(page, spellings.split(" ")):
                    skip(number, "the index has the page's links from another spelling of its address")
                else:
                    yield decode_page_event(line)

    def close(self) -> None:
        self._db.close()


def _response(record: _Record, identity: Identity, answers: _Answers) -> Response | None:
    """The response, if it may say what a page is now. Every 200 is noted in `answers`, even one that is unreadable."""
    # Some writers put the address in angle brackets, as the grammar of WARC 1.0 asked.
    url = record.fields.get("WARC-Target-URI", "").strip("<>")
    if not url.lower().startswith("http") or url.endswith("/robots.txt") or not record.block:
        return None
    try:
        message = http.client.HTTPResponse(cast(Any, _Replay(record.block)))
        message.begin()
        headers = _fields(message.headers)
        if message.status in OK_STATUSES:
            answers.note(url, identity, record.number, ok=True)
            if record.fields["WARC-Type"] == "revisit" or media_type(headers) == PDF_TYPE:
                return None
        if has_links(message.status, headers):
            if len(record.block) == _MAX_BLOCK_BYTES:
                raise too_large(MAX_PAGE_BYTES)
            if "WARC-Truncated" in record.fields or "WARC-Segment-Number" in record.fields:
                raise Unreadable(CUT_OFF)
            # A read without a size would allocate whatever the headers claim.
            body = message.read(len(record.block))
            if message.length:
                raise Unreadable(CUT_OFF)
        else:
            body = b""
    except http.client.IncompleteRead:
        raise Unreadable(CUT_OFF) from None
    except http.client.HTTPException:
        raise Unreadable("the record holds no valid HTTP response") from None
    return Response(url, message.status, headers, body)


class _Replay:
    """Stands for the socket that `http.client` reads a response from."""

    def __init__(self, block: bytes) -> None:
        self._block = _NEWER_HTTP.sub(b"HTTP/1.1", block, count=1)

    def makefile(self, mode: str) -> BinaryIO:
        return io.BytesIO(self._block)


def _answers_to_get(records: Iterator[_Record]) -> Iterator[_Record]:
    """The responses, less those to a POST or the like. A request comes just before or after its response."""
    held: _Record | None = None
    other_method: _Record | None = None
    try:
        for record in records:
            kind = record.fields.get("WARC-Type")
            if kind == "request" and _NOT_GET.match(record.block):
                other_method = record
                if held and _belong_together(held, record):
                    held = None
            elif kind in ("response", "revisit"):
                if held:
                    yield held
                held = None if other_method and _belong_together(other_method, record) else record
    except DamagedWarc:
        if held:
            yield held
        raise
    if held:
        yield held


def _belong_together(one: _Record, other: _Record) -> bool:
    return any(
        a.fields.get("WARC-Record-ID") in b.fields.getall("WARC-Concurrent-To", [])
        for a, b in ((one, other), (other, one))
    )


def _records(stream: BinaryIO) -> Iterator[_Record]:
    """Each whole record. The WARC libraries pass a cut-off one as whole, so the framing is checked here."""
    buffered = io.BufferedReader(cast(io.RawIOBase, stream))
    source = gzip.GzipFile(fileobj=buffered) if buffered.peek(1).startswith(b"\x1f") else buffered
    whole = 0
    try:
        line = _next_line(source)
        while line:
            record = _record(whole + 1, line, source)
            try:
                # Only reading on verifies the gzip checksum of the record.
                line = _next_line(source)
            except EOFError:
                whole += 1
                yield record
                raise
            whole += 1
            yield record
    except EOFError:
        raise _damaged(whole, "is cut off") from None
    except ValueError, zlib.error, gzip.BadGzipFile, http.client.HTTPException:
        raise _damaged(whole, "is damaged") from None
    finally:
        # The stream is the caller's to close.
        with suppress(ValueError):
            buffered.detach()


def _next_line(source: io.BufferedIOBase) -> bytes:
    while (line := source.readline(100)).isspace():
        pass
    return line


def _record(number: int, version: bytes, source: io.BufferedIOBase) -> _Record:
    fields = _fields(http.client.parse_headers(source)) if _VERSION.fullmatch(version) else CIMultiDict()
    if not (length := fields.get("Content-Length", "")).isdigit():
        raise ValueError if source.read(1) else EOFError
    block = source.read(min(int(length), _MAX_BLOCK_BYTES))
    unread = int(length) - len(block)
    while unread and (passed := source.read(min(unread, 2**20))):
        unread -= len(passed)
    ending = source.readline(2)
    if unread or not ending:
        raise EOFError
    if ending.strip():
        raise ValueError
    return _Record(number, fields, block)


def _damaged(whole: int, fault: str) -> DamagedWarc:
    return DamagedWarc(
        f"the archive {fault} in record {whole + 1:,}, after {whole:,} whole records; get a new copy of it"
    )


def _fields(message: http.client.HTTPMessage) -> CIMultiDict[str]:
    """`http.client` reads header bytes as Latin-1, while addresses in them are UTF-8."""
    return CIMultiDict(
        (name, value.encode("latin-1").decode("utf-8", "surrogateescape").strip())
        for name, value in message.raw_items()
    )


def _date(record: _Record) -> datetime | None:
    try:
        return datetime.fromisoformat(record.fields.get("WARC-Date", ""))
    except ValueError:
        return None
