"""Taking a whole site out of the graph."""

import numpy as np

from ..native.arena import cells_of
from ..native.jit import Array, kernel, rows
from ..view.layout import MENTIONED, REDIRECT
from . import reading
from .flow import note_domain, set_status
from .graph import Graph
from .layout import ABSENT, FORGOTTEN, UNSAVED
from .links import find_link, set_link, target_of
from .nodes import domain_of_site, set_baseline


def forget_site(graph: Graph, name: str) -> None:
    """Remove a site's baseline, and its links in and out. The next publication frees its pages and names."""
    graph.forgotten.add(name)
    site = int(reading.find(graph.site_names, [name])[0])
    if site < 0:
        return
    pages = reading.site_pages(graph, reading.site_domain(graph, name))
    graph.reserve_edits(0, int(graph.pages["links"]["length"][pages].sum()))
    _clear_site(graph.state, site, pages)
    targets = np.repeat(pages, graph.pages["sources"]["live"][pages])
    sources = reading.members(graph, "pages", "sources", pages) >> 1
    graph.reserve_edits(0, len(sources))
    _remove_backlinks(graph.state, sources, targets)


@kernel
def _clear_site(state: Array, site: int, pages: Array) -> None:
    g = state[0]
    set_baseline(g, site, 0.0, UNSAVED)
    if len(pages):
        note_domain(g, domain_of_site(g, site), FORGOTTEN)
    for id in pages:
        page = rows(g.pages)[id]
        for at in range(page.links.length - 1, -1, -1):
            set_link(g, id, target_of(g, cells_of(g.links, page.links)[at]), at, ABSENT, 0, 0)
        set_status(g, id, MENTIONED, page.spelling)


@kernel
def _remove_backlinks(state: Array, sources: Array, targets: Array) -> None:
    g = state[0]
    for at in range(len(sources)):
        source, target = sources[at], targets[at]
        set_link(g, source, target, find_link(g, source, target), ABSENT, 0, 0)
        if rows(g.pages)[source].status == REDIRECT:
            set_status(g, source, MENTIONED, rows(g.pages)[source].spelling)
