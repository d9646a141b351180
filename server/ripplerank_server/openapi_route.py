"""Serves the API's description. The description imports the other routes, so this one lives outside `routes`."""

import asyncio

from aiohttp import web

from .access import Right
from .node import Node
from .routing import json_response, route


@route("GET", "/openapi.json", Right.OPEN)
async def openapi(node: Node, request: web.BaseRequest) -> web.Response:
    return json_response(await asyncio.to_thread(_document))


def _document() -> bytes:
    from .openapi.document import document  # It loads every report, which a start need not wait for.

    return document()
