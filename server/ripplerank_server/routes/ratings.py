"""Answers lookups from the view, without waiting for the scorer."""

from typing import Annotated, Any

import msgspec
from aiohttp import web

from ripplerank_scorer.errors import Refused

from ..fast_response import fast_json_response
from ..node import Node
from ..routing import json_response, route

MAX_URLS = 1000


class Urls(msgspec.Struct):
    urls: Annotated[list[str], msgspec.Meta(max_length=MAX_URLS)]


@route("GET", "/v1/rating")
async def rating(node: Node, request: web.BaseRequest) -> web.StreamResponse:
    identity, view = node.opened()
    url = request.query.get("url")
    if url is None:
        raise Refused("say which page, as in /v1/rating?url=example.com/a")
    return fast_json_response(request, view.rating(url, identity.typed(url)))


@route("POST", "/v1/ratings")
async def ratings(node: Node, request: web.BaseRequest) -> web.Response:
    urls, pages, errors = node.identify((await node.bodies.json(request, Urls)).urls)
    results: list[Any] = node.opened()[1].ratings(urls, pages)
    for at, error in errors.items():
        results.insert(at, error)
    return json_response({"results": results})
