"""Reading the graph from Python, for the store, exports and reports. Every result is a copy."""

from collections.abc import Sequence

import numpy as np

from ..native.jit import Array
from ..native.names import Names
from ..native.texts import pack, unpack
from ..view.layout import PREFIXES
from . import read
from .graph import Graph
from .layout import LINK

Ids = Array | Sequence[int]


def as_ids(ids: Ids) -> Array:
    return np.ascontiguousarray(ids, np.int32)


def find(table: Names, texts: Sequence[str]) -> Array:
    """The ids of page keys or of site names, with -1 for those that the table lacks."""
    ids = np.empty(len(texts), np.int32)
    read.find_names(table.part, pack(texts), ids)
    return ids


def texts(table: Names, ids: Ids) -> list[str]:
    """Page keys, or site names."""
    return [text.decode() for text in unpack(table.dump(as_ids(ids)))]


def urls(graph: Graph, pages: Ids) -> list[str]:
    spellings = graph.pages["spelling"][as_ids(pages)].tolist()
    return [PREFIXES[at] + key for at, key in zip(spellings, texts(graph.page_names, pages), strict=True)]


def labels(graph: Graph, ids: Ids) -> list[tuple[str | None, str | None]]:
    """The rel and anchor of each label."""
    return [unpack(b"\x92" + text) for text in unpack(graph.labels.dump(as_ids(ids)))]


def domains_of_sites(graph: Graph, sites: Ids) -> Array:
    """Each site's domain, or -1 if it has no pages or is itself -1."""
    domains = np.empty(len(sites), np.int32)
    read.domains_of_sites(graph.state, as_ids(sites), domains)
    return domains


def members(graph: Graph, kind: str, field: str, ids: Ids) -> Array:
    """The members of some nodes' sets, one set after another: `members(graph, "domains", "pages", [7])`."""
    ids, sets = as_ids(ids), graph[kind].all[field]
    out = np.empty(sets["live"][ids].sum(), np.int32)
    graph.reserve_edits(0)
    read.copy_members(graph.state, sets, ids, out)
    return out


def links_from(graph: Graph, pages: Ids) -> Array:
    """The links on these pages, page by page, as LINK rows."""
    pages = as_ids(pages)
    links = np.empty(graph.pages["links"]["length"][pages].sum(), LINK)
    read.copy_links_from(graph.state, pages, links)
    return links


def links_between(graph: Graph, sources: Ids, targets: Ids) -> Array:
    """LINK rows for these ends, with the state ABSENT where there is no such link."""
    links = np.zeros(len(sources), LINK)
    links["source"], links["target"] = sources, targets
    read.complete_links(graph.state, links)
    return links


def site_domain(graph: Graph, name: str) -> int:
    """The domain of this name, or -1 if it has no pages."""
    return int(domains_of_sites(graph, find(graph.site_names, [name]))[0])


def site_pages(graph: Graph, domain: int) -> Array:
    """A domain's pages in id order. None for the domain -1."""
    return np.sort(members(graph, "domains", "pages", [domain] if domain >= 0 else []))


def within(graph: Graph, pages: Array, domain: int) -> Array:
    """Those of some ids that are pages of this domain now. An id kept across a commit may have been freed."""
    return pages[(graph.pages["domain"][pages] == domain) & (domain >= 0)]  # type: ignore[no-any-return]
