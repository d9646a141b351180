"""Cutting long work into parts that each hold up the commit loop only briefly."""

from collections.abc import Iterator

import numpy as np

from ..graph.graph import Graph
from ..native.jit import Array

PART_ROWS = 20_000


def by_links(graph: Graph, pages: Array) -> Iterator[slice]:
    """Slices of some page ids (-1 is allowed) that each hold about `PART_ROWS` pages and links."""
    first = 0
    while first < len(pages):
        ids = pages[first : first + PART_ROWS]
        sizes = np.where(ids >= 0, graph["pages"].all["links"]["length"][ids], 0) + 1
        count = max(int(np.searchsorted(np.cumsum(sizes), PART_ROWS, "right")), 1)
        yield slice(first, first + count)
        first += count
