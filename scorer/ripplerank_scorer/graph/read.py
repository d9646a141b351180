"""Copying parts of the graph out into plain arrays."""

from ..native import names
from ..native.arena import members
from ..native.jit import Array, kernel, rows
from ..native.texts import first_item, item_at
from .links import find_link, read_link
from .nodes import domain_of_site


@kernel
def find_names(table: Array, texts: bytes, ids: Array) -> None:
    at = first_item(texts)
    for place in range(len(ids)):
        address, length = item_at(at)
        at = address + length
        ids[place] = names.find(table[0], address, length, names.tag_of(table[0], address, length))


@kernel
def domains_of_sites(state: Array, sites: Array, ids: Array) -> None:
    for at in range(len(sites)):
        ids[at] = domain_of_site(state[0], sites[at]) if sites[at] >= 0 else -1


@kernel
def copy_members(state: Array, sets: Array, ids: Array, out: Array) -> None:
    """The members of `sets[id]` for each id, one after another."""
    g = state[0]
    at = 0
    for id in ids:
        for value in members(g.sets, rows(g.marks), sets[id]):
            out[at] = value
            at += 1


@kernel
def copy_links_from(state: Array, pages: Array, out: Array) -> None:
    g = state[0]
    at = 0
    for id in pages:
        for position in range(rows(g.pages)[id].links.length):
            read_link(g, id, position, out[at])
            at += 1


@kernel
def complete_links(state: Array, links: Array) -> None:
    """Fill in the state, label and day of links, given their ends."""
    for link in links:
        at = find_link(state[0], link.source, link.target)
        if at >= 0:
            read_link(state[0], link.source, at, link)
