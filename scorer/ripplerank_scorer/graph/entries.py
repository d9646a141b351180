"""A link takes 32 bits at each of its ends. No other module knows what those bits mean."""

from ..native.arena import cells_of
from ..native.jit import inline, rows
from .attributes import FOLLOWED, UNFOLLOWED
from .layout import GraphState, PageRecord

INTERNAL, PASSES_NOTHING, REFERRAL = range(3)
"""The kinds of entry in a page's links. The id beside the kind is the target page, or for a referral its pair."""


@inline
def link_entry(kind: int, id: int) -> int:
    return id << 2 | kind


@inline
def kind_of(entry: int) -> int:
    return entry & 3


@inline
def id_of(entry: int) -> int:
    return entry >> 2


@inline
def state_of(entry: int) -> int:
    return UNFOLLOWED if kind_of(entry) == PASSES_NOTHING else FOLLOWED


@inline
def target_of(g: GraphState, entry: int) -> int:
    return rows(g.pairs)[id_of(entry)].target if kind_of(entry) == REFERRAL else id_of(entry)


@inline
def first_target(g: GraphState, page: PageRecord) -> int:
    """For a redirect, that is its only one."""
    return target_of(g, cells_of(g.links, page.links)[0])


@inline
def source_entry(source: int, followed: bool) -> int:
    """What stands for a link in its target's sources."""
    return source << 1 | followed


@inline
def source_of(entry: int) -> int:
    return entry >> 1


@inline
def is_followed(entry: int) -> bool:
    """Takes a source entry."""
    return entry & 1 == 1
