"""Fetching what a link's change will touch, in three steps, as each finds its addresses in the one before.

A change reaches up to twenty places in memory. Waiting for each in turn would take most of its time.
"""

from ..native import slots
from ..native.jit import Record, inline, prefetch, rows
from .pairs import pair_tag

PAGES_AHEAD, LISTS_AHEAD, PAIRS_AHEAD = 12, 8, 4
"""How many links before a change each step is taken."""


@inline
def expect_page(g: Record, id: int) -> None:
    prefetch(rows(g.pages), id)
    prefetch(rows(g.page_level.gauges), id)


@inline
def expect_lists(g: Record, source: int, target: int) -> None:
    one, other = rows(g.pages)[source], rows(g.pages)[target]
    prefetch(rows(g.links.cells), one.links.start)
    prefetch(rows(g.details), one.links.start + one.links.length)
    _expect_end(g, other.sources)
    if one.domain != other.domain:
        slots.expect(g.pair_slots, pair_tag(g, one.domain, target))
        slots.expect(g.pair_slots, pair_tag(g, one.domain, ~other.domain))
        prefetch(rows(g.domains), one.domain)
        prefetch(rows(g.domains), other.domain)
        prefetch(rows(g.domain_level.gauges), other.domain)


@inline
def expect_pairs(g: Record, source: int, target: int) -> None:
    owner, domain = rows(g.pages)[source].domain, rows(g.pages)[target].domain
    if owner != domain and min(owner, domain) >= 0:
        for end in (target, ~domain):
            tag = pair_tag(g, owner, end)
            prefetch(rows(g.pairs), slots.candidate(g.pair_slots, tag, slots.home(g.pair_slots, tag))[0])
        _expect_end(g, rows(g.domains)[owner].referrals)
        _expect_end(g, rows(g.domains)[owner].targets)
        _expect_end(g, rows(g.domains)[domain].sources)


@inline
def _expect_end(g: Record, toggles: Record) -> None:
    prefetch(rows(g.sets.cells), toggles.start + toggles.length)
