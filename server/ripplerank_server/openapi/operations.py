"""What each route takes and gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec

from ripplerank_ingest.destination import KnownPage
from ripplerank_ingest.events import Event
from ripplerank_ingest.files.options import DateOrder
from ripplerank_ingest.files.report import Report
from ripplerank_scorer.queries.export import ExportParams
from ripplerank_scorer.queries.pages import Addresses, OneSite
from ripplerank_scorer.queries.verify import Verdict
from ripplerank_scorer.reports.parts import declare
from ripplerank_scorer.view.rating import Rating

from ..routes.events import EventsQuery
from ..routes.ratings import Urls
from ..routes.reports import REPORTS
from ..routing import JSON_LINES
from . import answers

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


def _report(report: declare.Report) -> Operation:
    summary = report.help.partition("\n")[0].removesuffix(".")
    answer = {JSON: report.answer_type, JSON_LINES: list[dict[str, Any]], "text/csv": None}
    if report.method == "GET":
        return Operation(summary, answer, report.params)
    return Operation(summary, answer, body={JSON: report.params})


OPERATIONS = {
    "/v1/rating": Operation("The UR and DR of one page", {JSON: Rating}, _Address),
    "/v1/ratings": Operation(
        "The ratings of many pages, in order", {JSON: answers.Ratings}, body={JSON: Urls}
    ),
    "/v1/watch": Operation(
        'A WebSocket: send {"urls": [...]}, and get each rating now and whenever it changes', {}, status=101
    ),
    "/v1/events": Operation(
        "Send events, one a line", {JSON: answers.Receipt}, EventsQuery, {JSON_LINES: list[Event]}
    ),
    "/v1/import": Operation(
        "Import a file, as `ripplerank import` does",
        {JSON: _ImportReport},
        _Upload,
        {"application/octet-stream": None},
    ),
    "/v1/rejects": Operation("The latest events from Kafka that were rejected", {JSON: answers.Rejects}),
    **{report.path: _report(report) for report in REPORTS},
    "/v1/pages": Operation(
        "Pages with their links, or null for one that is unknown",
        {JSON_LINES: list[KnownPage | None]},
        body={JSON: Addresses},
    ),
    "/v1/site-pages": Operation("The address of each page of a site", {JSON_LINES: list[str]}, OneSite),
    "/v1/export": Operation(
        "The events that rebuild one site or, with the write token, the whole index",
        {JSON_LINES: list[Event]},
        ExportParams,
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
