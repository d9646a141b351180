"""Cutting long answers into parts, each of which takes little time to make and little memory until it is read."""

from collections.abc import Iterator

from ..graph import reading
from ..graph.graph import Graph
from ..graph.links import target_of
from ..native.arena import cells_of
from ..native.jit import Array, kernel, rows

PART_ROWS = 4096
PART_BYTES = 1 << 20
_ROW_BYTES = 100
"""What a page or a link takes in an answer, besides its address and anchor."""


def parts_of_pages(graph: Graph, pages: Array | range, *, with_links: bool) -> Iterator[Array]:
    """Some page ids (-1 is allowed), in parts of about `PART_BYTES` of text. A page is never split."""
    first = 0
    while first < len(pages):
        ids = reading.as_ids(pages[first : first + PART_ROWS])
        count = _count_fitting(graph.state, ids, with_links)
        yield ids[:count]
        first += count


@kernel
def _count_fitting(state: Array, pages: Array, with_links: bool) -> int:
    g = state[0]
    names, size = rows(g.page_names.entries), 0
    for count in range(len(pages)):
        if size >= PART_BYTES:
            return count
        if pages[count] >= 0:
            size += _ROW_BYTES + names[pages[count]].length
            links = rows(g.pages)[pages[count]].links
            for at in range(links.length if with_links else 0):
                label = rows(g.details)[links.start + at].label
                target = target_of(g, cells_of(g.links, links)[at])
                size += _ROW_BYTES + names[target].length + rows(g.labels.entries)[label].length
    return len(pages)
