"""Taking a whole site out of the graph."""

from ..native.arena import cells_of
from ..native.jit import kernel, rows
from ..native.records import Array, ArrayOf
from .assign import assign
from .attributes import ABSENT, DECLARED_FOR_PAGES, DECLARED_FOR_SITES, MENTIONED, REDIRECT
from .entries import target_of
from .flow import mark_domain_dirty
from .graph import Graph
from .layout import FORGOTTEN, StateArray
from .links import find_link, set_link
from .nodes import domain_of_site, set_status
from .read.inbound import InboundLink
from .read.reader import GraphReader


def forget_site(graph: Graph, name: str) -> None:
    """Remove a site's attributes, and its links in and out. The next publication frees its pages and names."""
    graph.forgotten.add(name)
    reader = GraphReader(graph)
    site = reader.find_sites([name])
    if site.ids[0] < 0:
        return
    pages = reader.site_pages(name)
    assign(graph, "sites", site.ids, dict.fromkeys(DECLARED_FOR_SITES, 0))
    assign(graph, "pages", pages.ids, dict.fromkeys(DECLARED_FOR_PAGES, 0))
    graph.reserve_edits(0, int(pages.link_count.sum()))
    _clear_site(graph.state, int(site.ids[0]), pages.ids)
    backlinks = reader.links_into(pages, "external")
    graph.reserve_edits(0, len(backlinks))
    _remove_backlinks(graph.state, backlinks)


@kernel
def _clear_site(state: StateArray, site: int, pages: Array) -> None:
    g = state[0]
    if len(pages):
        mark_domain_dirty(g, domain_of_site(g, site), FORGOTTEN)
    for id in pages:
        page = rows(g.pages)[id]
        for at in range(page.links.length - 1, -1, -1):
            set_link(g, id, target_of(g, cells_of(g.links, page.links)[at]), at, ABSENT, 0, 0)
        set_status(g, id, MENTIONED, page.prefix)


@kernel
def _remove_backlinks(state: StateArray, links: ArrayOf[InboundLink]) -> None:
    g = state[0]
    for link in links:
        source, target = link.source, link.target
        set_link(g, source, target, find_link(g, source, target), ABSENT, 0, 0)
        if rows(g.pages)[source].status == REDIRECT:
            set_status(g, source, MENTIONED, rows(g.pages)[source].prefix)
