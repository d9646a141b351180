"""Turns event files and web archives into lines of events as they are read."""

import re
from collections.abc import Iterable, Iterator

from ...events import decode_events, encode_events
from ...identity import Identity
from ..opening.source import ByteStream
from ..options import Options
from ..report import BadFile, Damaged, ImportReport
from ..sending.sender import Sender

Lines = tuple[bytes, range]
"""These are some whole JSON Lines, and their numbers in the file."""

_LINES_TRIED = 50
_JSON_ARRAY = re.compile(rb"\s*\[\s*[{\]]")


def holds_events(first_block: bytes) -> bool:
    """Return whether the opening lines hold an event. Raises `BadFile` for JSON of another kind."""
    if _JSON_ARRAY.match(first_block):
        raise BadFile("it is one JSON array; write one event on each line, as jq -c '.[]' does")
    decoded = decode_events(b"\n".join(first_block.lstrip().split(b"\n", _LINES_TRIED)[:_LINES_TRIED]))
    if not decoded.events and first_block.lstrip().startswith(b"{") and decoded.rejected:
        raise BadFile(f"it is JSON, but does not start with events: {decoded.rejected[0].error}")
    return bool(decoded.events)


def event_lines(blocks: Iterable[bytes], report: ImportReport) -> Iterator[Lines]:
    """Yield blocks of whole lines unchanged, with their numbers. The index checks them."""
    try:
        for block in blocks:
            end = block.rfind(b"\n") + 1
            rejected = decode_events(block[end:]).rejected
            is_cut = bool(rejected) and "truncated" in rejected[0].error
            lines = block[:end] if is_cut or end == len(block) else block + b"\n"
            first = report.read + 1
            report.read += lines.count(b"\n")
            yield lines, range(first, report.read + 1)
            if is_cut:
                raise Damaged("it is cut off")
    except BadFile as error:
        raise error.after("line", report.read) from None


def warc_lines(
    stream: ByteStream, sender: Sender, identity: Identity, options: Options, report: ImportReport
) -> Iterator[Lines]:
    from .web_archive import read_warc

    def skip(record: int, cause: str) -> None:
        # A cause may quote an address, so the number of distinct causes must be capped.
        has_room = cause in report.skipped or len(report.skipped) < 20
        report.skip(cause if has_room else "other causes").add(record)

    for event in read_warc(stream, identity, sender.pages, skip, accept_loss=options.accept_loss):
        report.read += 1
        yield encode_events([event]), range(report.read, report.read + 1)
