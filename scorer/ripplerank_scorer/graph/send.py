"""Sending a new value along all of a node's links."""

import numpy as np

from ..model.formulas import referral
from ..native.arena import members
from ..native.columns import new_row
from ..native.jit import inline, native, prefetch, rows
from .attributes import REDIRECT
from .entries import INTERNAL, REFERRAL, first_target, id_of, kind_of
from .flow import add_strength, add_to_referral, add_to_total, enqueue
from .layout import IN_UNDO_LOG, DomainRecord, GraphState, PageRecord

_AHEAD = 16
MAX_PENDING = 64


@inline
def send_share(g: GraphState, id: int, share: float, all_queued: bool) -> None:
    """Call `deliver_pending` after the last of these. If every page is queued already, no threshold is checked."""
    page = rows(g.pages)[np.uint32(id)]
    if g.on_trial and not page.flags & IN_UNDO_LOG:
        page.flags |= IN_UNDO_LOG
        undo = new_row(g.pages_undo)
        undo.page, undo.share = id, page.share
    amount = 0.0 - page.share  # In 64 bits: compiled, `float` would leave it in 32.
    page.share = share
    amount += page.share  # As it was rounded, so that the same amount can be taken back.
    g.pushes += 1
    g.work += page.links.length
    totals, cells, pairs = rows(g.page_level.totals), rows(g.links.cells), rows(g.pairs)
    pending, waiting = rows(g.pending), g.pending.used
    for at in range(page.links.start, page.links.start + page.links.length):
        entry = cells[np.uint32(at)]
        if kind_of(entry) == INTERNAL and all_queued:
            totals[np.uint32(id_of(entry))].strength += amount
        elif kind_of(entry) == INTERNAL:
            add_to_total(g.page_level, totals, id_of(entry), amount)
        else:
            # Written for an unfollowed link too, and then not counted, which is cheaper than a branch.
            row = pending[np.uint32(waiting)]
            row.amount, row.pair = amount, id_of(entry)
            waiting += kind_of(entry) == REFERRAL
            prefetch(pairs, id_of(entry) * (kind_of(entry) == REFERRAL))
    g.pending.used = waiting
    if waiting >= MAX_PENDING:
        deliver_pending(g)


@native
def deliver_pending(g: GraphState) -> None:
    """Let the shares that `send_share` held back reach their referrals. In a bunch, their cache misses overlap."""
    pending, pairs, domains = rows(g.pending)[: g.pending.used], rows(g.pairs), rows(g.domains)
    for row in pending:
        prefetch(rows(g.page_level.totals), pairs[np.uint32(row.pair)].target)
    for row in pending:
        pair = pairs[np.uint32(row.pair)]
        add_to_referral(g, domains[np.uint32(pair.owner)].sent, pair, row.amount)
    g.pending.used = 0


@inline
def _remember(g: GraphState, domain: DomainRecord) -> None:
    if g.on_trial and not domain.flags & IN_UNDO_LOG:
        domain.flags |= IN_UNDO_LOG
        rows(g.domains_undo)[g.domains_undo.used] = domain.sent
        g.domains_undo.used += 1


@native
def send_vote(g: GraphState, domain: DomainRecord, vote: float, handover: float) -> None:
    _remember(g, domain)
    sent = domain.sent
    if domain.moved_to >= 0:
        add_strength(g.domain_level, domain.moved_to, handover - sent.handover)
    amount = vote - sent.vote
    sent.vote, sent.handover = vote, handover
    g.pushes += 1
    if amount:
        g.work += domain.targets.live
        totals = rows(g.domain_level.totals)
        for target in members(g.sets, rows(g.marks), domain.targets):
            add_to_total(g.domain_level, totals, target, amount)


@native
def send_referrals(g: GraphState, domain: DomainRecord, vote: float, cap: float) -> None:
    _remember(g, domain)
    sent, pairs = domain.sent, rows(g.pairs)
    old_vote, old_cap = sent.referral_vote, sent.referral_cap
    ids = members(g.sets, rows(g.marks), domain.referrals)
    g.work += len(ids)
    for at in range(len(ids)):
        prefetch(pairs, ids[min(at + 2 * _AHEAD, len(ids) - 1)])
        prefetch(rows(g.page_level.totals), pairs[ids[min(at + _AHEAD, len(ids) - 1)]].target)
        pair = pairs[ids[at]]
        amount = referral(vote, cap, pair.shares) - referral(old_vote, old_cap, pair.shares)
        add_strength(g.page_level, pair.target, amount)
    sent.referral_vote, sent.referral_cap = vote, cap


@native
def follow_move(g: GraphState, home: PageRecord) -> None:
    """Mark a home page's domain as moved if the page redirects to another domain, and else as not moved."""
    moved_to = -1
    if home.status == REDIRECT and home.links.length:
        moved_to = rows(g.pages)[first_target(g, home)].domain
    if moved_to == home.domain:
        moved_to = -1
    domain = rows(g.domains)[home.domain]
    if domain.moved_to != moved_to:
        send_vote(g, domain, domain.sent.vote, 0.0)
        domain.moved_to = moved_to
        enqueue(g.domain_level, home.domain)
