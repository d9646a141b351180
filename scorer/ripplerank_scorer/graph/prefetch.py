"""Fetching what a link's change will touch, in three steps, as each finds its addresses in the one before.

A change reaches up to twenty places in memory. Waiting for each in turn would take most of its time.
"""

from ..native import slots
from ..native.arena import ToggleSet
from ..native.jit import inline, prefetch, rows
from .layout import GraphState
from .pairs import pair_tag

PAGES_AHEAD, LISTS_AHEAD, PAIRS_AHEAD = 12, 8, 4
"""How many links before a change each step is taken."""


@inline
def prefetch_page(g: GraphState, id: int) -> None:
    prefetch(rows(g.pages), id)
    prefetch(rows(g.page_level.totals), id)


@inline
def prefetch_lists(g: GraphState, source: int, target: int) -> None:
    one, other = rows(g.pages)[source], rows(g.pages)[target]
    prefetch(rows(g.links.cells), one.links.start)
    prefetch(rows(g.details), one.links.start + one.links.length)
    _prefetch_end(g, other.sources)
    if one.domain != other.domain:
        slots.prefetch_slot(g.pair_slots, pair_tag(g, one.domain, target))
        slots.prefetch_slot(g.pair_slots, pair_tag(g, one.domain, ~other.domain))
        prefetch(rows(g.domains), one.domain)
        prefetch(rows(g.domains), other.domain)
        prefetch(rows(g.domain_level.totals), other.domain)


@inline
def prefetch_pairs(g: GraphState, source: int, target: int) -> None:
    owner, domain = rows(g.pages)[source].domain, rows(g.pages)[target].domain
    if owner != domain and min(owner, domain) >= 0:
        for end in (target, ~domain):
            tag = pair_tag(g, owner, end)
            prefetch(rows(g.pairs), slots.candidate(g.pair_slots, tag, slots.home(g.pair_slots, tag))[0])
        _prefetch_end(g, rows(g.domains)[owner].referrals)
        _prefetch_end(g, rows(g.domains)[owner].targets)
        _prefetch_end(g, rows(g.domains)[domain].sources)


@inline
def _prefetch_end(g: GraphState, toggles: ToggleSet) -> None:
    prefetch(rows(g.sets.cells), toggles.start + toggles.length)
