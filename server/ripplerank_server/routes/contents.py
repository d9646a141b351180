"""What the index holds, as it is: for exports, checks, crawlers and importers."""

from aiohttp import web

from ripplerank_ingest.destination import KnownPage
from ripplerank_ingest.events import Event
from ripplerank_scorer.queries.export import ExportParams
from ripplerank_scorer.queries.pages import Addresses, OneSite
from ripplerank_scorer.queries.verify import Verdict
from ripplerank_scorer.view.rating import Rating

from ..access import Right
from ..node import Node
from ..routing import JSON, JSON_LINES, json_response, route, stream_response


@route("POST", "/v1/pages", body={JSON: Addresses}, answer={JSON_LINES: list[KnownPage | None]})
async def pages(node: Node, request: web.BaseRequest) -> web.StreamResponse:
    """Pages with their links, or null for one that is unknown."""
    params = {"urls": (await node.bodies.json(request, Addresses)).urls}
    return await stream_response(request, node.scorer.stream("pages", params))


@route("GET", "/v1/site-pages", query=OneSite, answer={JSON_LINES: list[str]})
async def site_pages(node: Node, request: web.BaseRequest) -> web.StreamResponse:
    """The address of each page of a site."""
    return await stream_response(request, node.scorer.stream("site_pages", dict(request.query)))


@route("GET", "/v1/export", query=ExportParams, answer={JSON_LINES: list[Event]})
async def export(node: Node, request: web.BaseRequest) -> web.StreamResponse:
    """The events that rebuild one site or, with the write token, the whole index."""
    if "site" not in request.query:
        node.access.check(request, Right.WRITE)
    return await stream_response(request, node.scorer.stream("export", dict(request.query)))


@route("GET", "/v1/export/ratings", Right.WRITE, answer={JSON_LINES: list[Rating]})
async def export_ratings(node: Node, request: web.BaseRequest) -> web.StreamResponse:
    """Every rating."""
    return await stream_response(request, node.scorer.stream("all_ratings"))


@route("POST", "/v1/verify", answer={JSON: Verdict})
async def verify(node: Node, request: web.BaseRequest) -> web.Response:
    """Check every rating against an exact solution."""
    return json_response(await node.scorer.ask("verify"))
