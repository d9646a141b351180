from collections.abc import Callable, Iterator
from typing import Annotated

import msgspec
from msgspec import Struct

from ripplerank_ingest import events as ev
from ripplerank_ingest.identity import Page, with_scheme

from ..errors import Refused
from .parts.declare import Report
from .parts.paging import Ranking, stream
from .parts.params import MAX_ROWS, Format
from .parts.source import Array, IndexReader, Pages, Sites, np

MAX_TRIED_LINKS = 25_000
"""Those that the events list, and those on the pages that they replace."""
_ENDS = ("source", "url", "target")
_GROUPS = ("pages", "winners", "losers", "sites")


class WhatIf(msgspec.Struct, forbid_unknown_fields=True):
    events: Annotated[list[ev.GraphEvent], msgspec.Meta(min_length=1, max_length=MAX_ROWS)]
    urls: Annotated[list[str], msgspec.Meta(max_length=MAX_ROWS)] = []
    limit: Annotated[int, msgspec.Meta(ge=0, le=MAX_ROWS)] = 10
    format: Format = "json"


class PageMove(Struct):
    url: str
    before: float
    after: float
    change: float


class SiteMove(Struct):
    domain: str
    before: float
    after: float
    change: float


class Outcome(Struct):
    pages: list[PageMove]
    winners: list[PageMove]
    losers: list[PageMove]
    moved_pages: int
    sites: list[SiteMove]
    moved_sites: int


@Report(None)
def what_if(index: IndexReader, params: WhatIf) -> Outcome | Iterator[bytes]:
    """Show the ratings before and after events that are only tried."""
    graph, named = index.reader, dict[str, Page]()
    _check_size(index, params.events)
    for url in [*params.urls, *_complete_addresses(params.events)]:
        page = index.identity.typed(url)
        named.setdefault(page.key, page)
    found = graph.find(pages := list(named.values()))
    urls = [url or page.url for url, page in zip(found.pages.urls_or_none, pages, strict=True)]
    before = found.tenths
    with index.trial(params.events, None) as errors:
        if errors:
            raise Refused(f"event {min(errors) + 1} cannot be tried: {errors[min(errors)]}")
        outcome = Outcome(
            _moves(PageMove, urls, before, graph.find(pages).tenths),
            *_moved_pages(*graph.tried_pages(), params.limit),
            *_moved_sites(*graph.tried_sites(), params.limit),
        )
    if params.format == "json":
        return outcome
    moves = [(group, move) for group in _GROUPS for move in getattr(outcome, group)]
    rows = [{"group": group, **msgspec.structs.asdict(move)} for group, move in moves]
    return stream(["group", "url", "domain", "before", "after", "change"], [rows])


def _check_size(index: IndexReader, events: list[ev.GraphEvent]) -> None:
    wholes = [
        event for event in events if isinstance(event, ev.PageCrawled | ev.PageRedirected | ev.PageDeleted)
    ]
    keys = {index.identity.typed(event.url).key for event in wholes}
    count = int(index.reader.find_pages(list(keys)).link_count.sum())
    count += sum(len(event.links) for event in wholes if isinstance(event, ev.PageCrawled))
    if count > MAX_TRIED_LINKS:
        raise Refused(
            f"that would change {count:,} links, and the limit is {MAX_TRIED_LINKS:,}; try a smaller change",
            422,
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


def _moved_pages(
    pages: Pages, before: Array, after: Array, limit: int
) -> tuple[list[PageMove], list[PageMove], int]:
    # Of two that move alike, the stronger comes first.
    sizes = abs(after - before) + after / 2000

    def largest(among: Array) -> list[PageMove]:
        places = np.flatnonzero(among)
        places = places[Ranking(-sizes[places]).places(range(min(limit, len(places))))]
        return _moves(PageMove, pages[places].urls, before[places], after[places])

    return largest(after > before), largest(after < before), int((after != before).sum())


def _moved_sites(sites: Sites, before: Array, after: Array, limit: int) -> tuple[list[SiteMove], int]:
    moved = int((after != before).sum())
    places = Ranking(-abs(after - before)).places(range(min(limit, moved)))
    return _moves(SiteMove, sites[places].names, before[places], after[places]), moved


def _moves[M](kind: Callable[..., M], names: list[str], before: Array, after: Array) -> list[M]:
    numbers = [(tenths / 10).tolist() for tenths in (before, after, after - before)]
    return list(map(kind, names, *numbers, strict=True))
