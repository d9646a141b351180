"""Showing a commit to readers, all at once."""

from ..model.formulas import unlinked_site_tenths
from ..native.jit import fence, inline, kernel, native, prefetch, rows
from .attributes import REDIRECT, UNKNOWN, copy_page_attributes, copy_site_attributes
from .entries import first_target
from .flow import mark_site_dirty
from .layout import UNSAVED, GraphState, PageRecord, StateArray
from .nodes import domain_of_site, free_unused, is_known
from .published import ShownPage


@kernel
def mark_sites_of_domains(state: StateArray) -> None:
    """Carry the changes of domains over to their sites, which is how the view and the store know them."""
    g = state[0]
    for id in rows(g.dirty_domains)[: g.dirty_domains.used]:
        domain = rows(g.domains)[id]
        shown = rows(g.shown_sites)[2 * domain.site]
        if (
            domain.flags & UNSAVED
            or shown.rating != domain.rating
            or shown.ref_domains != domain.sources.live
        ):
            mark_site_dirty(g, domain.site, domain.flags & UNSAVED)


@kernel
def publish(state: StateArray) -> None:
    """Show the settled graph, and then free what nothing refers to any more."""
    g = state[0]
    clock = rows(g.clock)[0]
    _write(g, (clock.version + 1) & 1)
    fence()
    clock.version += 1
    fence()
    _write(g, (clock.version + 1) & 1)
    free_unused(g)


@native
def _write(g: GraphState, copy: int) -> None:
    ids = rows(g.dirty_pages)[: g.dirty_pages.used]
    for at in range(len(ids)):
        prefetch(rows(g.shown_pages), 2 * ids[min(at + 16, len(ids) - 1)] + copy)
        _show_page(g, rows(g.pages)[ids[at]], rows(g.shown_pages)[2 * ids[at] + copy])
    for site in rows(g.dirty_sites)[: g.dirty_sites.used]:
        shown, id = rows(g.shown_sites)[2 * site + copy], domain_of_site(g, site)
        copy_site_attributes(shown, rows(g.sites)[site])
        shown.rating = rows(g.domains)[id].rating if id >= 0 else unlinked_site_tenths(shown["baseline"])
        shown.ref_domains = rows(g.domains)[id].sources.live if id >= 0 else 0


@inline
def _show_page(g: GraphState, page: PageRecord, shown: ShownPage) -> None:
    copy_page_attributes(shown, page)
    if not is_known(page):
        shown.status = UNKNOWN
    shown.rating, shown.ref_domains = page.rating, page.ref_domains
    shown.backlinks, shown.internal_links = page.backlinks, page.sources.live - page.backlinks
    shown.redirects_to = first_target(g, page) if page.status == REDIRECT else -1
