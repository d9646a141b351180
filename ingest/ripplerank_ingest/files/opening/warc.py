"""Reads the records of a web archive (WARC)."""

import io
import logging
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, suppress
from datetime import datetime

import msgspec
from multidict import CIMultiDict
from warcio.archiveiterator import WARCIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord

from ..report import BadFile
from .source import ByteStream

_MAX_HEADER_BYTES = 2 << 20

# It would print a warning for each address that holds a space.
logging.getLogger("warcio").setLevel(logging.ERROR)


class ArchivedMessage(msgspec.Struct):
    """Holds one record. `block` is its content, such as an HTTP message, or the start of that if it is too long."""

    number: int
    type: str | None
    url: str
    block: bytes
    is_partial: bool
    """The program that wrote the archive stored only a part of the message."""
    id: str | None
    related_ids: list[str]
    date: datetime | None = None


def read_records(
    stream: ByteStream, max_block_bytes: int, on_damage: Callable[[str], None]
) -> Iterator[ArchivedMessage]:
    """Yield the whole records. If the archive is damaged, stop there and call `on_damage` with a message."""
    allowed_bytes, whole, unverified = _MAX_HEADER_BYTES, 0, None

    def limit_header(source: ByteStream) -> None:
        if source.count > allowed_bytes:
            raise BadFile

    try:
        records = WARCIterator(ByteStream(stream.read, limit_header), no_record_parse=True)
        for record in records:
            if not record.rec_headers.get_header("Content-Length", "").isdigit():
                raise BadFile
            allowed_bytes = stream.count + record.length + _MAX_HEADER_BYTES
            unverified = _read(record, whole + 1, max_block_bytes)
            # Only reading on verifies a record's length and gzip checksum. warcio prints a fault, and counts it.
            with redirect_stderr(io.StringIO()):
                records.read_to_end()
            if records.err_count:
                raise BadFile
            yield unverified
            whole, unverified = whole + 1, None
    except ArchiveLoadFailed, BadFile:
        if unverified and stream.ended:
            yield unverified
            whole += 1
        on_damage(
            f"the archive is {'cut off' if stream.ended else 'damaged'} in record {whole + 1:,}, "
            f"after {whole:,} whole records; get a new copy of it"
        )


def _read(record: ArcWarcRecord, number: int, max_block_bytes: int) -> ArchivedMessage:
    block = record.raw_stream.read(max_block_bytes)
    while record.raw_stream.read(1 << 20):
        pass
    # warcio returns a cut-off record without an error.
    if record.raw_stream.tell() < record.length:
        raise BadFile
    headers = CIMultiDict(record.rec_headers.headers)
    message = ArchivedMessage(
        number,
        record.rec_type,
        headers.get("WARC-Target-URI", ""),
        block,
        is_partial="WARC-Truncated" in headers or "WARC-Segment-Number" in headers,
        id=headers.get("WARC-Record-ID"),
        related_ids=headers.getall("WARC-Concurrent-To", []),
    )
    with suppress(ValueError):
        message.date = datetime.fromisoformat(headers.get("WARC-Date", ""))
    return message
