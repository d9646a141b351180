"""Moving strength into a node, and noting which nodes need attention."""

import numpy as np

from ..native.columns import append
from ..native.jit import Array, Record, inline, rows
from .layout import DIRTY, UNSAVED

# A window is stored in 32 bits, and must never round outwards.
_ROUNDING = 1.2e-7


@inline
def receive(level: Record, id: int, amount: float) -> None:
    pour(level, rows(level.gauges), id, amount)


@inline
def pour(level: Record, gauges: Array, id: int, amount: float) -> None:
    """For a loop that holds the gauges already. An unsigned index saves the check for a negative one."""
    gauge = gauges[np.uint32(id)]
    strength = gauge.strength + amount
    gauge.strength = strength
    if (strength < gauge.low) | (strength > gauge.high):
        hold(gauge)
        append(level.queue, id)


@inline
def wake(level: Record, id: int) -> None:
    gauge = rows(level.gauges)[id]
    if gauge.high != np.inf:
        hold(gauge)
        append(level.queue, id)


@inline
def hold(gauge: Record) -> None:
    gauge.low = -np.inf
    gauge.high = np.inf


@inline
def set_window(gauge: Record, low: float, high: float) -> None:
    gauge.low = low + abs(low) * _ROUNDING
    gauge.high = high - abs(high) * _ROUNDING


@inline
def referral(vote: float, cap: float, shares: float) -> float:
    """What a domain passes to a page, given the shares of its pages that link there."""
    return min(cap, vote + shares)


@inline
def referral_of(sent: Record, pair: Record) -> float:
    return referral(sent.referral_vote, sent.referral_cap, pair.shares)


@inline
def add_to_referral(g: Record, sent: Record, pair: Record, amount: float) -> None:
    before = referral_of(sent, pair)
    pair.shares += amount
    receive(g.page_level, pair.target, referral_of(sent, pair) - before)


@inline
def note_page(g: Record, id: int, flags: int) -> None:
    """List a page for the next publication. `flags` is 0, or UNSAVED if the store must hear of it too."""
    page = rows(g.pages)[id]
    if not page.flags & DIRTY:
        append(g.dirty_pages, id)
    page.flags |= DIRTY | flags


@inline
def note_domain(g: Record, id: int, flags: int) -> None:
    domain = rows(g.domains)[id]
    if not domain.flags & DIRTY:
        append(g.dirty_domains, id)
    domain.flags |= DIRTY | flags


@inline
def note_site(g: Record, id: int, flags: int) -> None:
    site = rows(g.sites)[id]
    if not site.flags & DIRTY:
        append(g.dirty_sites, id)
    site.flags |= DIRTY | flags


@inline
def set_status(g: Record, id: int, status: int, spelling: int) -> None:
    page = rows(g.pages)[id]
    if page.status != status or page.spelling != spelling:
        page.status = status
        page.spelling = spelling
        note_page(g, id, UNSAVED)
        wake(g.page_level, id)
