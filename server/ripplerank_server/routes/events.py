"""Accepts events, and lists those that were rejected."""

import msgspec
from aiohttp import web

from ripplerank_scorer.errors import Refused

from ..access import Right
from ..node import Node
from ..routing import json_response, route


class EventsQuery(msgspec.Struct):
    wait: bool = False


@route("POST", "/v1/events", Right.WRITE)
async def events(node: Node, request: web.BaseRequest) -> web.Response:
    try:
        wait = msgspec.convert(dict(request.query), EventsQuery, strict=False).wait
    except msgspec.ValidationError:
        raise Refused("`wait` is true or false") from None
    identity, _ = node.opened()
    async with node.bodies.hold(request) as lines:
        return json_response(await node.intake.take(lines, identity, wait=wait))


@route("GET", "/v1/rejects")
async def rejects(node: Node, request: web.BaseRequest) -> web.Response:
    return json_response(await node.scorer.ask("rejects"))
