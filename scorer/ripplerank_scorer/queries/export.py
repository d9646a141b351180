"""The index, or one site, as the events that would rebuild it."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from itertools import islice

import msgspec
import numpy as np

from ripplerank_ingest import events as ev

from ..graph.attributes import ABSENT, DECLARED
from ..graph.read.nodes import Pages, Sites
from ..graph.read.reader import GraphReader
from ..index import Index
from ..native.records import Array
from .parts import parts_of_pages, parts_of_site, parts_of_sites
from .registry import query

# With every URL at its limit, one line still fits a message.
_MAX_LINKS_PER_LINE = 1000


class ExportParams(msgspec.Struct):
    site: str | None = None


@query
def export(index: Index, params: ExportParams) -> Iterator[bytes]:
    """Each page is as it was at some moment of the export. A site's export has the links into it too."""
    graph = index.reader
    parts = (
        _site(graph, index.identity.domain(params.site)) if params.site is not None else _everything(graph)
    )
    return map(ev.encode_events, parts)


def _everything(graph: GraphReader) -> Iterator[list[ev.Event]]:
    for sites in parts_of_sites(graph):
        yield _attributes(sites)
    for pages in parts_of_pages(graph, graph.page_ids, with_links=True):
        yield _pages(graph, pages[pages.exist])


def _site(graph: GraphReader, name: str) -> Iterator[list[ev.Event]]:
    yield _attributes(graph.find_sites([name]))
    for pages in parts_of_site(graph, name, with_links=True):
        events, links = _pages(graph, pages), graph.links_into(pages, "external")
        yield events
        for sources in parts_of_pages(graph, links["source"], with_links=False):
            part, links = links[: len(sources)], links[len(sources) :]
            yield _links_into(graph, graph.details(part), name)


def _attributes(nodes: Pages | Sites) -> list[ev.Event]:
    """The events that set the attributes which these have."""
    events: list[ev.Event] = []
    for event, declared in DECLARED.items():
        if issubclass(event, ev.PageEvent) == isinstance(nodes, Pages):
            chosen = nodes[np.any([nodes.has_attribute(mark.name) for mark in declared.values()], axis=0)]
            columns = [chosen.attribute(mark.name) for mark in declared.values()]
            for name, *values in zip(
                chosen.urls if isinstance(chosen, Pages) else chosen.names, *columns, strict=True
            ):
                events.append(event(name, **dict(zip(declared, values, strict=True))))
    return events


def _pages(graph: GraphReader, pages: Pages) -> list[ev.Event]:
    links = iter(_described(graph, graph.links_from(pages)))
    events: list[ev.Event] = []
    columns = pages.urls, pages.status_words, pages.has_status("crawled").tolist(), pages.link_count.tolist()
    for url, status, crawled, count in zip(*columns, strict=True):
        events += _page(url, status, crawled, list(islice(links, count)))
    return events + _attributes(pages)


def _links_into(graph: GraphReader, links: Array, name: str) -> list[ev.Event]:
    """Those of some links that still lead into the site from outside it."""
    domain = graph.find_sites([name]).domains[0]
    inside = {end: graph.pages(links[end]).domains == domain for end in ("source", "target")}
    links = links[inside["target"] & ~inside["source"] & (links["state"] != ABSENT)]
    sources = graph.pages(links["source"])
    return [
        ev.PageRedirected(source, link.url, at=_moment(day))
        if status == "redirect"
        else _added(source, link, day)
        for source, status, (link, day) in zip(
            sources.urls, sources.status_words, _described(graph, links), strict=True
        )
    ]


def _page(url: str, status: str, crawled: bool, links: list[tuple[ev.Link, int]]) -> Iterator[ev.Event]:
    """A link keeps its first-seen day: those from another day than the page's first link get their own event."""
    if status == "gone":
        yield ev.PageDeleted(url)
    elif status == "redirect":
        yield ev.PageRedirected(url, links[0][0].url, at=_moment(links[0][1]))
    else:
        listed = 0
        if crawled:
            links = sorted(links, key=lambda link: link[1])
            listed = sum(day == links[0][1] for _, day in links[:_MAX_LINKS_PER_LINE])
            at = _moment(links[0][1]) if links else None
            yield ev.PageCrawled(url, [link for link, _ in links[:listed]], at=at)
        for link, day in links[listed:]:
            yield _added(url, link, day)


def _described(graph: GraphReader, links: Array) -> list[tuple[ev.Link, int]]:
    label_ids, places = np.unique(links["label"], return_inverse=True)
    labels = graph.labels(label_ids)
    columns = graph.pages(links["target"]).urls, places.tolist(), links["day"].tolist()
    return [(ev.Link(url, *labels[place]), day) for url, place, day in zip(*columns, strict=True)]


def _added(source: str, link: ev.Link, day: int) -> ev.LinkAdded:
    return ev.LinkAdded(source, link.url, link.rel, link.anchor, at=_moment(day))


@lru_cache(maxsize=4096)
def _moment(day: int) -> datetime:
    return datetime.fromtimestamp(day * ev.SECONDS_PER_DAY, UTC)
