"""Pages, domains and baselines: creating them, and freeing those that nothing refers to any more."""

from ..native import names
from ..native.arena import toggle
from ..native.columns import append
from ..native.jit import Record, inline, native, rows
from ..view.layout import MENTIONED, UNKNOWN
from .flow import note_domain, note_page, note_site, receive, set_window, wake
from .layout import HOME
from .scale import REACH_EXPONENT, strength_of


@inline
def domain_of_site(g: Record, site: int) -> int:
    """The site's domain, or -1 if it has no pages."""
    id = rows(g.sites)[site].domain
    return int(id) if id < g.domains.used and rows(g.domains)[id].site == site else -1


@inline
def base_of(g: Record, page: Record) -> float:
    return float(rows(g.domains)[page.domain].reach) if page.flags & HOME else 1.0


@inline
def is_known(page: Record) -> bool:
    return bool(page.status > MENTIONED or page.links.length > 0 or page.sources.live > 0)


@native
def set_baseline(g: Record, site: int, rating: float, flags: int) -> None:
    rows(g.sites)[site].baseline = rating
    note_site(g, site, flags)
    id = domain_of_site(g, site)
    if id >= 0:
        _adopt_baseline(g, id)


@native
def _adopt_baseline(g: Record, id: int) -> None:
    domain = rows(g.domains)[id]
    reach = domain.reach
    domain.floor = strength_of(rows(g.sites)[domain.site].baseline)
    domain.reach = domain.floor**REACH_EXPONENT
    if domain.home >= 0:
        receive(g.page_level, domain.home, domain.reach - reach)
    wake(g.domain_level, id)


@native
def create_page(g: Record, id: int, site: int, spelling: int, flags: int) -> None:
    """Set up the page whose key was just given this id."""
    page = rows(g.pages)[id]
    page.domain = domain_of_site(g, site)
    if page.domain < 0:
        page.domain = _create_domain(g, site, flags)
    page.status, page.spelling, page.rating, page.share = MENTIONED, spelling, 0, 0.0
    domain = rows(g.domains)[page.domain]
    toggle(g.sets, rows(g.marks), domain.pages, id, 1)
    # A key holds its domain and a slash, so only the home page's can be this short.
    if names.text_of(g.page_names, id)[1] == names.text_of(g.site_names, site)[1] + 1:
        page.flags |= HOME
        domain.home = id
    _reset(rows(g.page_level.gauges)[id], base_of(g, page))
    note_page(g, id, flags)
    wake(g.page_level, id)


@native
def _create_domain(g: Record, site: int, flags: int) -> int:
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
    _reset(rows(g.domain_level.gauges)[id], 1.0)
    _adopt_baseline(g, id)
    note_domain(g, id, flags)
    return int(id)


@inline
def _reset(gauge: Record, strength: float) -> None:
    gauge.strength = strength
    set_window(gauge, strength, strength)


@native
def free_unused(g: Record) -> None:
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
def _free_page(g: Record, id: int) -> None:
    page = rows(g.pages)[id]
    domain = rows(g.domains)[page.domain]
    toggle(g.sets, rows(g.marks), domain.pages, id, -1)
    if page.flags & HOME:
        domain.home = -1
    if domain.pages.live == 0:
        append(g.unused_domains, page.domain)
        note_site(g, domain.site, 0)
        domain.site = -1
    page.domain, page.status, page.flags, page.rating = -1, UNKNOWN, 0, 0
    names.drop(g.page_names, id)


@inline
def _free_site_if_unused(g: Record, site: int) -> None:
    unused = rows(g.sites)[site].baseline == 0 and domain_of_site(g, site) < 0
    if unused and names.text_of(g.site_names, site)[1]:
        names.drop(g.site_names, site)
