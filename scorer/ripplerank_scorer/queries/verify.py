"""Checking every served rating against the exact solution for the current links."""

import msgspec
import numpy as np

from ..graph.attributes import FOLLOWED
from ..graph.read.nodes import Pages, Sites
from ..graph.read.reader import GraphReader
from ..index import Index
from ..native.records import Array
from .exact import Web, solve
from .registry import Later, Nothing, query

TOLERANCE = 0.1
_PART_PAGES = 1 << 16


class Verdict(msgspec.Struct):
    ok: bool
    largest_error: float
    largest_ur_error: float
    largest_dr_error: float
    pages: int
    domains: int
    links: int


@query
def verify(index: Index, params: Nothing) -> Later:
    """Copies the links, and solves while ingest goes on."""
    graph = index.reader
    pages, sites = graph.pages(graph.page_ids), graph.sites_of(slice(None))
    web, links = _web_of(graph, pages, sites), graph.sizes["links"]
    is_page, is_domain = pages.exist, sites.ids >= 0
    shown_urs, shown_drs = pages.shown_tenths[is_page], sites.tenths[is_domain]

    def compare() -> Verdict:
        urs, drs = solve(web)
        errors = _largest(shown_urs, urs[is_page]), _largest(shown_drs, drs[is_domain])
        return Verdict(max(errors) <= TOLERANCE, max(errors), *errors, len(shown_urs), len(shown_drs), links)

    return Later(compare)


def _web_of(graph: GraphReader, pages: Pages, sites: Sites) -> Web:
    ends, count = np.empty((2, graph.sizes["links"]), np.int32), 0
    for first in range(0, len(pages), _PART_PAGES):
        links = graph.links_from(pages[first : first + _PART_PAGES])
        followed = links["state"] == FOLLOWED
        sources = links["source"][followed]
        ends[:, count : count + len(sources)] = sources, links["target"][followed]
        count += len(sources)
    return Web(
        sources=ends[0, :count],
        targets=ends[1, :count],
        link_counts=pages.link_count,
        domains=pages.domains,
        is_home=pages.is_home,
        is_redirect=pages.has_status("redirect"),
        baselines=sites.baseline,
        assumed_links=graph.assumed_links,
    )


def _largest(shown_tenths: Array, ratings: Array) -> float:
    return round(float(abs(shown_tenths / 10 - ratings).max(initial=0)), 6)
