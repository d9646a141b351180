"""Compiled loops that copy parts of the graph out into plain arrays."""

import numpy as np

from ...native.arena import ToggleSet, cells_of
from ...native.jit import address_of, byte_at, kernel, rows
from ...native.names import Names, text_of
from ...native.records import Array, ArrayOf
from ...native.texts import hash_text, item_at, same_text
from ..entries import target_of
from ..graph import Graph
from ..layout import LinkRecord, StateArray
from ..links import read_link
from ..nodes import domain_of_site
from .scratch import Scratch, read_set

_SLASH = ord("/")
_ROW_BYTES = 100
"""What a page or a link takes as text, besides its address and anchor."""


def links_from(graph: Graph, pages: Array) -> Array:
    """The links on these pages, page by page, as `LinkRecord` rows."""
    links = np.empty(graph.pages["links"]["length"][pages].sum(), LinkRecord.dtype)
    _copy_links(graph.state, pages, links)
    return links


@kernel
def domains_of_sites(state: StateArray, sites: Array, ids: Array) -> None:
    for at in range(len(sites)):
        ids[at] = domain_of_site(state[0], sites[at]) if sites[at] >= 0 else -1


@kernel
def copy_set(
    state: StateArray, scratch: ArrayOf[Scratch], sets: ArrayOf[ToggleSet], id: int, out: Array
) -> None:
    members = read_set(state[0], scratch[0], sets[id])
    for at in range(len(members)):
        out[at] = members[at]


@kernel
def _copy_links(state: StateArray, pages: Array, out: ArrayOf[LinkRecord]) -> None:
    g = state[0]
    at = 0
    for id in pages:
        for position in range(rows(g.pages)[id].links.length):
            read_link(g, id, position, out[at])
            at += 1


@kernel
def count_fitting(state: StateArray, pages: Array, with_links: bool, max_bytes: int) -> int:
    """How many of these pages, which may be -1, have about this much text."""
    g = state[0]
    names, size = rows(g.page_names.entries), 0
    for count in range(len(pages)):
        if size >= max_bytes:
            return count
        if pages[count] >= 0:
            size += _ROW_BYTES + names[pages[count]].length
            links = rows(g.pages)[pages[count]].links
            for at in range(links.length if with_links else 0):
                label = rows(g.details)[links.start + at].label
                target = target_of(g, cells_of(g.links, links)[at])
                size += _ROW_BYTES + names[target].length + rows(g.labels.entries)[label].length
    return len(pages)


@kernel
def match_prefix(table: ArrayOf[Names], ids: Array, prefix: bytes, matches: Array) -> None:
    """Whether each key starts with the prefix, or for a prefix that starts with a slash, whether its path does."""
    for at in range(len(ids)):
        address, length = text_of(table[0], ids[at])
        if prefix[0] == _SLASH:
            while length and byte_at(address) != _SLASH:
                address, length = address + 1, length - 1
        matches[at] = length >= len(prefix) and same_text(address, address_of(prefix), len(prefix))


@kernel
def hash_anchors(labels: ArrayOf[Names], ids: Array, hashes: Array) -> None:
    """Equal for labels that differ only in their rel."""
    for at in range(len(ids)):
        after_rel = item_at(text_of(labels[0], ids[at])[0])[2]
        address, length, _ = item_at(after_rel)
        hashes[at] = hash_text(address, length, labels[0].seed)
