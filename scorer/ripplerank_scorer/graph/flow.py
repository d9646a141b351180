"""Moving strength into a node, queueing the nodes that must push, and listing those that have changed."""

import numpy as np

from ..model.formulas import referral
from ..native.columns import append
from ..native.jit import inline, rows
from ..native.records import ArrayOf
from .layout import DIRTY, DomainSent, GraphState, Level, PairRecord, Total

# A threshold is stored in 32 bits, and must never round outwards.
_ROUNDING = 1.2e-7


@inline
def add_strength(level: Level, id: int, amount: float) -> None:
    add_to_total(level, rows(level.totals), id, amount)


@inline
def add_to_total(level: Level, totals: ArrayOf[Total], id: int, amount: float) -> None:
    """`add_strength`, for a loop that holds the totals already. An unsigned index is not checked for its sign."""
    total = totals[np.uint32(id)]
    strength = total.strength + amount
    total.strength = strength
    if (strength < total.low) | (strength > total.high):
        mark_queued(total)
        append(level.queue, id)


@inline
def enqueue(level: Level, id: int) -> None:
    total = rows(level.totals)[id]
    if total.high != np.inf:
        mark_queued(total)
        append(level.queue, id)


@inline
def mark_queued(total: Total) -> None:
    total.low = -np.inf
    total.high = np.inf


@inline
def set_thresholds(total: Total, low: float, high: float) -> None:
    total.low = low + abs(low) * _ROUNDING
    total.high = high - abs(high) * _ROUNDING


@inline
def referral_of(sent: DomainSent, pair: PairRecord) -> float:
    return float(referral(sent.referral_vote, sent.referral_cap, pair.shares))


@inline
def add_to_referral(g: GraphState, sent: DomainSent, pair: PairRecord, amount: float) -> None:
    before = referral_of(sent, pair)
    pair.shares += amount
    add_strength(g.page_level, pair.target, referral_of(sent, pair) - before)


@inline
def mark_page_dirty(g: GraphState, id: int, flags: int) -> None:
    """List a page for the next publication. `flags` is 0, or UNSAVED if the store must hear of it too."""
    page = rows(g.pages)[id]
    if not page.flags & DIRTY:
        append(g.dirty_pages, id)
    page.flags |= DIRTY | flags


@inline
def mark_domain_dirty(g: GraphState, id: int, flags: int) -> None:
    domain = rows(g.domains)[id]
    if not domain.flags & DIRTY:
        append(g.dirty_domains, id)
    domain.flags |= DIRTY | flags


@inline
def mark_site_dirty(g: GraphState, id: int, flags: int) -> None:
    site = rows(g.sites)[id]
    if not site.flags & DIRTY:
        append(g.dirty_sites, id)
    site.flags |= DIRTY | flags
