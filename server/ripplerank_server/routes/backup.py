"""Streams a backup from a checkpoint, while ingest goes on."""

import asyncio
from collections.abc import AsyncGenerator

from aiohttp import web

from ripplerank_scorer.errors import Refused

from .. import folder
from ..access import Right
from ..node import Node
from ..routing import ZIP, route, stream_response

# Backups are limited because a checkpoint keeps files on disk that the store has since replaced.
_MAX_BACKUPS = 2
# The timeout is long because a backup may be piped to a program that first asks for a password. Waiting costs little
# memory.
_IDLE_TIMEOUT_S = 300
_running = asyncio.Semaphore(_MAX_BACKUPS)


@route("GET", "/v1/backup", Right.WRITE, answer={ZIP: None})
async def backup(node: Node, request: web.BaseRequest) -> web.StreamResponse:
    """A consistent copy of the store, for `ripplerank restore`."""
    if _running.locked():
        raise Refused(f"{_MAX_BACKUPS} backups are running already; try again when one is done", 429)
    async with _running:
        name = {"Content-Disposition": 'attachment; filename="ripplerank-backup.zip"'}
        return await stream_response(request, _parts(node), ZIP, name, idle_s=_IDLE_TIMEOUT_S)


async def _parts(node: Node) -> AsyncGenerator[bytes]:
    from ..archive import pack

    with folder.scratch(node.settings.data) as copy:
        await node.scorer.ask("checkpoint", {"folder": str(copy)})
        parts = pack(copy)
        while (part := await asyncio.to_thread(next, parts, None)) is not None:
            yield part
