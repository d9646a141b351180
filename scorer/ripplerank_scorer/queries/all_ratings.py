"""Every rating in the index, as lookups give them."""

from collections.abc import Iterator

import msgspec
import numpy as np

from ripplerank_ingest.identity import Page

from ..graph import reading
from ..graph.graph import Graph
from ..index import Index
from ..native.jit import Array
from ..view.reader import Rating, View
from .parts import PART_ROWS, parts_of_pages
from .registry import query
from .verify import Nothing

_encode = msgspec.json.Encoder().encode_lines


@query
def all_ratings(index: Index, params: Nothing) -> Iterator[bytes]:
    """A line for each known page, and then for each unknown home page that a baseline gives a rating."""
    graph, view = index.graph, index.view
    for part in parts_of_pages(graph, range(len(graph.pages)), with_links=False):
        ids = part[graph.pages["domain"][part] >= 0]
        yield _encode([rating for rating in _ratings(view, _pages(graph, ids)) if rating.known])
    for first in range(0, len(graph.sites), PART_ROWS):
        ids = first + np.flatnonzero(graph.sites["baseline"][first : first + PART_ROWS] > 0)
        homes = [Page(f"{name}/", name, f"https://{name}/") for name in reading.texts(graph.site_names, ids)]
        yield _encode([rating for rating in _ratings(view, homes) if not rating.known])


def _pages(graph: Graph, ids: Array) -> list[Page]:
    domains = reading.texts(graph.site_names, graph.domains["site"][graph.pages["domain"][ids]])
    return list(
        map(Page, reading.texts(graph.page_names, ids), domains, reading.urls(graph, ids), strict=True)
    )


def _ratings(view: View, pages: list[Page]) -> list[Rating]:
    return view.ratings([page.url for page in pages], pages)
