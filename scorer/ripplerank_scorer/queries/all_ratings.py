"""Every rating in the index, as lookups give them."""

from collections.abc import Iterator

import msgspec

from ripplerank_ingest.identity import Page

from ..index import Index
from ..view.rating import Rating
from ..view.reader import View
from .parts import parts_of_pages, parts_of_sites
from .registry import Nothing, query

_encode = msgspec.json.Encoder().encode_lines


@query
def all_ratings(index: Index, params: Nothing) -> Iterator[bytes]:
    """A line for each known page, and then for each unknown home page that a baseline gives a rating."""
    graph, view = index.reader, index.view
    for pages in parts_of_pages(graph, graph.page_ids, with_links=False):
        yield _encode([rating for rating in _ratings(view, pages[pages.exist].identities) if rating.known])
    for sites in parts_of_sites(graph):
        homes = [Page(f"{name}/", name, f"https://{name}/") for name in sites[sites.baseline > 0].names]
        yield _encode([rating for rating in _ratings(view, homes) if not rating.known])


def _ratings(view: View, pages: list[Page]) -> list[Rating]:
    return view.ratings([page.url for page in pages], pages)
