"""Answers lookups from the view, without waiting for the scorer."""

from typing import Annotated, Any

import msgspec
from aiohttp import web

from ripplerank_scorer.errors import Refused
from ripplerank_scorer.view.rating import Rating

from ..fast_response import fast_json_response
from ..node import Node
from ..routing import JSON, SCHEMA_REFERENCE, json_response, route

MAX_URLS = 1000
# msgspec has no union of structs without a tag.
_RATING_OR_ERROR = {
    "anyOf": [{"$ref": SCHEMA_REFERENCE.format(name=name)} for name in ("Rating", "BadAddress")]
}


class _Address(msgspec.Struct):
    url: str


class Urls(msgspec.Struct):
    urls: Annotated[list[str], msgspec.Meta(max_length=MAX_URLS)]


class Ratings(msgspec.Struct):
    results: list[Annotated[Any, msgspec.Meta(extra_json_schema=_RATING_OR_ERROR)]]


@route("GET", "/v1/rating", query=_Address, answer={JSON: Rating})
async def rating(node: Node, request: web.BaseRequest) -> web.StreamResponse:
    """The UR and DR of one page."""
    identity, view = node.opened()
    url = request.query.get("url")
    if url is None:
        raise Refused("say which page, as in /v1/rating?url=example.com/a")
    return fast_json_response(request, view.rating(url, identity.typed(url)))


@route("POST", "/v1/ratings", body={JSON: Urls}, answer={JSON: Ratings})
async def ratings(node: Node, request: web.BaseRequest) -> web.Response:
    """The ratings of many pages, in order."""
    urls, pages, errors = node.identify((await node.bodies.json(request, Urls)).urls)
    results: list[Any] = node.opened()[1].ratings(urls, pages)
    for at, error in errors.items():
        results.insert(at, error)
    return json_response(Ratings(results))
