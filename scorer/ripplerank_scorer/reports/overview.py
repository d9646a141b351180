import bisect
from datetime import date

import msgspec
from msgspec import Struct

from ..history import KEPT_DAYS
from ..view.rating import Rating
from .parts.declare import Json, Listing, Report
from .parts.source import IndexReader
from .parts.subject import Subject, shown_depths
from .parts.table import as_days, strength_text

_HISTORY_DAYS_SHOWN = 10


class OnePageOrSite(Struct, forbid_unknown_fields=True):
    url: str | None = None
    site: str | None = None


class Point(Struct):
    day: date
    ur: float
    dr: float


class Strength(Struct):
    total: float
    base: float
    internal: float
    external: float


class SiteOverview(Struct):
    pages: int
    gone: int
    redirects: int
    orphans: int
    backlinks: int
    internal_links: int
    home: str | None
    place: int | None
    sites: int


class Overview(Rating):
    place: int | None
    depth: int | None
    links: int
    strength: Strength
    site: SiteOverview
    history: list[Point]


def _listing(answer: Json, params: Json) -> Listing:
    lines = [*_page_lines(answer), "", *_site_lines(answer, answer["site"])]
    days = answer["history"][-_HISTORY_DAYS_SHOWN:] if len(answer["history"]) > 1 else []
    return Listing("day ur dr", heading=[*lines, ""] if days else lines, rows=days)


@Report(_listing)
def overview(index: IndexReader, params: OnePageOrSite) -> Overview:
    """Show a page's ratings, its place in its site, and their history."""
    subject = Subject(index, url=params.url, site=params.site)
    page = Subject(index, url=subject.page.url) if subject.is_site else subject
    rating, known = subject.rating, page.id >= 0
    total, base, internal = page.strength, page.base, float(page.links("internal")["passes"].sum())
    external = max(total - base - internal, 0.0) if rating.ref_domains else 0.0
    stronger = subject.site_pages.tenths > round(10 * rating.ur)
    return Overview(
        **msgspec.structs.asdict(rating),
        place=int(stronger.sum()) + 1 if known else None,
        depth=shown_depths(subject.depths(page.pages))[0] if known else None,
        links=int(page.pages.link_count.sum()),
        strength=Strength(total, base, internal, external),
        site=_site_overview(subject),
        history=rating_history(subject, index.today - KEPT_DAYS),
    )


def rating_history(subject: Subject, since: int) -> list[Point]:
    """The ratings at the end of that day or the index's first, of each later day that moved one, and now."""
    index, now = subject.index, subject.rating
    ur = index.history.of_page(subject.page, round(10 * now.ur))
    dr = index.history.of_site(subject.page.domain, round(10 * now.dr))
    today = max(index.today, *ur)
    since = min(max(since, index.history.first_day), today)
    points: list[Point] = []
    for day in sorted({since, today, *(day for day in (*ur, *dr) if day > since)}):
        point = Point(as_days([day]).item(), _on(ur, day), _on(dr, day))
        if day in (since, today) or (point.ur, point.dr) != (points[-1].ur, points[-1].dr):
            points.append(point)
    return points


def _on(steps: dict[int, int], day: int) -> float:
    days = list(steps)
    return steps[days[bisect.bisect_right(days, day) - 1]] / 10


def _site_overview(subject: Subject) -> SiteOverview:
    graph, pages = subject.graph, subject.site_pages
    return SiteOverview(
        pages=len(pages),
        gone=int(pages.has_status("gone").sum()),
        redirects=int(pages.has_status("redirect").sum()),
        orphans=int(subject.are_orphans(pages).sum()),
        backlinks=int(pages.backlinks.sum()),
        internal_links=int(pages.internal_links.sum()),
        home=subject.home_url,
        place=graph.count_sites_above(int(subject.site.tenths[0])) + 1 if subject.site.ids[0] >= 0 else None,
        sites=graph.sizes["sites"],
    )


def _page_lines(page: Json) -> list[str]:
    heading = f"UR {page['ur']}  {page['url']}"
    if not page["known"]:
        return [heading, "  Not in the index."]
    parts = {name: strength_text(value) for name, value in page["strength"].items()}
    status = {"live": "", "gone": " Deleted.", "redirect": f" Redirects to {page['redirects_to']}"}
    depth = "No way from home" if page["depth"] is None else f"Click depth {page['depth']}"
    return [
        heading,
        f"  Place {page['place']:,} of {page['site']['pages']:,} in its site. {depth}.{status[page['status']]}",
        "  Backlinks {backlinks:,}, referring domains {ref_domains:,}, internal links {internal_links:,}, "
        "links out {links:,}".format_map(page),
        "  Strength {total} = base {base} + internal {internal} + external {external}".format_map(parts),
    ]


def _site_lines(page: Json, site: Json) -> list[str]:
    heading = f"DR {page['dr']}  {page['domain']}"
    if site["place"] is None:
        return [heading, "  Not in the index."]
    baseline = f" Baseline {page['baseline']}." if page["baseline"] else ""
    return [
        heading,
        f"  Place {site['place']:,} of {site['sites']:,} sites.{baseline}",
        f"  Backlinks {site['backlinks']:,}, referring domains {page['site_ref_domains']:,}, "
        f"internal links {site['internal_links']:,}",
        "  Pages {pages:,}: deleted {gone:,}, redirects {redirects:,}, orphans {orphans:,}".format_map(site),
    ]
