"""Events from a web archive (WARC), by the same rules as a crawl."""

import gzip
import http.client
import io
import re
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import datetime
from typing import Any, BinaryIO, cast

import msgspec
from multidict import CIMultiDict

from .destination import KnownPage
from .events import Event, decode_events, encode_events
from .identity import BadUrl, Identity
from .responses import (
    CUT_OFF,
    MAX_PAGE_BYTES,
    MAX_PARSE_SECONDS,
    OK_STATUSES,
    Response,
    Unreadable,
    has_links,
    read_response,
    too_large,
    too_slow,
    would_wipe,
)
from .threads import in_thread

Pages = Callable[[Sequence[str]], list[KnownPage | None]]
OnSkip = Callable[[int, str], None]

_MAX_BLOCK_BYTES = MAX_PAGE_BYTES + 2**20
_VERSION = re.compile(rb"WARC/\d+\.\d+\r?\n")
_NOT_GET = re.compile(rb"(?!GET )[A-Z]+ ")
_NEWER_HTTP = re.compile(rb"\AHTTP/[23](?:\.0)?")


class DamagedWarc(ValueError):
    """The archive cannot be read to its end. The message says how far it got."""


class _Record(msgspec.Struct):
    number: int
    fields: CIMultiDict[str]
    block: bytes
    """At most `_MAX_BLOCK_BYTES` of it."""


def read_warc(
    stream: BinaryIO, identity: Identity, pages: Pages | None = None, on_skip: OnSkip | None = None
) -> Iterator[Event]:
    """The events of a plain or gzipped archive, in bounded memory. The stream need not be seekable.

    Redirects and 404s come last, and only for pages of which no other spelling answered 200. Given
    `Destination.pages`, that also holds for a spelling that only the index knows. `on_skip` is told the
    record number and the cause for each response that says nothing of its page.

    Raises `DamagedWarc`, after the events of the records before the damage.
    """
    damage = None
    skip = on_skip or (lambda number, cause: None)
    with closing(_Answers()) as answers:
        try:
            for record in _answers_to_get(_records(stream)):
                try:
                    if event := _read_record(record, identity, answers):
                        yield event
                except (Unreadable, BadUrl) as error:
                    skip(record.number, str(error))
        except DamagedWarc as error:
            damage = error
        yield from answers.unopposed(pages, skip)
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
        row = (page.key, url, page.url, ok, number, event and encode_events([event]))
        self._db.execute("REPLACE INTO answer VALUES (?, ?, ?, ?, ?, ?)", row)

    def unopposed(self, pages: Pages | None, skip: OnSkip) -> Iterator[Event]:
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
                    yield from decode_events(line).events

    def close(self) -> None:
        self._db.close()


def _read_record(record: _Record, identity: Identity, answers: _Answers) -> Event | None:
    """The event of a page that answered 200. Any other waits in `answers`."""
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
            if record.fields["WARC-Type"] == "revisit" or not has_links(message.status, headers):
                return None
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
    response = Response(url, message.status, headers, body)
    try:
        reading = in_thread(lambda: read_response(response, identity, _date(record))).result(
            MAX_PARSE_SECONDS
        )
    except TimeoutError:
        raise too_slow(MAX_PARSE_SECONDS) from None
    if message.status in OK_STATUSES:
        return reading.event
    answers.note(url, identity, record.number, ok=False, event=reading.event)
    return None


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
