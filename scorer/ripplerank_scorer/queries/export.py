"""The index, or one site, as the events that would rebuild it."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache

import msgspec
import numpy as np

from ripplerank_ingest import events as ev

from ..graph import reading
from ..graph.graph import Graph
from ..graph.layout import ABSENT
from ..index import Index
from ..native.jit import Array
from ..view.layout import CRAWLED, GONE, REDIRECT
from ..view.reader import shown_baseline
from .parts import PART_ROWS, parts_of_pages
from .registry import query

# With every URL at its limit, one line still fits a message.
_MOST_LINKS_A_LINE = 1000


class Scope(msgspec.Struct):
    site: str | None = None


@query
def export(index: Index, params: Scope) -> Iterator[bytes]:
    """Each page is as it was at some moment of the export. A site's export has the links into it too."""
    graph = index.graph
    parts = (
        _site(graph, index.identity.domain(params.site)) if params.site is not None else _everything(graph)
    )
    return map(ev.encode_events, parts)


def _everything(graph: Graph) -> Iterator[list[ev.Event]]:
    for first in range(0, len(graph.sites), PART_ROWS):
        yield _baselines(graph, np.arange(first, min(first + PART_ROWS, len(graph.sites))))
    for part in parts_of_pages(graph, range(len(graph.pages)), with_links=True):
        yield _pages(graph, part[graph.pages["domain"][part] >= 0])


def _site(graph: Graph, name: str) -> Iterator[list[ev.Event]]:
    sites = reading.find(graph.site_names, [name])
    yield _baselines(graph, sites[sites >= 0])
    ids = reading.site_pages(graph, reading.site_domain(graph, name))
    for part in parts_of_pages(graph, ids, with_links=True):
        own = reading.within(graph, part, reading.site_domain(graph, name))
        yield _pages(graph, own)
        own = own[graph.pages["backlinks"][own] > 0]
        targets = np.repeat(own, graph.pages["sources"]["live"][own])
        sources = reading.members(graph, "pages", "sources", own) >> 1
        for some in parts_of_pages(graph, sources, with_links=False):
            links, targets = reading.links_between(graph, some, targets[: len(some)]), targets[len(some) :]
            yield _links_into(graph, links, reading.site_domain(graph, name))


def _baselines(graph: Graph, sites: Array) -> list[ev.Event]:
    sites = sites[graph.sites["baseline"][sites] > 0]
    ratings = map(shown_baseline, graph.sites["baseline"][sites].tolist())
    return list(map(ev.DomainBaseline, reading.texts(graph.site_names, sites), ratings, strict=True))


def _pages(graph: Graph, ids: Array) -> list[ev.Event]:
    rows, links = graph.pages[ids], _described(graph, reading.links_from(graph, ids))
    events: list[ev.Event] = []
    first = 0
    columns = reading.urls(graph, ids), rows["status"].tolist(), rows["links"]["length"].tolist()
    for url, status, count in zip(*columns, strict=True):
        events += _page(url, status, links[first : first + count])
        first += count
    return events


def _links_into(graph: Graph, links: Array, domain: int) -> list[ev.Event]:
    domains = graph.pages["domain"]
    inbound = (domains[links["target"]] == domain) & (domains[links["source"]] != domain)
    links = links[inbound & (links["state"] != ABSENT)]
    columns = reading.urls(graph, links["source"]), graph.pages["status"][links["source"]].tolist()
    return [
        ev.PageRedirected(source, link.url, at=_moment(day))
        if status == REDIRECT
        else _added(source, link, day)
        for source, status, (link, day) in zip(*columns, _described(graph, links), strict=True)
    ]


def _page(url: str, status: int, links: list[tuple[ev.Link, int]]) -> Iterator[ev.Event]:
    """A link keeps its first-seen day: those from another day than the page's first link get their own event."""
    if status == GONE:
        yield ev.PageDeleted(url)
    elif status == REDIRECT:
        yield ev.PageRedirected(url, links[0][0].url, at=_moment(links[0][1]))
    else:
        listed = 0
        if status == CRAWLED:
            links = sorted(links, key=lambda link: link[1])
            listed = sum(day == links[0][1] for _, day in links[:_MOST_LINKS_A_LINE])
            at = _moment(links[0][1]) if links else None
            yield ev.PageCrawled(url, [link for link, _ in links[:listed]], at=at)
        for link, day in links[listed:]:
            yield _added(url, link, day)


def _described(graph: Graph, links: Array) -> list[tuple[ev.Link, int]]:
    label_ids, places = np.unique(links["label"], return_inverse=True)
    labels = reading.labels(graph, label_ids)
    columns = reading.urls(graph, links["target"]), places.tolist(), links["day"].tolist()
    return [(ev.Link(url, *labels[place]), day) for url, place, day in zip(*columns, strict=True)]


def _added(source: str, link: ev.Link, day: int) -> ev.LinkAdded:
    return ev.LinkAdded(source, link.url, link.rel, link.anchor, at=_moment(day))


@lru_cache(maxsize=4096)
def _moment(day: int) -> datetime:
    return datetime.fromtimestamp(day * ev.SECONDS_PER_DAY, UTC)
