"""Every rating in the index, as lookups give them."""

from collections.abc import Iterator

import msgspec

from ripplerank_ingest.identity import Page

from ..index import Index
from .parts import parts_of_pages, parts_of_sites
from .registry import Nothing, query

_encode = msgspec.json.Encoder().encode_lines


@query
def all_ratings(index: Index, params: Nothing) -> Iterator[bytes]:
    """A line for each known page, and then for each unknown home page that a baseline gives a rating."""
    graph, view = index.reader, index.view
    for pages in parts_of_pages(graph, graph.page_ids, with_links=False):
        yield _encode([rating for rating in view.ratings_of(pages[pages.exist].identities) if rating.known])
    for sites in parts_of_sites(graph):
        homes = [Page(f"{name}/", name, f"https://{name}/") for name in sites[sites.baseline > 0].names]
        yield _encode([rating for rating in view.ratings_of(homes) if not rating.known])
