"""Checking every served rating against the exact solution for the current links."""

import msgspec
import numpy as np

from ..exact import Web, solve
from ..graph import reading
from ..graph.graph import Graph
from ..graph.layout import FOLLOWED, HOME
from ..graph.scale import ratings_of
from ..index import Index
from ..native.jit import Array
from ..view.layout import REDIRECT
from .registry import Later, query

TOLERANCE = 0.1
_PART_PAGES = 1 << 16


class Nothing(msgspec.Struct):
    pass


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
    graph = index.graph
    web, links = web_of(graph), int(graph.record["link_count"])
    pages, domains = np.flatnonzero(graph.pages["domain"] >= 0), np.flatnonzero(graph.domains["site"] >= 0)
    shown_urs = graph["shown_pages"].all["rating"][2 * pages]
    shown_drs = graph["shown_sites"].all["rating"][2 * graph.domains["site"][domains]]

    def compare() -> Verdict:
        page_strengths, domain_strengths = solve(web)
        errors = _largest(shown_urs, page_strengths[pages]), _largest(shown_drs, domain_strengths[domains])
        return Verdict(max(errors) <= TOLERANCE, max(errors), *errors, len(pages), len(domains), links)

    return Later(compare)


def web_of(graph: Graph) -> Web:
    ends, count = np.empty((2, graph.record["link_count"]), np.int32), 0
    for first in range(0, len(graph.pages), _PART_PAGES):
        links = reading.links_from(graph, np.arange(first, min(first + _PART_PAGES, len(graph.pages))))
        followed = links["state"] == FOLLOWED
        sources = links["source"][followed]
        ends[:, count : count + len(sources)] = sources, links["target"][followed]
        count += len(sources)
    return Web(
        sources=ends[0, :count],
        targets=ends[1, :count],
        link_counts=graph.pages["links"]["length"].copy(),
        domains=graph.pages["domain"].copy(),
        is_home=graph.pages["flags"] & HOME != 0,
        is_redirect=graph.pages["status"] == REDIRECT,
        baselines=graph.sites["baseline"][graph.domains["site"]],
        assumed_links=int(graph.record["assumed_links"]),
    )


def _largest(shown_tenths: Array, strengths: Array) -> float:
    return round(float(abs(shown_tenths / 10 - ratings_of(strengths)).max(initial=0)), 6)
