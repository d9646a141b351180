"""Reads request bodies, within one limit for each body and another for all that are held at once."""

import asyncio
import contextlib
import gzip
import io
import zlib
from collections.abc import AsyncIterator
from pathlib import Path

import msgspec
from aiohttp.http import HttpProcessingError
from aiohttp.web import BaseRequest, RequestPayloadError

from ripplerank_ingest.limits import MAX_JSON_DEPTH, MAX_MESSAGE_BYTES
from ripplerank_ingest.nesting import TOO_DEEP, depths, is_too_deep
from ripplerank_scorer.disk.room import check_room_for_events
from ripplerank_scorer.errors import Refused

from . import metrics

_MAX_HELD_BYTES = 4 * MAX_MESSAGE_BYTES
# Small bodies are accepted even above that limit, so that a flood of events does not block lookups.
_SMALL_BYTES = 256 << 10
_READ_TIMEOUT_S = 120
# A list's length is checked only once it is built, and a value takes up to 25 times the memory of its text.
_MAX_JSON_MARKS = 250_000
_TOO_LARGE = f"the body is larger than the limit of {MAX_MESSAGE_BYTES >> 20} MiB; send it in parts"


class Bodies:
    def __init__(self, data: Path) -> None:
        self._data = data
        self._held = 0
        metrics.BODY_BYTES.set_function(lambda: self._held)

    @contextlib.asynccontextmanager
    async def hold(self, request: BaseRequest, *, to_store: bool = True) -> AsyncIterator[bytes]:
        """Yield the decompressed body, which counts against the limits until the block ends."""
        encoding = request.headers.get("Content-Encoding", "identity").lower()
        if encoding not in ("identity", "gzip"):
            raise Refused("this server unpacks only gzip; send the body plain, or with that encoding", 415)
        body = await self._gather(_received(request), to_store)
        try:
            if encoding == "gzip":
                packed, body = body, await self._gather(_decompressed(body), to_store)
                self._held -= len(packed)
                del packed
            if to_store:
                check_room_for_events(self._data, self._held)
            yield body
        finally:
            self._held -= len(body)

    async def json[T](self, request: BaseRequest, kind: type[T]) -> T:
        async with self.hold(request, to_store=False) as body:
            return decode(body, kind)

    async def _gather(self, source: AsyncIterator[bytes], to_store: bool) -> bytes:
        """Join the parts. Their size is added to `_held`, and the caller must subtract it."""
        parts, size = [], 0
        try:
            async for part in source:
                parts.append(part)
                size += len(part)
                self._held += len(part)
                if size > MAX_MESSAGE_BYTES:
                    raise Refused(_TOO_LARGE, 413)
                if self._held > _MAX_HELD_BYTES and (to_store or size > _SMALL_BYTES):
                    raise Refused(
                        "requests are arriving faster than they can be applied; send this again shortly", 429
                    )
        except BaseException:
            self._held -= size
            parts.clear()  # Otherwise the traceback would keep them in memory.
            raise
        return b"".join(parts)


def decode[T](text: bytes, kind: type[T]) -> T:
    # The scan would slow every lookup of many addresses, so it runs only on a text that may exceed a limit.
    if len(text) > _MAX_JSON_MARKS or is_too_deep(text):
        for marks, depth in enumerate(depths(text)):
            if depth > MAX_JSON_DEPTH:
                raise Refused(TOO_DEEP)
            if marks > _MAX_JSON_MARKS:
                raise Refused("the JSON holds far more than this request takes; send it in parts", 413)
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Refused(f"the JSON is not what this request takes: {error}") from None


async def _received(request: BaseRequest) -> AsyncIterator[bytes]:
    if (request.content_length or 0) > MAX_MESSAGE_BYTES:
        raise Refused(_TOO_LARGE, 413)
    if request.headers.get("Expect", "").lower() == "100-continue":
        await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        request.writer.output_size = 0
    deadline = asyncio.get_running_loop().time() + _READ_TIMEOUT_S
    while part := await _next_part(request, deadline):
        yield part


async def _next_part(request: BaseRequest, deadline: float) -> bytes:
    try:
        async with asyncio.timeout_at(deadline):
            return await request.content.readany()
    except HttpProcessingError, RequestPayloadError, ConnectionError:
        raise Refused("the body is cut off; send it again") from None
    except TimeoutError:
        raise Refused(
            f"the body took more than {_READ_TIMEOUT_S} seconds to arrive; send smaller ones", 408
        ) from None


async def _decompressed(packed: bytes) -> AsyncIterator[bytes]:
    file = gzip.GzipFile(fileobj=io.BytesIO(packed))
    try:
        while part := await asyncio.to_thread(file.read, 1 << 20):
            yield part
    except OSError, EOFError, zlib.error:
        raise Refused("the body is cut off, or is not gzip as its Content-Encoding says") from None
