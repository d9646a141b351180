"""The table of routes, and the ways that handlers answer."""

import asyncio
import contextlib
import socket
import struct
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from typing import Any, NamedTuple

import msgspec
from aiohttp import web
from multidict import CIMultiDict

from .access import Right
from .node import Node

Handler = Callable[[Node, web.BaseRequest], Awaitable[web.StreamResponse]]
JSON_LINES = "application/jsonl"
# What people look up is their browsing history, so no cache may keep it.
PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}

JSON_HEADERS = CIMultiDict({"Content-Type": "application/json", **PRIVATE})
_IDLE_S = 20
_WRITE_BYTES = 64 << 10
_encode = msgspec.json.Encoder().encode


class Route(NamedTuple):
    handler: Handler
    needs: Right


ROUTES: dict[str, dict[str, Route]] = {}
"""By path, then by method. Paths are fixed strings, so finding one is a single lookup."""


def route(method: str, path: str, needs: Right = Right.READ) -> Callable[[Handler], Handler]:
    """Register a handler. It may raise `Refused` or `BadUrl`."""

    def register(handler: Handler) -> Handler:
        ROUTES.setdefault(path, {})[method] = Route(handler, needs)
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
    idle_s: float = _IDLE_S,
) -> web.StreamResponse:
    """Answer with parts as the client takes them.

    A failure after the first breaks the connection off, and so does a client that takes nothing for `idle_s`.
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
    """HTTP/1.0, which proxies often speak, has no chunks: there an orderly close means that the answer is whole."""
    if request.transport and not request.transport.is_closing():
        linger = struct.pack("ii", reset, 0)
        request.transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)


async def _write(response: web.StreamResponse, part: bytes, idle_s: float) -> None:
    """In pieces, so that a slow client is told from an idle one however large the part."""
    for start in range(0, len(part), _WRITE_BYTES):
        async with asyncio.timeout(idle_s):
            await response.write(part[start : start + _WRITE_BYTES])
