"""Pages as the index holds them, for crawlers and importers that want to know what would change."""

from collections.abc import Iterator
from itertools import islice
from typing import Annotated

import msgspec

from ripplerank_ingest.destination import KnownPage
from ripplerank_ingest.identity import BadUrl

from ..graph.read.nodes import Pages
from ..graph.read.reader import GraphReader
from ..index import Index
from .parts import parts_of_pages, parts_of_site
from .registry import query

MAX_URLS = 10_000
_encode = msgspec.json.Encoder().encode_lines


class Addresses(msgspec.Struct):
    urls: Annotated[list[str], msgspec.Meta(max_length=MAX_URLS)]


class OneSite(msgspec.Struct):
    site: str


@query
def pages(index: Index, params: Addresses) -> Iterator[bytes]:
    """A line for each URL: its page, or null."""
    keys = [_key(index, url) for url in params.urls]
    graph, first = index.reader, 0
    for part in parts_of_pages(graph, graph.find_pages(keys).ids, with_links=True):
        # They are found again, as a batch may have been committed since the part before.
        found = graph.find_pages(keys[first : first + len(part)])
        known = _known_pages(graph, found[found.ids >= 0])
        yield _encode([next(known) if id >= 0 else None for id in found.ids.tolist()])
        first += len(part)


@query
def site_pages(index: Index, params: OneSite) -> Iterator[bytes]:
    """A line for each page of a site: its address."""
    for part in parts_of_site(index.reader, index.identity.domain(params.site), with_links=False):
        yield _encode(part.urls)


def _key(index: Index, url: str) -> str:
    try:
        return index.identity.typed(url).key
    except BadUrl:
        return ""


def _known_pages(graph: GraphReader, pages: Pages) -> Iterator[KnownPage]:
    targets = iter(graph.pages(graph.links_from(pages)["target"]).urls)
    columns = pages.urls, pages.status_words, pages.has_status("crawled").tolist(), pages.link_count.tolist()
    for url, status, crawled, count in zip(*columns, strict=True):
        links = list(islice(targets, count))
        if status == "redirect":
            yield KnownPage(url, status, links[0], [])
        else:
            yield KnownPage(url, status, None, links, crawled and not links)
