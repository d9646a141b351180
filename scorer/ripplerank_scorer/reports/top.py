"""A site's strongest pages, and the strongest sites."""

import numpy as np

from ..graph import reading
from ..graph.graph import Graph
from ..index import Index
from ..native.jit import Array
from ..view.reader import shown_baseline
from . import cells
from .params import report
from .scope import OfSite, Scope, shown_depths
from .table import Answer, Columns, Count, Paging, Table, answer


class Top(OfSite, kw_only=True):
    path: str = ""
    orphans: bool = False
    min_depth: Count | None = None


class Sites(Paging, kw_only=True):
    crawled: bool = False


@report
def top(index: Index, params: Top) -> Answer:
    graph, scope = index.graph, Scope.of(index, site=params.site)
    pages = scope.under(params.path, scope.pages)
    if params.orphans:
        pages = pages[scope.are_orphans(pages)]
    depths = scope.depths(pages)
    if params.min_depth is not None:
        deep = (depths >= params.min_depth) & (depths < np.inf)
        pages, depths = pages[deep], depths[deep]

    def render(places: Array) -> Columns:
        return {
            **cells.rating_columns(index, pages[places]),
            "depth": shown_depths(depths[places]),
            "links": cells.link_counts(graph, pages[places]).tolist(),
        }

    table = Table(
        len(pages),
        {
            **cells.rating_keys(graph, pages),
            "depth": lambda: depths,
            "links": lambda: cells.link_counts(graph, pages),
        },
        render,
        cells.name_guard(graph.page_names, pages),
        scope.summary | {"home": scope.home_url},
    )
    return answer(table, params)


@report
def sites(index: Index, params: Sites) -> Answer:
    graph = index.graph
    ids = np.flatnonzero(graph.site_names.entries.rows["length"])
    if params.crawled:
        ids = ids[_page_counts(graph, ids) > 0]

    def shown(name: str, sites: Array) -> Array:
        return cells.shown_sites(graph)[name][sites]

    def render(places: Array) -> Columns:
        part = ids[places]
        return {
            **cells.site_columns(graph, part),
            "baseline": [shown_baseline(stored) or None for stored in shown("baseline", part).tolist()],
            "ref_domains": shown("ref_domains", part).tolist(),
            "pages": _page_counts(graph, part).tolist(),
        }

    keys = {
        "dr": lambda: shown("rating", ids),
        "baseline": lambda: shown("baseline", ids),
        "ref_domains": lambda: shown("ref_domains", ids),
        "pages": lambda: _page_counts(graph, ids),
    }
    table = Table(len(ids), keys, render, cells.name_guard(graph.site_names, ids))
    return answer(table, params)


def _page_counts(graph: Graph, sites: Array) -> Array:
    domains = reading.domains_of_sites(graph, sites)
    return np.where(domains >= 0, graph["domains"].all["pages"]["live"][domains], 0)
