"""Reports the service's health, status and metrics."""

import asyncio
import contextlib
from importlib.metadata import version

from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from ripplerank_scorer.errors import Refused

from .. import metrics
from ..access import Right
from ..node import Node
from ..routing import PRIVATE, json_response, route

_SCRAPE_TIMEOUT_S = 3
_VERSION = version("ripplerank")


@route("GET", "/healthz", Right.OPEN)
async def healthz(node: Node, request: web.BaseRequest) -> web.Response:
    if not node.scorer.alive:
        raise Refused("the scorer has stopped, and the service is ending", 503)
    return json_response({"status": "ok"})


@route("GET", "/readyz", Right.OPEN)
async def readyz(node: Node, request: web.BaseRequest) -> web.Response:
    node.opened()
    if cause := node.why_stale():
        raise Refused(cause, 503)
    return json_response({"status": "ready"})


@route("GET", "/v1/status")
async def status(node: Node, request: web.BaseRequest) -> web.Response:
    progress = node.scorer.progress
    counts = progress.status | {"offsets": progress.offsets} if progress else {}
    topic = node.settings.kafka.topic if node.settings.kafka else progress and progress.topic
    return json_response(
        {
            "version": _VERSION,
            "serving": node.is_serving,
            "loaded": bool(counts),
            "ready": node.is_ready,
            "topic": topic,
            "broker_connected": progress and progress.broker_connected,
            **counts,
        }
    )


@route("GET", "/metrics")
async def scrape(node: Node, request: web.BaseRequest) -> web.Response:
    metrics.READY.set(node.is_ready)
    text = generate_latest(metrics.REGISTRY)
    with contextlib.suppress(Refused, TimeoutError):  # An alert fires if the scorer's metrics are absent.
        text += await asyncio.wait_for(node.scorer.ask("metrics"), _SCRAPE_TIMEOUT_S)
    return web.Response(body=text, headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4, **PRIVATE})
