"""One page or site at a glance, and its past."""

import bisect
from typing import Any

import msgspec

from ..index import Index
from ..store.history import KEPT_DAYS
from ..view.layout import GONE, REDIRECT
from . import cells, inbound
from .params import report
from .scope import Scope, shown_depths


class Subject(msgspec.Struct, forbid_unknown_fields=True):
    url: str | None = None
    site: str | None = None


class Point(msgspec.Struct):
    day: str
    ur: float
    dr: float


@report
def overview(index: Index, params: Subject) -> dict[str, Any]:
    graph, scope = index.graph, Scope.of(index, url=params.url, site=params.site)
    page = Scope(index, scope.page, is_site=False) if scope.is_site else scope
    rating, known = cells.look_up(index, scope.page), page.id >= 0
    internal = float(inbound.links_into(graph, page.pages, "internal")["passes"].sum())
    external = max(page.strength - page.base - internal, 0.0) if rating.ref_domains else 0.0
    stronger = cells.field(graph, "rating", scope.site_pages) > round(10 * rating.ur)
    return {
        **msgspec.structs.asdict(rating),
        "place": int(stronger.sum()) + 1 if known else None,
        "depth": shown_depths(scope.depths(page.pages))[0] if known else None,
        "links": int(cells.link_counts(graph, page.pages).sum()),
        "strength": {"total": page.strength, "base": page.base, "internal": internal, "external": external},
        "site": _site(scope, round(10 * rating.dr)),
        "history": history(scope, index.today - KEPT_DAYS),
    }


def history(scope: Scope, since: int) -> list[Point]:
    """The ratings at the end of that day or the index's first, of each later day that moved one, and now."""
    index, now = scope.index, cells.look_up(scope.index, scope.page)
    ur = index.history.of_page(scope.page, round(10 * now.ur))
    dr = index.history.of_site(scope.page.domain, round(10 * now.dr))
    today = max(index.today, *ur)
    since = min(max(since, index.history.first_day), today)
    points: list[Point] = []
    for day in sorted({since, today, *(day for day in (*ur, *dr) if day > since)}):
        point = Point(cells.days([day])[0], _on(ur, day), _on(dr, day))
        if day in (since, today) or (point.ur, point.dr) != (points[-1].ur, points[-1].dr):
            points.append(point)
    return points


def _on(steps: dict[int, int], day: int) -> float:
    days = list(steps)
    return steps[days[bisect.bisect_right(days, day) - 1]] / 10


def _site(scope: Scope, tenths: int) -> dict[str, Any]:
    graph, pages = scope.graph, scope.site_pages
    statuses = cells.field(graph, "status", pages)
    return {
        "pages": len(pages),
        "gone": int((statuses == GONE).sum()),
        "redirects": int((statuses == REDIRECT).sum()),
        "orphans": int(scope.are_orphans(pages).sum()),
        "backlinks": int(cells.field(graph, "backlinks", pages).sum()),
        "internal_links": int(cells.internal_links(graph, pages).sum()),
        "home": scope.home_url,
        "place": int((cells.shown_sites(graph)["rating"] > tenths).sum()) + 1 if scope.site >= 0 else None,
        "sites": int(graph.record["site_names"]["count"]),
    }
