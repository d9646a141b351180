"""Residual push: settling the ratings after a change.

A node's residual is the gap between its strength and the strength that its last sent value stands for. A node
whose residual passes its slack pushes. Domains settle first, then referrals, then pages, as each depends only
on those before it.

Why the ratings stay within 0.1 points. Every strength is a sum, over paths, of what starts at the paths' heads:
a page's own 1, a baseline, or a domain's vote or cap. A residual of 0.007 at a page is the same as misjudging
that page's own 1 by 0.7%, so it misjudges no sum by more. Domains get half of that slack, and the values that
referrals use may lag theirs by another 0.3%; a path has one head, so the two kinds of error never add up. 0.7%
is 0.046 points, and rounding takes 0.05. Redirects and moves have no 1 of their own, so they get only the
relative slack, which does add up along a path: damping leaves no weight to paths of over 150 steps, and 150
steps of it make 0.002 points.
"""

import numpy as np

from ..model.formulas import domain_strength, handover_of, share_rate, strength_behind_handover, vote_rate
from ..model.scale import rating_of, strengths_shown_as, to_tenths
from ..native.jit import copy_bytes, inline, kernel, native, prefetch, rows
from ..native.records import Column
from .attributes import REDIRECT
from .entries import INTERNAL, id_of, kind_of
from .flow import mark_domain_dirty, mark_page_dirty, mark_queued, set_thresholds
from .layout import HOME, UNSAVED, DomainRecord, GraphState, PageRecord, StateArray, Total
from .nodes import page_base
from .send import deliver_pending, follow_move, send_referrals, send_share, send_vote

PAGE_SLACK = 0.007
DOMAIN_SLACK = 0.0035
REFERRAL_LAG = 0.003
RELATIVE_SLACK = 2e-6
_NOISE = 1e-11
_UNBOUNDED = 1e30

# Past this share of all pages in the queue, passes in id order beat the queue's scattered reads.
_SWEEP_FROM = 1 / 8
# While nearly all pages move, they move the same way, and a push that goes too far saves passes. Elsewhere it
# costs some, and it could diverge if it went on for ever.
_OVERSHOOT, _OVERSHOOT_FROM, _OVERSHOOT_PASSES = 1.2, 3 / 4, 6


@kernel
def settle(state: StateArray, max_work: int) -> bool:
    """Push until every rating is right. Returns False, unsettled, once `work` has passed the limit."""
    g = state[0]
    follow_moves(g)
    queue = g.domain_level.queue
    while queue.used and g.work <= max_work:
        count = queue.used
        for id in rows(queue)[:count]:
            _push_domain(g, id)
        _dequeue(queue, count)
    if queue.used:
        return False
    for id in rows(g.dirty_domains)[: g.dirty_domains.used]:
        _finish_domain(g, id)
    queue = g.page_level.queue
    swept = False
    while queue.used and g.work <= max_work:
        if not swept and queue.used > _SWEEP_FROM * g.page_names.entries.used:
            _sweep_pages(g, max_work)
            swept = True
        _visit_queued_pages(g)
    return queue.used == 0


@native
def follow_moves(g: GraphState) -> None:
    for id in rows(g.dirty_pages)[: g.dirty_pages.used]:
        if rows(g.pages)[id].flags & HOME:
            follow_move(g, rows(g.pages)[id])


@inline
def _dequeue(queue: Column[int], count: int) -> None:
    queue.used -= count
    copy_bytes(queue.address, queue.address + 4 * count, 4 * queue.used)


@inline
def domain_vote_rate(g: GraphState, domain: DomainRecord) -> float:
    return float(vote_rate(domain.targets.live, domain.reach, domain.moved_to >= 0, g.assumed_links))


@inline
def page_share_rate(g: GraphState, page: PageRecord) -> tuple[float, float]:
    return share_rate(page.links.length, page.status == REDIRECT, g.assumed_links)


@inline
def _set_domain_thresholds(total: Total, domain: DomainRecord, low: float, high: float) -> None:
    set_thresholds(total, low if low > domain.floor else -_UNBOUNDED, high)


@inline
def _push_domain(g: GraphState, id: int) -> None:
    domain, total = rows(g.domains)[id], rows(g.domain_level.totals)[id]
    mark_domain_dirty(g, id, 0)
    if domain.sources.live == 0:
        total.strength = 1.0
    strength, sent = domain_strength(domain.floor, total.strength), domain.sent
    if domain.moved_to >= 0:
        slack = max(_NOISE, RELATIVE_SLACK * (strength - 1))
        if sent.vote or abs(strength - strength_behind_handover(sent.handover)) > slack:
            send_vote(g, domain, 0.0, handover_of(strength))
        stands_for = strength_behind_handover(sent.handover)
    else:
        rate = domain_vote_rate(g, domain)
        slack = max(DOMAIN_SLACK, RELATIVE_SLACK * strength) if domain.targets.live else _UNBOUNDED
        if abs(strength - sent.vote / rate) > slack:
            send_vote(g, domain, rate * strength, 0.0)
        stands_for = sent.vote / rate
    _set_domain_thresholds(total, domain, stands_for - slack, stands_for + slack)


@inline
def _finish_domain(g: GraphState, id: int) -> None:
    """Bring a settled domain's referrals and rating up to date, and narrow its thresholds to keep them so."""
    domain, total = rows(g.domains)[id], rows(g.domain_level.totals)[id]
    strength, sent = domain_strength(domain.floor, total.strength), domain.sent
    rating = to_tenths(rating_of(strength))
    if rating != domain.rating:
        domain.rating = rating
        mark_domain_dirty(g, id, UNSAVED)
    low, high = strengths_shown_as(rating)
    if domain.referrals.live:
        rate = domain_vote_rate(g, domain)
        lag = REFERRAL_LAG * strength
        if abs(strength - sent.referral_cap) > lag or abs(rate * strength - sent.referral_vote) > rate * lag:
            send_referrals(g, domain, rate * strength, strength)
        stands_for = sent.referral_vote / rate if rate else sent.referral_cap
        low = max(low, sent.referral_cap - lag, stands_for - lag)
        high = min(high, sent.referral_cap + lag, stands_for + lag)
    _set_domain_thresholds(total, domain, max(low, total.low), min(high, total.high))


@inline
def _push_page(g: GraphState, id: int, overshoot: float, all_queued: bool) -> tuple[float, float]:
    """Push a page if it must, and return the strengths between which it need not push again."""
    page, total = rows(g.pages)[np.uint32(id)], rows(g.page_level.totals)[np.uint32(id)]
    if page.sources.live == 0:
        total.strength = page_base(g, page)
    if page.links.length == 0:
        if page.share:
            send_share(g, id, 0.0, all_queued)
        return -_UNBOUNDED, _UNBOUNDED
    rate, kept = page_share_rate(g, page)
    passed = total.strength - kept
    slack = max(_NOISE if kept else PAGE_SLACK, RELATIVE_SLACK * abs(passed))
    unsent = passed * rate - page.share
    if abs(unsent) > slack * rate:
        send_share(g, id, passed * rate + (overshoot - 1) * unsent, all_queued)
    stands_for = kept + page.share / rate
    return stands_for - slack, stands_for + slack


@inline
def _visit_page(g: GraphState, id: int) -> None:
    push_low, push_high = _push_page(g, id, 1.0, False)
    page, total = rows(g.pages)[np.uint32(id)], rows(g.page_level.totals)[np.uint32(id)]
    low, high = strengths_shown_as(page.rating)
    if not low <= total.strength < high and page.domain >= 0:
        page.rating = to_tenths(rating_of(total.strength))
        low, high = strengths_shown_as(page.rating)
        mark_page_dirty(g, id, UNSAVED)
    set_thresholds(total, max(low, push_low), min(high, push_high))


@inline
def _prefetch_links(g: GraphState, id: int) -> None:
    """A push waits on memory, so fetch the links of a page that is some way off."""
    start = rows(g.pages)[np.uint32(id)].links.start
    prefetch(rows(g.links.cells), start)
    prefetch(rows(g.links.cells), start + 15)


@inline
def _prefetch_targets(g: GraphState, id: int) -> None:
    """A sweep needs none of this: it stays within a site for long enough to have its pages at hand."""
    links, cells, totals = rows(g.pages)[np.uint32(id)].links, rows(g.links.cells), rows(g.page_level.totals)
    for position in range(links.start, links.start + min(links.length, 32)):
        entry = cells[np.uint32(position)]
        prefetch(totals, id_of(entry) * (kind_of(entry) == INTERNAL))


@native
def _visit_queued_pages(g: GraphState) -> None:
    """One round."""
    ids, last = rows(g.page_level.queue), g.page_level.queue.used - 1
    for at in range(last + 1):
        prefetch(rows(g.pages), ids[min(at + 16, last)])
        prefetch(rows(g.page_level.totals), ids[min(at + 16, last)])
        _prefetch_links(g, ids[min(at + 8, last)])
        if last < _SWEEP_FROM * g.page_names.entries.used:
            _prefetch_targets(g, ids[min(at + 2, last)])
        _visit_page(g, ids[at])
    deliver_pending(g)
    _dequeue(g.page_level.queue, last + 1)


@native
def _sweep_pages(g: GraphState, max_work: int) -> None:
    """Queue every page, and push in id order for as long as many need it."""
    count = g.page_names.entries.used
    moving, passes = g.page_level.queue.used, 0
    for id in range(count):
        mark_queued(rows(g.page_level.totals)[id])
        rows(g.page_level.queue)[id] = id
    g.page_level.queue.used = count
    while moving > _SWEEP_FROM * count / 4 and g.work <= max_work:
        overshoot = _OVERSHOOT if moving > _OVERSHOOT_FROM * count and passes < _OVERSHOOT_PASSES else 1.0
        before = g.pushes
        for id in range(count):
            _prefetch_links(g, min(id + 12, count - 1))
            _push_page(g, id, overshoot, True)
        deliver_pending(g)
        moving, passes = g.pushes - before, passes + 1
