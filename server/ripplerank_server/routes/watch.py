"""Sends live ratings over a WebSocket."""

import asyncio
import contextlib
from typing import Annotated, Any

import msgspec
from aiohttp import WSCloseCode, WSMsgType, web

from ripplerank_scorer.errors import Refused

from ..access import Right
from ..bodies import decode
from ..node import Node
from ..routing import route
from ..watchers import Watcher
from .ratings import MAX_URLS

_MAX_MESSAGE_BYTES = 1 << 20
_FIRST_MESSAGE_S = _STALLED_S = 10
_BAD_TOKEN_CODE = 4401


class _Subscription(msgspec.Struct):
    urls: Annotated[list[str], msgspec.Meta(max_length=MAX_URLS)] | None = None
    token: str = ""
    """A browser's WebSocket can set no header, and a token must not travel in a URL."""


@route("GET", "/v1/watch", Right.OPEN, answer={}, status=101)
async def watch(node: Node, request: web.BaseRequest) -> web.WebSocketResponse:
    """A WebSocket: send {"urls": [...]}, and get each rating now and whenever it changes."""
    socket = web.WebSocketResponse(heartbeat=30, timeout=1, max_msg_size=_MAX_MESSAGE_BYTES, compress=False)
    authorised = not node.access.reads_need_token
    if not authorised and "Authorization" in request.headers:
        node.access.check(request, Right.READ)
        authorised = True
    if not socket.can_prepare(request):
        raise Refused('this address is a WebSocket; connect to it and send {"urls": [...]}')
    node.opened()
    watcher = node.watchers.add()
    try:
        await socket.prepare(request)
        sending = asyncio.create_task(_send_changes(node, request, socket, watcher))
        try:
            await _receive(node, socket, watcher, authorised)
        except TimeoutError, ConnectionError:
            _abort(request)
        finally:
            sending.cancel()
    finally:
        node.watchers.remove(watcher)
    return socket


async def _receive(node: Node, socket: web.WebSocketResponse, watcher: Watcher, authorised: bool) -> None:
    while True:
        # The socket's own timeout would begin again at every ping.
        async with asyncio.timeout(None if authorised else _FIRST_MESSAGE_S):
            received = await socket.receive()
        if received.type not in (WSMsgType.TEXT, WSMsgType.BINARY):
            return
        try:
            message = decode(
                received.data.encode() if received.type is WSMsgType.TEXT else received.data, _Subscription
            )
            if not authorised:
                node.access.check_token(message.token, Right.READ)
                authorised = True
            if message.urls is not None:
                urls, pages, errors = node.identify(list(dict.fromkeys(message.urls)))
                node.watchers.assign(watcher, urls, pages)
                await _send(socket, list(errors.values()))
        except Refused as error:
            await _send(socket, [{"error": str(error)}])
            if not authorised:
                await socket.close(code=_BAD_TOKEN_CODE)


async def _send_changes(
    node: Node, request: web.BaseRequest, socket: web.WebSocketResponse, watcher: Watcher
) -> None:
    try:
        with contextlib.suppress(Refused):
            while await watcher.pending.wait() and not watcher.closing:
                await _send(socket, watcher.take_changes(node.opened()[1]))
        await socket.close(code=WSCloseCode.GOING_AWAY)
    except TimeoutError, ConnectionError:
        _abort(request)


def _abort(request: web.BaseRequest) -> None:
    """Drop the connection, since a client that does not read would never receive a closing frame."""
    if request.transport:
        request.transport.abort()


async def _send(socket: web.WebSocketResponse, messages: list[Any]) -> None:
    async with asyncio.timeout(_STALLED_S):
        for message in messages:
            await socket.send_frame(msgspec.json.encode(message), WSMsgType.TEXT)
