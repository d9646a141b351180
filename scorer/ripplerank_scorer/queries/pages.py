"""Pages as the index holds them, for crawlers and importers that want to know what would change."""

from collections.abc import Iterator, Sequence
from typing import Annotated, cast

import msgspec
import numpy as np

from ripplerank_ingest.destination import KnownPage, Status
from ripplerank_ingest.identity import BadUrl

from ..graph import reading
from ..index import Index
from ..native.jit import Array
from ..view.layout import CRAWLED, REDIRECT, STATUS_WORDS
from .parts import parts_of_pages
from .registry import query

MOST_URLS = 10_000
_encode = msgspec.json.Encoder().encode_lines


class Addresses(msgspec.Struct):
    urls: Annotated[list[str], msgspec.Meta(max_length=MOST_URLS)]


class Site(msgspec.Struct):
    site: str


@query
def pages(index: Index, params: Addresses) -> Iterator[bytes]:
    """A line for each URL: its page, or null."""
    keys = [_key(index, url) for url in params.urls]
    graph, first = index.graph, 0
    for part in parts_of_pages(graph, reading.find(graph.page_names, keys), with_links=True):
        # Found again, as a batch may have been committed since the part before.
        yield _encode(_known_pages(index, reading.find(graph.page_names, keys[first : first + len(part)])))
        first += len(part)


@query
def site_pages(index: Index, params: Site) -> Iterator[bytes]:
    """A line for each page of a site: its address."""
    graph, name = index.graph, index.identity.domain(params.site)
    ids = reading.site_pages(graph, reading.site_domain(graph, name))
    for part in parts_of_pages(graph, ids, with_links=False):
        yield _encode(reading.urls(graph, reading.within(graph, part, reading.site_domain(graph, name))))


def _key(index: Index, url: str) -> str:
    try:
        return index.identity.typed(url).key
    except BadUrl:
        return ""


def _known_pages(index: Index, ids: Array) -> Sequence[KnownPage | None]:
    graph, results = index.graph, list[KnownPage | None]([None] * len(ids))
    places = np.flatnonzero(ids >= 0)
    rows = graph.pages[ids[places]]
    targets = reading.urls(graph, reading.links_from(graph, ids[places])["target"])
    columns = places.tolist(), reading.urls(graph, ids[places]), rows["status"].tolist()
    first = 0
    for place, url, status, count in zip(*columns, rows["links"]["length"].tolist(), strict=True):
        links, word = targets[first : first + count], cast(Status, STATUS_WORDS[status])
        if status == REDIRECT:
            results[place] = KnownPage(url, word, links[0], [])
        else:
            results[place] = KnownPage(url, word, None, links, status == CRAWLED and not links)
        first += count
    return results
