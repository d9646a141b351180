"""Strength that is going to waste: on deleted pages, and along redirects."""

from typing import Literal

import numpy as np

from ..graph import reading
from ..graph.graph import Graph
from ..graph.scale import DAMPING
from ..index import Index
from ..native.jit import Array
from ..view.layout import GONE, REDIRECT, STATUS_WORDS
from . import cells, inbound
from .params import report
from .scope import OfSite, Scope
from .table import Answer, Columns, Table, answer

_MOST_HOPS = 20
"""Where browsers give up."""


class Broken(OfSite, kw_only=True):
    path: str = ""


class BrokenLinks(OfSite, kw_only=True):
    status: Literal["gone", "redirect"] | None = None


class Redirects(OfSite, kw_only=True):
    all: bool = False


@report
def broken(index: Index, params: Broken) -> Answer:
    graph, scope = index.graph, Scope.of(index, site=params.site)
    pages = _with_status(scope, GONE)
    pages = scope.under(params.path, pages[graph.pages["sources"]["live"][pages] > 0])
    reclaims = DAMPING * np.maximum(cells.strengths(graph, pages) - 1, 0)
    table = Table(
        len(pages),
        {**cells.rating_keys(graph, pages), "reclaims": lambda: reclaims},
        lambda places: {**cells.rating_columns(index, pages[places]), "reclaims": reclaims[places].tolist()},
        cells.name_guard(graph.page_names, pages),
        scope.summary,
    )
    return answer(table, params)


@report
def broken_links(index: Index, params: BrokenLinks) -> Answer:
    graph, scope = index.graph, Scope.of(index, site=params.site)
    statuses = [STATUS_WORDS.index(params.status)] if params.status else [GONE, REDIRECT]
    links = inbound.links_into(graph, _with_status(scope, *statuses), "internal")
    links = links.compress(cells.field(graph, "status", links["source"]) != REDIRECT)

    def render(places: Array) -> Columns:
        targets, columns = links["target"][places], inbound.link_columns(graph, links.take(places))
        hops, ends = _follow(graph, targets)
        return {
            **{name: columns[name] for name in ("source", "ur", "target")},
            "status": [STATUS_WORDS[status] for status in cells.field(graph, "status", targets).tolist()],
            "ends_at": _urls_or_none(graph, np.where(hops, ends, -1)),
            **{name: columns[name] for name in ("anchor", "rel", "passes")},
        }

    keys = {name: key for name, key in inbound.link_keys(graph, links).items() if name in ("passes", "ur")}
    table = Table(len(links), keys, render, inbound.link_guard(graph, links), scope.summary)
    return answer(table, params)


@report
def redirects(index: Index, params: Redirects) -> Answer:
    graph, scope = index.graph, Scope.of(index, site=params.site)
    pages = _with_status(scope, REDIRECT)
    hops, ends = _follow(graph, pages)
    if not params.all:
        faulty = (hops > 1) | (cells.field(graph, "status", ends) == GONE)
        pages, hops = pages[faulty], hops[faulty]

    def render(places: Array) -> Columns:
        part = pages[places]
        ends, chains = _follow(graph, part)[1], [_chain(graph, page) for page in part.tolist()]
        outcomes = np.where(ends < 0, "loop", np.take(STATUS_WORDS, cells.field(graph, "status", ends)))
        return {
            "url": reading.urls(graph, part),
            "ur": cells.ratings(cells.field(graph, "rating", part)),
            "hops": list(map(len, chains)),
            "outcome": outcomes.tolist(),
            "ends_at": _urls_or_none(graph, ends),
            "chain": chains,
            "backlinks": cells.field(graph, "backlinks", part).tolist(),
            "internal_links": cells.internal_links(graph, part).tolist(),
        }

    keys = {**cells.rating_keys(graph, pages), "hops": lambda: hops}
    del keys["ref_domains"]
    table = Table(len(pages), keys, render, cells.name_guard(graph.page_names, pages), scope.summary)
    return answer(table, params)


def _with_status(scope: Scope, *statuses: int) -> Array:
    return scope.pages[np.isin(cells.field(scope.graph, "status", scope.pages), statuses)]


def _follow(graph: Graph, pages: Array) -> tuple[Array, Array]:
    """The hops from each page, and the page where they end, or -1 if they do not."""
    next_hops = cells.shown_pages(graph)["redirects_to"]
    hops, ends, going = np.zeros(len(pages), np.int32), pages.copy(), np.arange(len(pages))
    for _ in range(_MOST_HOPS + 1):
        going = going[next_hops[ends[going]] >= 0]
        ends[going] = next_hops[ends[going]]
        hops[going] += 1
    ends[going] = -1
    return hops, ends


def _chain(graph: Graph, page: int) -> list[str]:
    """The addresses after this one, up to the first that comes again."""
    next_hops, chain = cells.shown_pages(graph)["redirects_to"], [page]
    while next_hops[chain[-1]] >= 0 and chain[-1] not in chain[:-1] and len(chain) <= _MOST_HOPS + 1:
        chain.append(int(next_hops[chain[-1]]))
    return reading.urls(graph, chain[1:])


def _urls_or_none(graph: Graph, pages: Array) -> list[str | None]:
    urls = iter(reading.urls(graph, pages[pages >= 0]))
    return [next(urls) if page >= 0 else None for page in pages.tolist()]
