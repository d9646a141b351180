"""Passes each request to its handler. Access checks, error responses and metrics all happen here."""

import importlib
import logging
import pkgutil
from time import perf_counter

from aiohttp import web

from ripplerank_ingest.identity import BadUrl
from ripplerank_scorer.disk.room import FULL_ERRNOS
from ripplerank_scorer.errors import Refused, log_fault

from . import metrics, routes
from .access import Right
from .node import Node
from .routing import ROUTES, json_response

log = logging.getLogger(__name__)

for _module in pkgutil.iter_modules(routes.__path__):
    importlib.import_module(f"{routes.__name__}.{_module.name}")


async def dispatch(node: Node, request: web.BaseRequest) -> web.StreamResponse:
    started = perf_counter()
    path = request.rel_url.raw_path
    methods = ROUTES.get(path)
    try:
        route = methods and methods.get("GET" if request.method == "HEAD" else request.method)
        node.access.check(request, route.needs if route else Right.OPEN)
        if not route:
            if methods:
                raise Refused(f"this address takes {' or '.join(methods)}", 405)
            raise Refused("there is nothing at this address; /openapi.json lists the requests", 404)
        response = await route.handler(node, request)
    except Exception as error:
        response = _error_response(request, error)
        if response.status == 405:
            response.headers["Allow"] = ", ".join(methods or ())
    metrics.REQUESTS.observe(path if methods else "other", response.status, perf_counter() - started)
    return response


def _error_response(request: web.BaseRequest, error: Exception) -> web.Response:
    if isinstance(error, BadUrl):
        error = Refused(str(error))
    elif isinstance(error, ConnectionError | TimeoutError):
        error = Refused("the connection was lost", 408)
    elif isinstance(error, OSError) and error.errno in FULL_ERRNOS:
        error = Refused("the server's disk is full; free some space and try again", 507)
    elif not isinstance(error, Refused):
        log_fault(log, error)
        error = Refused("the request failed through a fault in Ripplerank; see its log", 500)
    if request.writer.output_size and request.transport:
        # The response has started, so aborting the connection is the only way to show that it is incomplete.
        request.transport.abort()
    response = json_response({"error": str(error)}, error.status)
    if error.status in (429, 503):
        response.headers["Retry-After"] = "1"
    elif error.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response
