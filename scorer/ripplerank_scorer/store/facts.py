"""The one kind of value that holds the graph in the store: a packed set of facts.

A fact gives the whole state of one name, site, page or link, so reading facts in the order that they were
written ends at the right state, even if some are read that a block already holds. The row types here are
part of the store's format.
"""

from typing import Any

import msgspec
import numpy as np

from ..graph import reading
from ..graph.graph import Graph
from ..graph.layout import UNSAVED
from ..native.columns import struct
from ..native.jit import Array

ID = np.dtype("<i4")
SITE_FACT = struct(id="<i4", baseline="<f4", rating="<i2")
PAGE_FACT = struct(id="<i4", site="<i4", rating="<i2", status="i1", spelling="i1")
LINK_FACT = struct(source="<i4", target="<i4", label="<i4", day="<u2", state="i1")


class Facts(msgspec.Struct, array_like=True):
    names: list[tuple[bytes, bytes]]
    """Ids and their texts, for page keys, site names and labels. An empty text frees its id."""
    sites: bytes
    pages: bytes
    links: bytes


_encode = msgspec.msgpack.Encoder().encode
decode_facts = msgspec.msgpack.Decoder(Facts).decode


def changed_facts(graph: Graph) -> bytes:
    """All that has changed since the last commit."""
    sites, pages = graph["dirty_sites"].rows, graph["dirty_pages"].rows
    return _facts(
        graph,
        [table.unsaved.rows for table in graph.tables],
        sites[graph.sites["flags"][sites] & UNSAVED != 0],
        pages[graph.pages["flags"][pages] & UNSAVED != 0],
        graph["changes"].rows["after"],
    )


def block_facts(graph: Graph, first: int, beyond: int) -> bytes:
    """All about the ids in a range, and the links on those pages."""
    ids = [np.arange(first, min(beyond, table.entries.used), dtype=np.int32) for table in graph.tables]
    return _facts(graph, ids, ids[1], ids[0], reading.links_from(graph, ids[0]))


def _facts(graph: Graph, names: list[Array], site_ids: Array, page_ids: Array, links: Array) -> bytes:
    sites = np.zeros(len(site_ids), SITE_FACT)
    if len(sites):
        domains = reading.domains_of_sites(graph, site_ids)
        sites["id"], sites["baseline"] = site_ids, graph.sites["baseline"][site_ids]
        sites["rating"] = np.where(domains >= 0, graph["domains"].all["rating"][domains], 0)
    pages, rows = np.empty(len(page_ids), PAGE_FACT), graph.pages.take(page_ids)
    pages["id"], pages["site"] = page_ids, graph["domains"].all["site"][rows["domain"]]
    for field in ("rating", "status", "spelling"):
        pages[field] = rows[field]
    texts = [
        (_shuffle(ids), table.dump(ids)) if len(ids) else (b"", b"")
        for table, ids in zip(graph.tables, names, strict=True)
    ]
    return _encode(Facts(texts, _shuffle(sites), _shuffle(pages), _shuffle(links)))


def _shuffle(rows: Array) -> bytes:
    """All the rows' first bytes, then all their second bytes, and so on, which compresses far better."""
    return rows[:, np.newaxis].view(np.uint8).T.tobytes()


def unshuffle(packed: bytes, kind: np.dtype[Any]) -> Array:
    return np.frombuffer(packed, np.uint8).reshape(kind.itemsize, -1).T.copy().view(kind).reshape(-1)
