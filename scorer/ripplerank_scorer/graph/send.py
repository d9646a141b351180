"""Sending a new value along all of a node's links."""

from ..native.arena import cells_of, members
from ..native.columns import new_row
from ..native.jit import Record, inline, native, prefetch, rows
from ..view.layout import REDIRECT
from .flow import add_to_referral, receive, referral, wake
from .layout import IN_UNDO_LOG, INTERNAL, REFERRAL
from .links import target_of

_AHEAD = 16


@inline
def send_share(g: Record, id: int, share: float) -> None:
    page = rows(g.pages)[id]
    if g.on_trial and not page.flags & IN_UNDO_LOG:
        page.flags |= IN_UNDO_LOG
        undo = new_row(g.pages_undo)
        undo.page, undo.share = id, page.share
    amount = 0.0 - page.share  # In 64 bits: compiled, `float` would leave it in 32.
    page.share = share
    amount += page.share  # As it was rounded, so that the same amount can be taken back.
    g.pushes += 1
    g.work += page.links.length
    for entry in cells_of(g.links, page.links):
        if entry & 3 == INTERNAL:
            receive(g.page_level, entry >> 2, amount)
        elif entry & 3 == REFERRAL:
            add_to_referral(g, rows(g.domains)[page.domain].sent, rows(g.pairs)[entry >> 2], amount)


@inline
def _remember(g: Record, domain: Record) -> None:
    if g.on_trial and not domain.flags & IN_UNDO_LOG:
        domain.flags |= IN_UNDO_LOG
        rows(g.domains_undo)[g.domains_undo.used] = domain.sent
        g.domains_undo.used += 1


@native
def send_vote(g: Record, domain: Record, vote: float, handover: float) -> None:
    _remember(g, domain)
    sent = domain.sent
    if domain.moved_to >= 0:
        receive(g.domain_level, domain.moved_to, handover - sent.handover)
    amount = vote - sent.vote
    sent.vote, sent.handover = vote, handover
    g.pushes += 1
    if amount:
        g.work += domain.targets.live
        for target in members(g.sets, rows(g.marks), domain.targets):
            receive(g.domain_level, target, amount)


@native
def send_referrals(g: Record, domain: Record, vote: float, cap: float) -> None:
    _remember(g, domain)
    sent, pairs = domain.sent, rows(g.pairs)
    old_vote, old_cap = sent.referral_vote, sent.referral_cap
    ids = members(g.sets, rows(g.marks), domain.referrals)
    g.work += len(ids)
    for at in range(len(ids)):
        prefetch(pairs, ids[min(at + 2 * _AHEAD, len(ids) - 1)])
        prefetch(rows(g.page_level.gauges), pairs[ids[min(at + _AHEAD, len(ids) - 1)]].target)
        pair = pairs[ids[at]]
        amount = referral(vote, cap, pair.shares) - referral(old_vote, old_cap, pair.shares)
        receive(g.page_level, pair.target, amount)
    sent.referral_vote, sent.referral_cap = vote, cap


@native
def follow_move(g: Record, home: Record) -> None:
    """Mark a home page's domain as moved if the page redirects to another domain, and else as not moved."""
    moved_to = -1
    if home.status == REDIRECT and home.links.length:
        moved_to = rows(g.pages)[target_of(g, cells_of(g.links, home.links)[0])].domain
    if moved_to == home.domain:
        moved_to = -1
    domain = rows(g.domains)[home.domain]
    if domain.moved_to != moved_to:
        send_vote(g, domain, domain.sent.vote, 0.0)
        domain.moved_to = moved_to
        wake(g.domain_level, home.domain)
