"""Reports the service's health, status and metrics."""

import asyncio
import contextlib
from importlib.metadata import version
from typing import Any, Literal

from aiohttp import web
from msgspec import UNSET, Struct, UnsetType
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from ripplerank_scorer.errors import Refused

from .. import metrics
from ..access import Right
from ..node import Node
from ..routing import JSON, PRIVATE, json_response, route

_SCRAPE_TIMEOUT_S = 3
_VERSION = version("ripplerank")


class Health(Struct):
    status: Literal["ok", "ready"]


class Status(Struct):
    """The counts are absent until the index is `loaded`."""

    version: str
    serving: bool
    loaded: bool
    ready: bool
    topic: str | None
    broker_connected: bool | None
    pages: int | UnsetType = UNSET
    domains: int | UnsetType = UNSET
    sites: int | UnsetType = UNSET
    links: int | UnsetType = UNSET
    links_added: int | UnsetType = UNSET
    links_removed: int | UnsetType = UNSET
    pushes: int | UnsetType = UNSET
    commit: int | UnsetType = UNSET
    assumed_links: int | UnsetType = UNSET
    offsets: dict[str, int] | UnsetType = UNSET
    lag: int | UnsetType = UNSET


@route("GET", "/healthz", Right.OPEN, answer={JSON: Health})
async def healthz(node: Node, request: web.BaseRequest) -> web.Response:
    """Whether the scorer is alive."""
    if not node.scorer.alive:
        raise Refused("the scorer has stopped, and the service is ending", 503)
    return json_response(Health("ok"))


@route("GET", "/readyz", Right.OPEN, answer={JSON: Health})
async def readyz(node: Node, request: web.BaseRequest) -> web.Response:
    """Whether the index is loaded and has caught up."""
    node.opened()
    if cause := node.why_stale():
        raise Refused(cause, 503)
    return json_response(Health("ready"))


@route("GET", "/v1/status", answer={JSON: Status})
async def status(node: Node, request: web.BaseRequest) -> web.Response:
    """The index's size, and how far the service has got."""
    progress = node.scorer.progress
    counts: dict[str, Any] = progress.status | {"offsets": progress.offsets} if progress else {}
    topic = node.settings.kafka.topic if node.settings.kafka else progress.topic if progress else None
    connected = progress.broker_connected if progress else None
    return json_response(
        Status(_VERSION, node.is_serving, bool(counts), node.is_ready, topic, connected, **counts)
    )


@route("GET", "/metrics", answer={"text/plain": None})
async def scrape(node: Node, request: web.BaseRequest) -> web.Response:
    """Metrics for Prometheus."""
    metrics.READY.set(node.is_ready)
    text = generate_latest(metrics.REGISTRY)
    with contextlib.suppress(Refused, TimeoutError):  # An alert fires if the scorer's metrics are absent.
        text += await asyncio.wait_for(node.scorer.ask("metrics"), _SCRAPE_TIMEOUT_S)
    return web.Response(body=text, headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4, **PRIVATE})
