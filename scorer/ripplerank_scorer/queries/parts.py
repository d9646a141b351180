"""Cutting long answers into parts, each of which takes little time to make and little memory until it is read."""

from collections.abc import Iterator

from ..graph.read.nodes import Pages, Sites
from ..graph.read.reader import GraphReader
from ..native.records import Array

PART_ROWS = 4096
PART_BYTES = 1 << 20


def parts_of_pages(graph: GraphReader, ids: Array | range, *, with_links: bool) -> Iterator[Pages]:
    """Some page ids (-1 is allowed), in parts of about `PART_BYTES` of text. A page is never split."""
    first = 0
    while first < len(ids):
        pages = graph.pages(ids[first : first + PART_ROWS])
        count = graph.count_fitting(pages, PART_BYTES, with_links=with_links)
        yield pages[:count]
        first += count


def parts_of_site(graph: GraphReader, name: str, *, with_links: bool) -> Iterator[Pages]:
    """A site's pages, without those that have left the index by the time their part is made."""
    for part in parts_of_pages(graph, graph.site_pages(name).ids, with_links=with_links):
        yield part[part.exist & (part.domains == graph.find_sites([name]).domains[0])]


def parts_of_sites(graph: GraphReader) -> Iterator[Sites]:
    for first in graph.site_ids[::PART_ROWS]:
        yield graph.sites(graph.site_ids[first : first + PART_ROWS])
