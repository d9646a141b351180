"""The ratings before and after events that are only tried."""

from typing import Annotated, Any

import msgspec
import numpy as np

from ripplerank_ingest import events as ev
from ripplerank_ingest.identity import Page, with_scheme

from ..errors import Refused
from ..graph import reading
from ..graph.graph import Graph
from ..graph.layout import HOME
from ..graph.scale import REACH_EXPONENT
from ..index import Index
from ..native.jit import Array
from ..trial import trial
from ..view.layout import UNKNOWN
from . import cells
from .params import report
from .table import MOST_ROWS, Answer, Format, Ranking, Row, rows_of, stream

MOST_LINKS = 25_000
"""Those that the events list, and those on the pages that they replace."""
_ENDS = ("source", "url", "target")
_GROUPS = ("pages", "winners", "losers", "sites")


class WhatIf(msgspec.Struct, forbid_unknown_fields=True):
    events: Annotated[list[ev.GraphEvent], msgspec.Meta(min_length=1, max_length=MOST_ROWS)]
    urls: Annotated[list[str], msgspec.Meta(max_length=MOST_ROWS)] = []
    limit: Annotated[int, msgspec.Meta(ge=0, le=MOST_ROWS)] = 10
    format: Format = "json"


@report
def what_if(index: Index, params: WhatIf) -> Answer:
    graph, named = index.graph, dict[str, Page]()
    _check_size(index, params.events)
    for url in [*params.urls, *_complete_addresses(params.events)]:
        page = index.identity.typed(url)
        named.setdefault(page.key, page)
    pages, ids = list(named.values()), reading.find(graph.page_names, list(named))
    spelled = iter(reading.urls(graph, ids[ids >= 0]))
    urls = [next(spelled) if id >= 0 else page.url for page, id in zip(pages, ids.tolist(), strict=True)]
    before = np.array([round(10 * rating.ur) for rating in index.view.ratings(urls, pages)])
    with trial(index, params.events) as errors:
        if errors:
            raise Refused(f"event {min(errors) + 1} cannot be tried: {errors[min(errors)]}")
        result = {
            "pages": _rows("url", urls, before, _tried_tenths(graph, pages)),
            **_moved_pages(graph, params.limit),
            **_moved_sites(graph, params.limit),
        }
    if params.format == "json":
        return result
    rows = [{"group": group, **row} for group in _GROUPS for row in result[group]]
    return stream(["group", "url", "domain", "before", "after", "change"], iter([rows]))


def _check_size(index: Index, events: list[ev.GraphEvent]) -> None:
    graph = index.graph
    wholes = [
        event for event in events if isinstance(event, ev.PageCrawled | ev.PageRedirected | ev.PageDeleted)
    ]
    pages = reading.find(graph.page_names, list({index.identity.typed(event.url).key for event in wholes}))
    count = int(cells.link_counts(graph, pages[pages >= 0]).sum())
    count += sum(len(event.links) for event in wholes if isinstance(event, ev.PageCrawled))
    if count > MOST_LINKS:
        raise Refused(
            f"that would change {count:,} links, and the limit is {MOST_LINKS:,}; try a smaller change", 422
        )


def _complete_addresses(events: list[ev.GraphEvent]) -> list[str]:
    """Give the events' typed addresses their scheme, and return those that are an event's own ends."""
    for event in events:
        for link in event.links if isinstance(event, ev.PageCrawled) else ():
            link.url = with_scheme(link.url)
    ends = [(event, end) for event in events for end in _ENDS if hasattr(event, end)]
    for event, end in ends:
        setattr(event, end, with_scheme(getattr(event, end)))
    return [getattr(event, end) for event, end in ends]


def _tried_tenths(graph: Graph, pages: list[Page]) -> Array:
    ids = reading.find(graph.page_names, [page.key for page in pages])
    sites = reading.find(graph.site_names, [page.domain for page in pages])
    is_home = (sites >= 0) & np.array([page.key == page.domain + "/" for page in pages], bool)
    unseen = _tenths(REACH_EXPONENT * graph["sites"].all["baseline"][sites]) * is_home
    return np.where(ids >= 0, graph["pages"].all["rating"][ids], unseen)


def _moved_pages(graph: Graph, limit: int) -> dict[str, Any]:
    ids = graph["dirty_pages"].rows
    shown, after = cells.shown_pages(graph), cells.field(graph, "rating", ids)
    before, new = shown["rating"][ids], np.flatnonzero(shown["status"][ids] == UNKNOWN)
    sites = graph.domains["site"][cells.field(graph, "domain", ids[new])]
    is_home = cells.field(graph, "flags", ids[new]) & HOME != 0
    before[new] = _tenths(REACH_EXPONENT * cells.shown_sites(graph)["baseline"][sites]) * is_home
    # Of two that move alike, the stronger comes first.
    sizes = abs(after - before) + after / 2000

    def most(among: Array) -> list[Row]:
        places = np.flatnonzero(among)
        places = places[Ranking(-sizes[places]).places(range(min(limit, len(places))))]
        return _rows("url", reading.urls(graph, ids[places]), before[places], after[places])

    moved = int((after != before).sum())
    return {"winners": most(after > before), "losers": most(after < before), "moved_pages": moved}


def _moved_sites(graph: Graph, limit: int) -> dict[str, Any]:
    ids = graph["dirty_sites"].rows
    domains, before = reading.domains_of_sites(graph, ids), cells.shown_sites(graph)["rating"][ids]
    after = np.where(
        domains >= 0, graph["domains"].all["rating"][domains], _tenths(graph.sites["baseline"][ids])
    )
    moved = int((after != before).sum())
    places = Ranking(-abs(after - before)).places(range(min(limit, moved)))
    names = reading.texts(graph.site_names, ids[places])
    return {"sites": _rows("domain", names, before[places], after[places]), "moved_sites": moved}


def _tenths(ratings: Array) -> Array:
    return (10 * ratings.astype(np.float64) + 0.5).astype(np.int16)


def _rows(title: str, names: list[str], before: Array, after: Array) -> list[Row]:
    numbers = {"before": before, "after": after, "change": after - before}
    return rows_of({title: names, **{name: cells.ratings(tenths) for name, tenths in numbers.items()}})
