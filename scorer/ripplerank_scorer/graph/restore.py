"""Putting the graph into a recorded state: from the store at start, or back to where a what-if began."""

import numpy as np

from ..model.formulas import handover_of, share_of
from ..model.scale import strength_of
from ..native import names
from ..native.columns import append
from ..native.jit import kernel, native, rows
from ..native.records import Array, ArrayOf, field_names
from .attributes import REDIRECT, PageAttributes, SiteAttributes, copy_page_attributes, copy_site_attributes
from .flow import enqueue, mark_site_dirty
from .graph import Graph
from .layout import IN_UNDO_LOG, DomainSent, GraphState, LinkRecord, PageSent, StateArray
from .links import find_link, set_link
from .nodes import create_page, domain_of_site, page_changed, site_changed
from .prefetch import LISTS_AHEAD, PAGES_AHEAD, PAIRS_AHEAD, prefetch_lists, prefetch_page, prefetch_pairs
from .push import domain_vote_rate, follow_moves
from .send import deliver_pending, send_referrals, send_share, send_vote


def adopt_nodes(graph: Graph, sites: dict[str, Array], pages: dict[str, Array], *, has_sites: bool) -> None:
    """Create the node of every name, given what was saved of each. `has_sites` says that the sites are in place."""
    graph.reserve_sites(0, 0)
    graph.reserve_labels(0, 0)
    graph.reserve_page_ids(graph.page_names.reserve(0, 0), keep=0)
    graph.reserve_domains(min(len(graph.sites), len(graph.pages)))
    if not has_sites:
        for name in sites.keys() & field_names(SiteAttributes):
            graph.sites[name] = sites[name]
    _create_nodes(graph.state, pages["site"], has_sites)
    is_used = graph.pages["domain"] >= 0
    for name in pages.keys() & ("rating", *field_names(PageAttributes)):
        graph.pages[name] = pages[name] * is_used
    graph.domains["rating"] = sites["rating"][graph.domains["site"]]


def restore_links(graph: Graph, links: Array, *, all_new: bool) -> None:
    """Give links these states, in order. One that touches a page which was freed later is passed over."""
    graph.reserve_edits(len(links))
    _restore_links(graph.state, links, all_new)


def restore_sent(graph: Graph, pages: bytes, domains: bytes) -> None:
    """Send again what `sent_values` gave, so that not even a rounding differs from then."""
    page_rows = np.frombuffer(bytearray(pages), PageSent.dtype)
    _restore_sent(graph.state, page_rows, np.frombuffer(bytearray(domains), DomainSent.dtype))


def undo(graph: Graph) -> None:
    """Take back all that was changed and sent since the last publication, which was logged for a trial."""
    restore_links(graph, graph["changes"].rows["before"][::-1].copy(), all_new=False)
    _restore_attributes(graph.state)
    _restore_sent(graph.state, graph["pages_undo"].rows, graph["domains_undo"].rows)
    graph["pages_undo"].used = graph["domains_undo"].used = 0
    graph.settle()
    graph.publish()


@kernel
def _create_nodes(state: StateArray, sites_of_pages: Array, has_sites: bool) -> None:
    g = state[0]
    for site in range(0 if has_sites else g.site_names.entries.used):
        mark_site_dirty(g, site, 0)
    for id in range(len(sites_of_pages)):
        if names.text_of(g.page_names, id)[1]:
            create_page(g, id, sites_of_pages[id], 0, 0)
        else:
            rows(g.pages)[id].domain = -1
    for id in range(g.labels.entries.used):
        append(g.idle_labels, id)


@kernel
def _restore_links(state: StateArray, links: ArrayOf[LinkRecord], all_new: bool) -> None:
    g = state[0]
    pages = rows(g.pages)
    logged = g.changes.used
    last = len(links) - 1
    for at in range(len(links)):
        prefetch_page(g, links[min(at + 2 * PAGES_AHEAD, last)].target)
        far, near = links[min(at + 2 * LISTS_AHEAD, last)], links[min(at + 2 * PAIRS_AHEAD, last)]
        prefetch_lists(g, far.source, far.target)
        prefetch_pairs(g, near.source, near.target)
        link = links[at]
        if pages[link.source].domain >= 0 and pages[link.target].domain >= 0:
            position = -1 if all_new else find_link(g, link.source, link.target)
            set_link(g, link.source, link.target, position, link.state, link.label, link.day)
            g.changes.used = logged


@kernel
def _restore_attributes(state: StateArray) -> None:
    """Set the attributes of everything dirty back to what the view shows."""
    g = state[0]
    for id in rows(g.dirty_pages)[: g.dirty_pages.used]:
        if copy_page_attributes(rows(g.pages)[id], rows(g.shown_pages)[2 * id]):
            page_changed(g, id)
    for site in rows(g.dirty_sites)[: g.dirty_sites.used]:
        copy_site_attributes(rows(g.sites)[site], rows(g.shown_sites)[2 * site])
        site_changed(g, site, 0)


@kernel
def _restore_sent(state: StateArray, pages: ArrayOf[PageSent], domains: ArrayOf[DomainSent]) -> None:
    """Send these values. Strengths depend on the links and the sent values alone, so they come back too."""
    g = state[0]
    follow_moves(g)
    for sent in domains:
        _restore_domain(
            g, domain_of_site(g, sent.site), sent.vote, sent.handover, sent.referral_vote, sent.referral_cap
        )
    for row in pages:
        send_share(g, row.page, row.share, False)
        rows(g.pages)[row.page].flags &= ~IN_UNDO_LOG
        enqueue(g.page_level, row.page)
    deliver_pending(g)


@native
def _restore_domain(
    g: GraphState, id: int, vote: float, handover: float, referral_vote: float, cap: float
) -> None:
    domain = rows(g.domains)[id]
    send_vote(g, domain, vote, handover)
    send_referrals(g, domain, referral_vote, cap)
    domain.flags &= ~IN_UNDO_LOG
    enqueue(g.domain_level, id)


@kernel
def resume_from_ratings(state: StateArray) -> None:
    """Send what the stored ratings stand for, which leaves little to settle."""
    g = state[0]
    follow_moves(g)
    for id in range(g.domains.used):
        domain = rows(g.domains)[id]
        strength = strength_of(domain.rating / 10)
        vote = domain_vote_rate(g, domain) * strength
        _restore_domain(g, id, vote, handover_of(strength) if domain.moved_to >= 0 else 0.0, vote, strength)
    for id in range(g.page_names.entries.used):
        page = rows(g.pages)[id]
        strength, is_redirect = strength_of(page.rating / 10), page.status == REDIRECT
        send_share(g, id, share_of(strength, page.links.length, is_redirect, g.assumed_links), False)
    deliver_pending(g)
