"""The one kind of value that holds the graph in the store: a packed set of facts.

A fact gives the whole state of one name, site, page or link, so reading facts in the order that they were
written ends at the right state, even if some are read that a block already holds. The row types here are
part of the store's format.
"""

from typing import Any

import msgspec
import numpy as np

from ..graph.graph import Graph
from ..graph.saving import Saved
from ..native.records import Array

ID = np.dtype("<i4")
_SITE_ROW = np.dtype([("id", "<i4"), ("baseline", "<f4"), ("rating", "<i2")])
_PAGE_ROW = np.dtype([("id", "<i4"), ("site", "<i4"), ("rating", "<i2"), ("status", "i1"), ("prefix", "i1")])
LINK_ROW = np.dtype([("source", "<i4"), ("target", "<i4"), ("label", "<i4"), ("day", "<u2"), ("state", "i1")])

Extras = dict[str, tuple[str, bytes]]
"""The numpy type and the values of each attribute that the rows above lack. One that is all 0 is left out."""


class Facts(msgspec.Struct, array_like=True):
    names: list[tuple[bytes, bytes]]
    """Ids and their texts, for page keys, site names and labels. An empty text frees its id."""
    sites: bytes
    pages: bytes
    links: bytes
    site_extras: Extras = {}
    page_extras: Extras = {}

    def site_columns(self) -> dict[str, Array]:
        return _unpack(self.sites, _SITE_ROW, self.site_extras)

    def page_columns(self) -> dict[str, Array]:
        return _unpack(self.pages, _PAGE_ROW, self.page_extras)


_encode = msgspec.msgpack.Encoder().encode
decode_facts = msgspec.msgpack.Decoder(Facts).decode


def encode_facts(graph: Graph, saved: Saved) -> bytes:
    """The fields of `Facts`, less the last two if they are empty."""
    texts = [
        (_shuffle(ids), table.dump(ids)) if len(ids) else (b"", b"")
        for table, ids in zip(graph.tables, saved.names, strict=True)
    ]
    (sites, site_extras), (pages, page_extras) = _pack(saved.sites, _SITE_ROW), _pack(saved.pages, _PAGE_ROW)
    extras = (site_extras, page_extras) if site_extras or page_extras else ()
    return _encode((texts, sites, pages, _shuffle(saved.links), *extras))


def _pack(columns: dict[str, Array], row: np.dtype[Any]) -> tuple[bytes, Extras]:
    rows, extras = np.empty(len(columns["id"]), row), {}
    for name, values in columns.items():
        if name in (row.names or ()):
            rows[name] = values
        elif values.any():
            extras[name] = values.dtype.str, _shuffle(values)
    return _shuffle(rows), extras


def _unpack(packed: bytes, row: np.dtype[Any], extras: Extras) -> dict[str, Array]:
    rows = unshuffle(packed, row)
    columns = {name: rows[name] for name in row.names or ()}
    return columns | {name: unshuffle(values, np.dtype(kind)) for name, (kind, values) in extras.items()}


def _shuffle(rows: Array) -> bytes:
    """All the rows' first bytes, then all their second bytes, and so on, which compresses far better."""
    return rows[:, np.newaxis].view(np.uint8).T.tobytes()


def unshuffle(packed: bytes, kind: np.dtype[Any]) -> Array:
    return np.frombuffer(packed, np.uint8).reshape(kind.itemsize, -1).T.copy().view(kind).reshape(-1)
