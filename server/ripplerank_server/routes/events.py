"""Events in, and what became of them."""

from aiohttp import web

from ripplerank_scorer.errors import Refused

from ..access import Right
from ..node import Node
from ..routing import json_response, route

_WAIT = {"true": True, "1": True, "false": False, "0": False}


@route("POST", "/v1/events", Right.WRITE)
async def events(node: Node, request: web.BaseRequest) -> web.Response:
    wait = _WAIT.get(request.query.get("wait", "false").lower())
    if wait is None:
        raise Refused("`wait` is true or false")
    identity, _ = node.opened()
    async with node.bodies.hold(request) as lines:
        return json_response(await node.intake.take(lines, identity, wait=wait))


@route("GET", "/v1/rejects")
async def rejects(node: Node, request: web.BaseRequest) -> web.Response:
    return json_response(await node.scorer.ask("rejects"))
