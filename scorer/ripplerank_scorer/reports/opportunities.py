"""The internal links that would lift a page most."""

import contextlib

import numpy as np

from ripplerank_ingest.events import LinkAdded
from ripplerank_ingest.limits import MAX_LINKS_PER_PAGE

from ..errors import Refused
from ..graph import reading
from ..graph.scale import ratings_of
from ..index import Index
from ..native.jit import Array
from ..trial import trial
from ..view.layout import CRAWLED, REDIRECT
from . import cells, inbound
from .gains import Gains, rates_of
from .params import report
from .scope import Scope
from .table import DEFAULT_ROWS, Answer, Columns, Paging, Table, answer

# On a handful of pages, every link is a large part of the site.
_LEAST_SITEWIDE_LINKS = 10
_TRIAL_WORK = 50_000
_WORK_PER_SHARE = 2000
_WORK_PER_LINK = 20
# A share that is a smaller part of the target's strength cannot move it by 0.05 points, whichever way it goes.
_LEAST_TRIED_PART = 1e-3


class Opportunities(Paging, kw_only=True):
    url: str
    path: str = ""
    sitewide: bool = False


@report
def opportunities(index: Index, params: Opportunities) -> Answer:
    graph, scope = index.graph, Scope.of(index, url=params.url)
    editable = _editable(scope)
    present = inbound.links_into(graph, scope.pages, "internal")
    sources = scope.under(params.path, editable)
    sources = sources[(sources != scope.id) & ~np.isin(sources, present["source"][present["followed"]])]
    sitewide = cells.internal_links(graph, sources) >= max(len(editable) / 2, _LEAST_SITEWIDE_LINKS)
    sources = sources[sitewide == params.sitewide]
    gains = Gains(scope, sources, ~np.isin(sources, present["source"][~present["followed"]]))
    strength, has_detours = scope.strength, _has_detours(scope)

    def render(places: Array) -> Columns:
        part, urls, gained = sources[places], reading.urls(graph, sources[places]), gains.of(places)
        if has_detours:
            _try_cheap_links(Scope(index, scope.typed, is_site=False), part, urls, gained)
        after = ratings_of(strength + gained)
        return {
            "source": urls,
            "ur": cells.ratings(cells.field(graph, "rating", part)),
            "links": cells.link_counts(graph, part).tolist(),
            "gain": ((after - ratings_of(np.array(strength))).round(2) + 0.0).tolist(),
            "ur_after": after.round(1).tolist(),
            "sitewide": [params.sitewide] * len(part),
        }

    keys = {
        "gain": gains.estimates,
        "ur_after": gains.estimates,
        "ur": lambda: cells.strengths(graph, sources),
        "links": lambda: cells.link_counts(graph, sources),
    }
    table = Table(
        len(sources),
        keys,
        render,
        cells.name_guard(graph.page_names, sources),
        scope.summary | {"ur": cells.look_up(index, scope.typed).ur, "set_apart": int(sitewide.sum())},
        estimated=("gain", "ur_after"),
    )
    return answer(table, params)


def _editable(scope: Scope) -> Array:
    """The site's live pages. On a crawled site, those that were never read are files or out of bounds."""
    pages = scope.site_pages
    statuses, counts = cells.field(scope.graph, "status", pages), cells.link_counts(scope.graph, pages)
    crawled = statuses == CRAWLED
    read = crawled | (counts > 0) | (not crawled.any())
    return pages[read & (statuses < REDIRECT) & (counts < MAX_LINKS_PER_PAGE)]  # type: ignore[no-any-return]


def _has_detours(scope: Scope) -> bool:
    """Whether strength might leave the site and come back."""
    domain = scope.graph["domains"].all[scope.domain]
    return bool(scope.domain >= 0 and domain["targets"]["live"] and domain["sources"]["live"])


def _try_cheap_links(target: Scope, sources: Array, urls: list[str], gains: Array) -> None:
    """Put what really happens in place of the gains that are cheap to try.

    Detours matter in a small, tightly linked web, which is where trials are cheap. A share that is costly to try
    is a large one, and a referral's cap keeps that from travelling.
    """
    graph, before = target.graph, target.strength
    shares = cells.strengths(graph, sources) * rates_of(graph, cells.link_counts(graph, sources))
    work = np.minimum(_WORK_PER_SHARE * shares, _WORK_PER_LINK * int(graph.record["link_count"]))
    for at in np.flatnonzero((work <= _TRIAL_WORK) & (shares > _LEAST_TRIED_PART * before))[
        :DEFAULT_ROWS
    ].tolist():
        with (
            contextlib.suppress(Refused),
            trial(target.index, [LinkAdded(urls[at], target.typed.url)], _TRIAL_WORK),
        ):
            gains[at] = cells.strengths(graph, reading.find(graph.page_names, [target.typed.key]))[0] - before
