"""Referrals and domain links: counted pairs of a domain and a target."""

from ..native import slots
from ..native.jit import inline, native, rows
from .layout import GraphState


@inline
def pair_tag(g: GraphState, owner: int, target: int) -> int:
    return slots.tag_of(slots.scramble((owner << 32) + target + g.page_names.seed))


@native
def find_pair(g: GraphState, owner: int, target: int) -> int:
    """The pair's id, or -1."""
    tag = pair_tag(g, owner, target)
    id, at = slots.candidate(g.pair_slots, tag, slots.home(g.pair_slots, tag))
    while id >= 0 and not (rows(g.pairs)[id].owner == owner and rows(g.pairs)[id].target == target):
        id, at = slots.candidate(g.pair_slots, tag, at)
    return id


@native
def take_pair(g: GraphState, owner: int, target: int) -> int:
    """Count one more use of a pair, creating it if need be."""
    id = find_pair(g, owner, target)
    if id < 0:
        if g.first_unused_pair:
            id = g.first_unused_pair - 1
            g.first_unused_pair = rows(g.pairs)[id].target
        else:
            id = g.pairs.used
            g.pairs.used += 1
        pair = rows(g.pairs)[id]
        pair.owner, pair.target, pair.shares = owner, target, 0.0
        slots.insert(g.pair_slots, pair_tag(g, owner, target), id)
    rows(g.pairs)[id].count += 1
    return id


@native
def release_pair(g: GraphState, id: int) -> bool:
    """Count one use fewer, and say whether that freed the pair."""
    pair = rows(g.pairs)[id]
    pair.count -= 1
    if pair.count:
        return False
    slots.remove(g.pair_slots, pair_tag(g, pair.owner, pair.target), id)
    pair.target = g.first_unused_pair
    g.first_unused_pair = id + 1
    return True
