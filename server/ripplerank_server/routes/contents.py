"""What the index holds, as it is: for exports, checks, crawlers and importers."""

from aiohttp import web

from ripplerank_scorer.queries.pages import Addresses

from ..access import Right
from ..node import Node
from ..routing import json_response, route, stream_response


@route("POST", "/v1/pages")
async def pages(node: Node, request: web.BaseRequest) -> web.StreamResponse:
    params = {"urls": (await node.bodies.json(request, Addresses)).urls}
    return await stream_response(request, node.scorer.stream("pages", params))


@route("GET", "/v1/site-pages")
async def site_pages(node: Node, request: web.BaseRequest) -> web.StreamResponse:
    return await stream_response(request, node.scorer.stream("site_pages", dict(request.query)))


@route("GET", "/v1/export")
async def export(node: Node, request: web.BaseRequest) -> web.StreamResponse:
    if "site" not in request.query:
        node.access.check(request, Right.WRITE)
    return await stream_response(request, node.scorer.stream("export", dict(request.query)))


@route("GET", "/v1/export/ratings", Right.WRITE)
async def export_ratings(node: Node, request: web.BaseRequest) -> web.StreamResponse:
    return await stream_response(request, node.scorer.stream("all_ratings"))


@route("POST", "/v1/verify")
async def verify(node: Node, request: web.BaseRequest) -> web.Response:
    return json_response(await node.scorer.ask("verify"))
