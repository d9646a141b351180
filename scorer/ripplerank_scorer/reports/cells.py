"""From ids to the values that reports show."""

from collections.abc import Callable, Sequence

import numpy as np

from ripplerank_ingest.identity import Page

from ..graph import reading
from ..graph.graph import Graph
from ..index import Index
from ..native.jit import Array
from ..native.names import Names
from ..view.layout import PREFIXES
from ..view.reader import Rating
from . import loops
from .table import Columns, Guard

Keys = dict[str, Callable[[], Array]]


def ratings(tenths: Array) -> list[float]:
    return (tenths / 10).tolist()  # type: ignore[no-any-return]


def days(numbers: Array | Sequence[int]) -> list[str]:
    return np.asarray(numbers).astype("datetime64[D]").astype(str).tolist()  # type: ignore[no-any-return]


def field(graph: Graph, name: str, pages: Array) -> Array:
    return graph.pages[name][pages]


def link_counts(graph: Graph, pages: Array) -> Array:
    return graph.pages["links"]["length"][pages]


def internal_links(graph: Graph, pages: Array) -> Array:
    return graph.pages["sources"]["live"][pages] - field(graph, "backlinks", pages)  # type: ignore[no-any-return]


def strengths(graph: Graph, pages: Array) -> Array:
    return graph["page_level.gauges"].all["strength"][pages]


def domain_tenths(graph: Graph, pages: Array) -> Array:
    return graph.domains["rating"][field(graph, "domain", pages)]


def shown_sites(graph: Graph) -> Array:
    """What lookups show, by site id."""
    return graph["shown_sites"].all[: 2 * len(graph.sites) : 2]


def shown_pages(graph: Graph) -> Array:
    return graph["shown_pages"].all[: 2 * len(graph.pages) : 2]


def site_columns(graph: Graph, sites: Array) -> Columns:
    return {
        "domain": reading.texts(graph.site_names, sites),
        "dr": ratings(shown_sites(graph)["rating"][sites]),
    }


def look_up(index: Index, page: Page) -> Rating:
    return index.view.rating(page.url, page)


def rating_columns(index: Index, ids: Array) -> Columns:
    """These pages as lookups show them."""
    graph = index.graph
    keys = reading.texts(graph.page_names, ids)
    domains = reading.texts(graph.site_names, graph.domains["site"][field(graph, "domain", ids)])
    urls = [PREFIXES[at] + key for at, key in zip(field(graph, "spelling", ids).tolist(), keys, strict=True)]
    return as_columns(index.view.ratings(urls, list(map(Page, keys, domains, urls, strict=True))))


def as_columns(found: Sequence[Rating]) -> Columns:
    return {name: [getattr(rating, name) for rating in found] for name in Rating.__struct_fields__}


def rating_keys(graph: Graph, pages: Array) -> Keys:
    """The sortable columns of one site's rating objects."""
    return {
        "ur": lambda: strengths(graph, pages),
        "backlinks": lambda: field(graph, "backlinks", pages),
        "internal_links": lambda: internal_links(graph, pages),
        "ref_domains": lambda: field(graph, "ref_domains", pages),
    }


def name_guard(table: Names, ids: Array) -> Guard:
    """For rows that each have one of these ids. An id may be freed, and given to another name."""

    def hashes(part: Array) -> Array:
        found = np.empty(len(part), np.int64)
        loops.hash_names(table.part, reading.as_ids(part), found)
        return found

    def guard() -> Callable[[Array], Array]:
        then = np.zeros(table.entries.used, np.int64)
        then[ids] = 1
        distinct = np.flatnonzero(then)
        then[distinct] = hashes(distinct)
        return lambda places: hashes(ids[places]) == then[ids[places]]

    return guard
