"""Cuts a stream into blocks of whole lines in UTF-8."""

import codecs
import json
import re
from collections.abc import Iterator

from ...limits import MAX_MESSAGE_BYTES
from ..report import BadFile, Damaged, ImportReport
from .source import ByteStream

BLOCK_BYTES = 4 << 20
READ_BYTES = 1 << 18


def line_blocks(stream: ByteStream, encoding: str | None, report: ImportReport) -> Iterator[bytes]:
    """Yield blocks of about `BLOCK_BYTES`. Only the last can lack a line end.

    If the stream is damaged, the whole lines before the damage come first, and then `Damaged` is raised.
    """
    pending = bytearray()
    searched = 0  # A long line may come in many small pieces, and must not be searched again for each.
    try:
        for piece in _pieces(stream, encoding or json.detect_encoding(stream.head)):
            pending += piece
            while len(pending) >= BLOCK_BYTES:
                if not (end := _end_of_lines(pending, searched)):
                    searched = len(pending) - 1
                    break
                yield _normalise(pending[:end], report)
                del pending[:end]
                searched = 0
            if len(pending) >= MAX_MESSAGE_BYTES:
                raise BadFile(f"a line is longer than the limit of {MAX_MESSAGE_BYTES >> 20} MiB")
    except Damaged:
        if end := _end_of_lines(pending, searched):
            yield _normalise(pending[:end], report)
        raise
    if pending:
        yield _normalise(pending, report)


def _end_of_lines(pending: bytearray, start: int) -> int:
    """Return where to end a block so that it fits in one request, and does not split a CR from its LF."""
    limit = min(len(pending), MAX_MESSAGE_BYTES)
    return pending.rfind(b"\n", start, limit) + 1 or pending.rfind(b"\r", start, limit - 1) + 1


def _pieces(stream: ByteStream, encoding: str) -> Iterator[bytes]:
    pieces = iter(lambda: stream.read(READ_BYTES), b"")
    if encoding in ("utf-8", "utf-8-sig"):
        yield from pieces
        return
    try:
        yield from map(str.encode, codecs.iterdecode(pieces, encoding))
    except UnicodeError:
        raise Damaged(f"it stops being {encoding} text (--encoding names another)") from None


def _normalise(lines: bytearray, report: ImportReport) -> bytes:
    block = bytes(lines).removeprefix(codecs.BOM_UTF8)
    return _to_utf8(block if b"\n" in block else block.replace(b"\r", b"\n"), report)


def _to_utf8(text: bytes, report: ImportReport) -> bytes:
    if text.isascii():
        return text
    # It takes 13 ms to load, and ASCII text does not need it.
    from charset_normalizer import from_bytes

    # Its sample is only the leading space, so the first encoding that fits all the bytes wins. Given a real
    # sample, it takes UTF-8 that has many symbols, or that names another charset, for Windows-1252.
    match = from_bytes(
        b" " + text, steps=1, chunk_size=1, cp_isolation=["utf_8", "cp1252"], preemptive_behaviour=False
    ).best()
    if match and match.encoding == "utf_8":
        return text
    report.note("Text that is not UTF-8 was read as Windows-1252; --encoding names another encoding.")
    # A stray byte must not spoil the UTF-8 around it, so mixed text is read by lines, and a mixed line by runs.
    if not text.decode(errors="ignore").isascii():
        for parts in (text.splitlines(keepends=True), re.findall(rb"[\0-\x7f]+|[\x80-\xff]+", text)):
            if len(parts) > 1:
                return b"".join(_to_utf8(part, report) for part in parts)
    return text.decode("cp1252", "replace").encode()
