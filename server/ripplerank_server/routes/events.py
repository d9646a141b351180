"""Accepts events, and lists those that were rejected."""

import msgspec
from aiohttp import web

from ripplerank_ingest.events import Event, Reject
from ripplerank_scorer.errors import Refused
from ripplerank_scorer.runtime.commits import TopicReject

from ..access import Right
from ..node import Node
from ..routing import JSON, JSON_LINES, json_response, route


class _Query(msgspec.Struct):
    wait: bool = False


class Receipt(msgspec.Struct):
    accepted: int
    rejected: list[Reject]


class Rejects(msgspec.Struct):
    rejects: list[TopicReject]


@route(
    "POST", "/v1/events", Right.WRITE, query=_Query, body={JSON_LINES: list[Event]}, answer={JSON: Receipt}
)
async def events(node: Node, request: web.BaseRequest) -> web.Response:
    """Send events, one a line."""
    try:
        wait = msgspec.convert(dict(request.query), _Query, strict=False).wait
    except msgspec.ValidationError:
        raise Refused("`wait` is true or false") from None
    identity, _ = node.opened()
    async with node.bodies.hold(request) as lines:
        return json_response(await node.intake.take(lines, identity, wait=wait))


@route("GET", "/v1/rejects", answer={JSON: Rejects})
async def rejects(node: Node, request: web.BaseRequest) -> web.Response:
    """The latest events from Kafka that were rejected."""
    return json_response(await node.scorer.ask("rejects"))
