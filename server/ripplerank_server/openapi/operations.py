"""What each route takes and gives."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, get_type_hints

import msgspec

from ripplerank_ingest.destination import KnownPage
from ripplerank_ingest.events import Event
from ripplerank_ingest.files.options import DateOrder
from ripplerank_ingest.files.report import Report
from ripplerank_scorer.queries.export import Scope
from ripplerank_scorer.queries.pages import Addresses, Site
from ripplerank_scorer.queries.verify import Verdict
from ripplerank_scorer.reports import (
    backlinks,
    broken,
    changes,
    compare,
    opportunities,
    overview,
    top,
    what_if,
)
from ripplerank_scorer.view.reader import Rating

from ..routes.events import Waiting
from ..routes.ratings import Urls
from ..routes.reports import REPORTS
from ..routing import JSON_LINES
from . import answers
from .report_answers import REPORT_ANSWERS

JSON = "application/json"
Content = Mapping[str, Any]
"""A type for each media type. JSON Lines are described as a list, and what has no structure as None."""


@dataclass(frozen=True)
class Operation:
    summary: str
    answer: Content
    query: type | None = None
    body: Content = field(default_factory=dict)
    status: int = 200


class _Address(msgspec.Struct):
    url: str


class _Upload(msgspec.Struct):
    target: str | None = None
    dates: DateOrder | None = None


_ImportReport = msgspec.defstruct(
    "ImportReport", [(one.name, one.type) for one in msgspec.structs.fields(Report) if one.name != "file"]
)
_ZIP = {"application/zip": None}
_REPORTS: dict[str, tuple[Callable[..., Any], str]] = {
    "overview": (overview.overview, "Ratings, counts and history of one `url` or one `site`"),
    "top": (top.top, "A site's pages by UR, with their click depth"),
    "sites": (top.sites, "Sites by DR"),
    "backlinks": (backlinks.backlinks, "The links into one `url` or one `site`, and what each passes"),
    "domains": (backlinks.domains, "The domains that link to one `url` or one `site`"),
    "anchors": (backlinks.anchors, "The anchors of the links into one `url` or one `site`"),
    "changes": (changes.changes, "The links that one `url` or one `site` has won and lost"),
    "broken": (broken.broken, "A site's deleted pages that still have links"),
    "broken-links": (broken.broken_links, "A site's internal links to deleted or redirected pages"),
    "redirects": (broken.redirects, "A site's redirect chains and loops"),
    "opportunities": (opportunities.opportunities, "The internal links that would lift a page most"),
    "what-if": (what_if.what_if, "Ratings before and after events that are only tried"),
    "compare": (compare.compare, "Pages side by side"),
    "gap": (compare.gap, "The domains that link to competitors and not to a site"),
}


def _report(method: str, name: str) -> Operation:
    function, summary = _REPORTS[name]
    params = get_type_hints(function)["params"]
    answer = {JSON: REPORT_ANSWERS[name], JSON_LINES: list[dict[str, Any]], "text/csv": None}
    return (
        Operation(summary, answer, params)
        if method == "GET"
        else Operation(summary, answer, body={JSON: params})
    )


OPERATIONS = {
    "/v1/rating": Operation("The UR and DR of one page", {JSON: Rating}, _Address),
    "/v1/ratings": Operation(
        "The ratings of many pages, in order", {JSON: answers.Ratings}, body={JSON: Urls}
    ),
    "/v1/watch": Operation(
        'A WebSocket: send {"urls": [...]}, and get each rating now and whenever it changes', {}, status=101
    ),
    "/v1/events": Operation(
        "Send events, one a line", {JSON: answers.Receipt}, Waiting, {JSON_LINES: list[Event]}
    ),
    "/v1/import": Operation(
        "Import a file, as `ripplerank import` does",
        {JSON: _ImportReport},
        _Upload,
        {"application/octet-stream": None},
    ),
    "/v1/rejects": Operation("The latest events from Kafka that were rejected", {JSON: answers.Rejects}),
    **{f"/v1/{name}": _report(method, name) for method, names in REPORTS.items() for name in names},
    "/v1/pages": Operation(
        "Pages with their links, or null for one that is unknown",
        {JSON_LINES: list[KnownPage | None]},
        body={JSON: Addresses},
    ),
    "/v1/site-pages": Operation("The address of each page of a site", {JSON_LINES: list[str]}, Site),
    "/v1/export": Operation(
        "The events that rebuild one site or, with the write token, the whole index",
        {JSON_LINES: list[Event]},
        Scope,
    ),
    "/v1/export/ratings": Operation("Every rating", {JSON_LINES: list[Rating]}),
    "/v1/backup": Operation("A consistent copy of the store, for `ripplerank restore`", _ZIP),
    "/v1/verify": Operation("Check every rating against an exact solution", {JSON: Verdict}),
    "/v1/status": Operation("The index's size, and how far the service has got", {JSON: answers.Status}),
    "/healthz": Operation("Whether the scorer is alive", {JSON: answers.Health}),
    "/readyz": Operation("Whether the index is loaded and has caught up", {JSON: answers.Health}),
    "/metrics": Operation("Metrics for Prometheus", {"text/plain": None}),
    "/openapi.json": Operation("This description", {JSON: dict[str, Any]}),
    "/": Operation("The explorer", {"text/html": None}),
    "/extension/chrome.zip": Operation("The extension for Chrome", _ZIP),
    "/extension/firefox.zip": Operation("The extension for Firefox", _ZIP),
}
