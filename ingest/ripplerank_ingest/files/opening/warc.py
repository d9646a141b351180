"""Reads the records of a web archive (WARC)."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import BinaryIO, cast

import msgspec
from fastwarc.warc import ArchiveIterator, WarcRecord

from ..report import BadFile
from .source import ByteStream

_MAX_HEADER_BYTES = 8 << 20


class ArchivedMessage(msgspec.Struct):
    """Holds one record. `block` is its content, such as an HTTP message, or the start of that if it is too long."""

    number: int
    type: str | None
    url: str
    block: bytes
    is_partial: bool
    """The program that wrote the archive stored only a part of the message."""
    id: str | None
    related_ids: tuple[str, ...]
    date: datetime | None = None


def read_records(
    stream: ByteStream, max_block_bytes: int, on_damage: Callable[[str], None]
) -> Iterator[ArchivedMessage]:
    """Yield the whole records. If the archive is damaged, stop there and call `on_damage` with a message."""
    # A record is held back until the next one starts. Only then are its length and gzip checksum verified.
    held, whole = list[ArchivedMessage](), 0
    try:
        for record in ArchiveIterator(
            cast(BinaryIO, stream),
            parse_http=False,
            stream_detect=False,
            max_header_len=_MAX_HEADER_BYTES,
            # This mode accepts lines that end in LF alone, but it also skips damage.
            quirks_mode=b"\n" in stream.head.replace(b"\r\n", b""),
        ):
            if held:
                whole += 1
                yield held.pop()
            held.append(_read(record, whole + 1, max_block_bytes))
    except OSError, BadFile:
        if not stream.ended:
            held.clear()
        whole += len(held)
        on_damage(
            f"the archive is {'cut off' if stream.ended else 'damaged'} in record {whole + 1:,}, "
            f"after {whole:,} whole records; get a new copy of it"
        )
    yield from held


def _read(record: WarcRecord, number: int, max_block_bytes: int) -> ArchivedMessage:
    headers = record.headers
    block = record.reader.read(min(record.content_length, max_block_bytes))
    # FastWARC returns a cut-off record without an error.
    has_length = (headers.get("Content-Length") or "").isdigit()
    if not has_length or len(block) + record.consume() < record.content_length:
        raise OSError
    # Some writers put the address in angle brackets, as the grammar of WARC 1.0 required.
    url = (headers.get_bytes(b"WARC-Target-URI") or b"").decode(errors="surrogateescape").strip("<>")
    is_partial = "WARC-Truncated" in headers or "WARC-Segment-Number" in headers
    related_ids = headers.get_multiple("WARC-Concurrent-To")
    message = ArchivedMessage(
        number, headers.get("WARC-Type"), url, block, is_partial, record.record_id, related_ids
    )
    with suppress(ValueError):
        message.date = datetime.fromisoformat(headers.get("WARC-Date") or "")
    return message
