"""Pages, domains and sites: creating them, and freeing those that nothing refers to any more."""

from ..model.formulas import base_of, floor_of, reach_of
from ..native import names
from ..native.arena import toggle
from ..native.columns import append
from ..native.jit import inline, native, rows
from .attributes import MENTIONED, UNKNOWN, page_has_attributes, site_has_attributes
from .flow import add_strength, enqueue, mark_domain_dirty, mark_page_dirty, mark_site_dirty, set_thresholds
from .layout import HOME, UNSAVED, GraphState, PageRecord, Total


@inline
def domain_of_site(g: GraphState, site: int) -> int:
    """The site's domain, or -1 if it has no pages."""
    id = rows(g.sites)[site].domain
    return id if id < g.domains.used and rows(g.domains)[id].site == site else -1


@inline
def page_base(g: GraphState, page: PageRecord) -> float:
    return float(base_of(page.flags & HOME != 0, rows(g.domains)[page.domain].reach))


@inline
def is_known(page: PageRecord) -> bool:
    return (
        page.status > MENTIONED or page.links.length > 0 or page.sources.live > 0 or page_has_attributes(page)
    )


@native
def site_changed(g: GraphState, site: int, flags: int) -> None:
    """Call it after setting a site's attributes."""
    mark_site_dirty(g, site, flags)
    id = domain_of_site(g, site)
    if id >= 0:
        _adopt_baseline(g, id)


@inline
def page_changed(g: GraphState, id: int) -> None:
    """Call it after setting a page's attributes."""
    mark_page_dirty(g, id, UNSAVED)
    enqueue(g.page_level, id)


@inline
def set_status(g: GraphState, id: int, status: int, prefix: int) -> None:
    page = rows(g.pages)[id]
    if page.status != status or page.prefix != prefix:
        page.status, page.prefix = status, prefix
        page_changed(g, id)


@native
def _adopt_baseline(g: GraphState, id: int) -> None:
    domain = rows(g.domains)[id]
    old_reach, baseline = domain.reach, rows(g.sites)[domain.site]["baseline"]
    domain.floor, domain.reach = floor_of(baseline), reach_of(baseline)
    if domain.home >= 0:
        add_strength(g.page_level, domain.home, base_of(True, domain.reach) - base_of(True, old_reach))
    enqueue(g.domain_level, id)


@native
def create_page(g: GraphState, id: int, site: int, prefix: int, flags: int) -> None:
    """Set up the page whose key was just given this id."""
    page = rows(g.pages)[id]
    page.domain = domain_of_site(g, site)
    if page.domain < 0:
        page.domain = _create_domain(g, site, flags)
    page.status, page.prefix, page.rating, page.share = MENTIONED, prefix, 0, 0.0
    domain = rows(g.domains)[page.domain]
    toggle(g.sets, rows(g.marks), domain.pages, id, 1)
    # A key holds its domain and a slash, so only the home page's can be this short.
    if names.text_of(g.page_names, id)[1] == names.text_of(g.site_names, site)[1] + 1:
        page.flags |= HOME
        domain.home = id
    _reset(rows(g.page_level.totals)[id], page_base(g, page))
    mark_page_dirty(g, id, flags)
    enqueue(g.page_level, id)


@native
def _create_domain(g: GraphState, site: int, flags: int) -> int:
    if g.unused_domains.used:
        g.unused_domains.used -= 1
        id = rows(g.unused_domains)[g.unused_domains.used]
    else:
        id = g.domains.used
        g.domains.used += 1
    domain = rows(g.domains)[id]
    domain.site, domain.home, domain.moved_to, domain.rating = site, -1, -1, 0
    sent = domain.sent
    sent.site, sent.vote, sent.handover, sent.referral_vote, sent.referral_cap = site, 0.0, 0.0, 0.0, 0.0
    rows(g.sites)[site].domain = id
    _reset(rows(g.domain_level.totals)[id], 1.0)
    _adopt_baseline(g, id)
    mark_domain_dirty(g, id, flags)
    return id


@inline
def _reset(total: Total, strength: float) -> None:
    total.strength = strength
    set_thresholds(total, strength, strength)


@native
def free_unused(g: GraphState) -> None:
    """Free what was left unused since the last commit. The view must no longer show it."""
    for id in rows(g.dirty_pages)[: g.dirty_pages.used]:
        page = rows(g.pages)[id]
        page.flags &= HOME
        if not is_known(page):
            _free_page(g, id)
    for id in rows(g.dirty_domains)[: g.dirty_domains.used]:
        rows(g.domains)[id].flags = 0
    for id in rows(g.dirty_sites)[: g.dirty_sites.used]:
        rows(g.sites)[id].flags = 0
        _free_site_if_unused(g, id)
    for id in rows(g.idle_labels)[: g.idle_labels.used]:
        if rows(g.label_uses)[id] == 0 and names.text_of(g.labels, id)[1]:
            names.drop(g.labels, id)
    g.dirty_pages.used = g.dirty_domains.used = g.dirty_sites.used = 0
    g.idle_labels.used = g.changes.used = 0


@native
def _free_page(g: GraphState, id: int) -> None:
    page = rows(g.pages)[id]
    domain = rows(g.domains)[page.domain]
    toggle(g.sets, rows(g.marks), domain.pages, id, -1)
    if page.flags & HOME:
        domain.home = -1
    if domain.pages.live == 0:
        append(g.unused_domains, page.domain)
        mark_site_dirty(g, domain.site, 0)
        domain.site = -1
    page.domain, page.status, page.flags, page.rating = -1, UNKNOWN, 0, 0
    names.drop(g.page_names, id)


@inline
def _free_site_if_unused(g: GraphState, site: int) -> None:
    unused = not site_has_attributes(rows(g.sites)[site]) and domain_of_site(g, site) < 0
    if unused and names.text_of(g.site_names, site)[1]:
        names.drop(g.site_names, site)
