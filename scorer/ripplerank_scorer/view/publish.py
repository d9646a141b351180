"""Showing a commit to readers, all at once."""

from ..graph.flow import note_site
from ..graph.layout import UNSAVED
from ..graph.links import target_of
from ..graph.nodes import domain_of_site, free_unused, is_known
from ..graph.scale import rounded_tenths
from ..native.arena import cells_of
from ..native.jit import Array, Record, fence, inline, kernel, native, prefetch, rows
from .layout import REDIRECT, UNKNOWN


@kernel
def note_sites_of_domains(state: Array) -> None:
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
            note_site(g, domain.site, domain.flags & UNSAVED)


@kernel
def publish(state: Array) -> None:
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
def _write(g: Record, copy: int) -> None:
    ids = rows(g.dirty_pages)[: g.dirty_pages.used]
    for at in range(len(ids)):
        prefetch(rows(g.shown_pages), 2 * ids[min(at + 16, len(ids) - 1)] + copy)
        _show_page(g, rows(g.pages)[ids[at]], rows(g.shown_pages)[2 * ids[at] + copy])
    for site in rows(g.dirty_sites)[: g.dirty_sites.used]:
        shown, id = rows(g.shown_sites)[2 * site + copy], domain_of_site(g, site)
        shown.baseline = rows(g.sites)[site].baseline
        shown.rating = rows(g.domains)[id].rating if id >= 0 else rounded_tenths(shown.baseline)
        shown.ref_domains = rows(g.domains)[id].sources.live if id >= 0 else 0


@inline
def _show_page(g: Record, page: Record, shown: Record) -> None:
    known = is_known(page)
    shown.status, shown.spelling = (page.status, page.spelling) if known else (UNKNOWN, 0)
    shown.rating, shown.ref_domains = page.rating, page.ref_domains
    shown.backlinks, shown.internal_links = page.backlinks, page.sources.live - page.backlinks
    shown.redirects_to = target_of(g, cells_of(g.links, page.links)[0]) if page.status == REDIRECT else -1
