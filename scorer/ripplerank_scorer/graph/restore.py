"""Putting the graph into a recorded state: from the store at start, or back to where a what-if began."""

from ..native import names
from ..native.columns import append
from ..native.jit import Array, Record, kernel, native, rows
from ..view.layout import MENTIONED
from .expect import LISTS_AHEAD, PAGES_AHEAD, PAIRS_AHEAD, expect_lists, expect_page, expect_pairs
from .flow import note_site, set_status, wake
from .layout import IN_UNDO_LOG
from .links import find_link, set_link
from .nodes import create_page, domain_of_site, set_baseline
from .push import follow_moves, share_rate, vote_rate
from .scale import DAMPING, strength_of
from .send import deliver_pending, send_referrals, send_share, send_vote


@kernel
def adopt_pages(state: Array, facts: Array, site_ratings: Array) -> None:
    """Create the page of every name. `facts` has a row for each id, and `site_ratings` one for each site."""
    g = state[0]
    for id in range(len(facts)):
        page, fact = rows(g.pages)[id], facts[id]
        if names.text_of(g.page_names, id)[1]:
            create_page(g, id, fact.site, fact.spelling, 0)
            page.status, page.rating = fact.status, fact.rating
            rows(g.domains)[page.domain].rating = site_ratings[fact.site]
        else:
            page.domain = -1
    for id in range(g.labels.entries.used):
        append(g.idle_labels, id)


@kernel
def note_all_sites(state: Array) -> None:
    g = state[0]
    for site in range(g.site_names.entries.used):
        note_site(g, site, 0)


@kernel
def restore_links(state: Array, links: Array, all_new: bool) -> None:
    """Give links these states, in order. One that touches a page which was freed later is passed over."""
    g = state[0]
    pages = rows(g.pages)
    logged = g.changes.used
    last = len(links) - 1
    for at in range(len(links)):
        expect_page(g, links[min(at + 2 * PAGES_AHEAD, last)].target)
        far, near = links[min(at + 2 * LISTS_AHEAD, last)], links[min(at + 2 * PAIRS_AHEAD, last)]
        expect_lists(g, far.source, far.target)
        expect_pairs(g, near.source, near.target)
        link = links[at]
        if pages[link.source].domain >= 0 and pages[link.target].domain >= 0:
            position = -1 if all_new else find_link(g, link.source, link.target)
            set_link(g, link.source, link.target, position, link.state, link.label, link.day)
            g.changes.used = logged


@kernel
def restore_published(state: Array) -> None:
    """Set the statuses and baselines of everything dirty back to what the view shows."""
    g = state[0]
    for id in rows(g.dirty_pages)[: g.dirty_pages.used]:
        shown = rows(g.shown_pages)[2 * id]
        set_status(g, id, max(shown.status, MENTIONED), shown.spelling or rows(g.pages)[id].spelling)
    for site in rows(g.dirty_sites)[: g.dirty_sites.used]:
        set_baseline(g, site, rows(g.shown_sites)[2 * site].baseline, 0)


@kernel
def restore_sent(state: Array, pages: Array, domains: Array) -> None:
    """Send these values. Strengths depend on the links and the sent values alone, so they come back too."""
    g = state[0]
    follow_moves(g)
    for sent in domains:
        _restore_domain(
            g, domain_of_site(g, sent.site), sent.vote, sent.handover, sent.referral_vote, sent.referral_cap
        )
    for sent in pages:
        send_share(g, sent.page, sent.share, False)
        rows(g.pages)[sent.page].flags &= ~IN_UNDO_LOG
        wake(g.page_level, sent.page)
    deliver_pending(g)


@native
def _restore_domain(
    g: Record, id: int, vote: float, handover: float, referral_vote: float, cap: float
) -> None:
    domain = rows(g.domains)[id]
    send_vote(g, domain, vote, handover)
    send_referrals(g, domain, referral_vote, cap)
    domain.flags &= ~IN_UNDO_LOG
    wake(g.domain_level, id)


@kernel
def resume_from_ratings(state: Array) -> None:
    """Send what the stored ratings stand for, which leaves little to settle."""
    g = state[0]
    follow_moves(g)
    for id in range(g.domains.used):
        domain = rows(g.domains)[id]
        strength = strength_of(domain.rating / 10)
        vote = vote_rate(g, domain) * strength
        _restore_domain(
            g, id, vote, DAMPING * (strength - 1) if domain.moved_to >= 0 else 0.0, vote, strength
        )
    for id in range(g.page_names.entries.used):
        page = rows(g.pages)[id]
        rate, kept = share_rate(g, page)
        send_share(g, id, rate * (strength_of(page.rating / 10) - kept), False)
    deliver_pending(g)
