"""Reading request bodies, within a limit for each and a limit for all together."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import TypeVar

import msgspec
from aiohttp.http import HttpProcessingError
from aiohttp.web import BaseRequest, RequestPayloadError

from ripplerank_ingest.limits import MAX_MESSAGE_BYTES
from ripplerank_scorer.errors import Refused

from . import metrics

_T = TypeVar("_T")
_MOST_HELD_BYTES = 4 * MAX_MESSAGE_BYTES
# Small bodies pass even then, so that a flood of events does not shut lookups out.
_SMALL_BYTES = 256 << 10
_READ_S = 120


class Bodies:
    def __init__(self) -> None:
        self._held = 0
        metrics.BODY_BYTES.set_function(lambda: self._held)

    @contextlib.asynccontextmanager
    async def hold(self, request: BaseRequest, *, may_overdraw: bool = False) -> AsyncIterator[bytes]:
        """The body, after decompression. It counts against the limit until the block ends."""
        too_large = f"the body is larger than the limit of {MAX_MESSAGE_BYTES >> 20} MiB; send it in parts"
        if (request.content_length or 0) > MAX_MESSAGE_BYTES:
            raise Refused(too_large, 413)
        if request.headers.get("Expect", "").lower() == "100-continue":
            await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            request.writer.output_size = 0
        parts, size, deadline = [], 0, asyncio.get_running_loop().time() + _READ_S
        try:
            while part := await _next_part(request, deadline):
                parts.append(part)
                size += len(part)
                self._held += len(part)
                if size > MAX_MESSAGE_BYTES:
                    raise Refused(too_large, 413)
                if self._held > _MOST_HELD_BYTES and not (may_overdraw and size <= _SMALL_BYTES):
                    raise Refused(
                        "events are arriving faster than they can be applied; send this again shortly", 429
                    )
            body = b"".join(parts)
            parts.clear()
            yield body
        finally:
            self._held -= size

    async def json(self, request: BaseRequest, kind: type[_T]) -> _T:
        async with self.hold(request, may_overdraw=True) as body:
            return decode(body, kind)


def decode(text: bytes | str, kind: type[_T]) -> _T:
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Refused(f"the JSON is not what this request takes: {error}") from None
    except RecursionError:
        raise Refused("the JSON is nested too deeply") from None


async def _next_part(request: BaseRequest, deadline: float) -> bytes:
    try:
        async with asyncio.timeout_at(deadline):
            return await request.content.readany()
    except (HttpProcessingError, RequestPayloadError, ConnectionError):
        raise Refused("the body is cut off, or is not compressed as its Content-Encoding says") from None
    except TimeoutError:
        raise Refused(
            f"the body took more than {_READ_S} seconds to arrive; send smaller ones", 408
        ) from None
