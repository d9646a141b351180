"""Holds the table of routes, and the helpers that handlers answer with."""

import asyncio
import contextlib
import socket
import struct
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from typing import Any, NamedTuple, TypedDict, Unpack

import msgspec
from aiohttp import web
from multidict import CIMultiDict

from .access import Right
from .node import Node

Handler = Callable[[Node, web.BaseRequest], Awaitable[web.StreamResponse]]
Content = Mapping[str, Any]
"""A type for each media type. JSON Lines are described as a list, and what has no structure as None."""
JSON, JSON_LINES, ZIP = "application/json", "application/jsonl", "application/zip"
SCHEMA_REFERENCE = "#/components/schemas/{name}"
# What people look up is their browsing history, so no cache may keep it.
PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}

JSON_HEADERS = CIMultiDict({"Content-Type": JSON, **PRIVATE})
_IDLE_TIMEOUT_S = 20
_WRITE_BYTES = 64 << 10
_encode = msgspec.json.Encoder().encode


class Operation(TypedDict, total=False):
    """What /openapi.json says of a route. A test holds real answers to it. One with no `answer` is left out."""

    summary: str
    """By default, the first line of the handler's docstring."""
    query: type
    body: Content
    answer: Content
    status: int


class Route(NamedTuple):
    handler: Handler
    needs: Right
    operation: Operation


ROUTES: dict[str, dict[str, Route]] = {}
"""The keys are a path, then a method. Paths are fixed strings, so routing is a dictionary lookup."""


def route(
    method: str, path: str, needs: Right = Right.READ, **operation: Unpack[Operation]
) -> Callable[[Handler], Handler]:
    """Register a handler. It may raise `Refused` or `BadUrl`."""

    def register(handler: Handler) -> Handler:
        ROUTES.setdefault(path, {})[method] = Route(handler, needs, operation)
        return handler

    return register


def json_response(value: Any, status: int = 200) -> web.Response:
    """Answer with a value, or with bytes that are JSON already."""
    return web.Response(
        body=value if type(value) is bytes else _encode(value), status=status, headers=JSON_HEADERS
    )


async def stream_response(
    request: web.BaseRequest,
    parts: AsyncGenerator[bytes],
    content_type: str = JSON_LINES,
    headers: Mapping[str, str] | None = None,
    *,
    idle_s: float = _IDLE_TIMEOUT_S,
) -> web.StreamResponse:
    """Stream the parts as fast as the client reads them.

    The connection is aborted if a part after the first fails, or if the client reads nothing for `idle_s`.
    """
    async with contextlib.aclosing(parts):
        first = await anext(parts, b"")
        response = web.StreamResponse(headers={"Content-Type": content_type, **PRIVATE, **(headers or {})})
        await response.prepare(request)
        if request.method != "HEAD":
            _reset_on_close(request, True)
            await _write(response, first, idle_s)
            async for part in parts:
                await _write(response, part, idle_s)
            _reset_on_close(request, False)
    return response


def _reset_on_close(request: web.BaseRequest, reset: bool) -> None:
    """Proxies often use HTTP/1.0, which has no chunks. There, only a reset shows that an answer is incomplete."""
    if request.transport and not request.transport.is_closing():
        linger = struct.pack("ii", reset, 0)
        request.transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)


async def _write(response: web.StreamResponse, part: bytes, idle_s: float) -> None:
    """Write in small pieces, so that a slow client does not time out on a large part."""
    for start in range(0, len(part), _WRITE_BYTES):
        async with asyncio.timeout(idle_s):
            await response.write(part[start : start + _WRITE_BYTES])
