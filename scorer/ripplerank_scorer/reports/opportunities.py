import contextlib
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from ripplerank_ingest.events import LinkAdded
from ripplerank_ingest.identity import Page
from ripplerank_ingest.limits import MAX_LINKS_PER_PAGE

from ..errors import Refused
from .parts.columns import Rows, Values, column
from .parts.declare import Json, Listing, report
from .parts.gains import Gains
from .parts.lazy import Array, model, np
from .parts.params import Paging, PathPrefix
from .parts.source import IndexReader
from .parts.subject import About, Subject
from .parts.table import DEFAULT_ROWS, Table

if TYPE_CHECKING:
    from ..graph.read.nodes import Pages


_TITLES = {"gain": "Gain", "ur_after": "New UR", "ur": "Source UR", "links": "Links", "source": "Source"}
# On a handful of pages, every link is a large part of the site.
_MIN_SITEWIDE_LINKS = 10
_TRIAL_WORK = 50_000
_WORK_PER_SHARE = 2000
_WORK_PER_LINK = 20
# A share that is a smaller part of the target's strength cannot move it by 0.05 points, whichever way it goes.
_MIN_TRIED_PART = 1e-3


class Opportunities(Paging, kw_only=True):
    url: str
    path: PathPrefix = ""
    sitewide: Annotated[bool, Meta(description="List the pages that the whole site links to instead.")] = (
        False
    )


class OpportunitiesSummary(About):
    ur: float
    set_apart: int


@dataclass
class OpportunityRows(Rows):
    sources: Pages
    places: Array
    """Where each source stands in `gains`."""
    _: KW_ONLY
    gains: Gains
    target: Page
    strength: float
    has_detours: bool
    """Whether strength might leave the site and come back."""
    are_sitewide: bool
    default_sort = "gain"

    @cached_property
    def ratings_after(self) -> Array:
        gained = self.gains.of(self.places)
        if self.has_detours:
            _try_cheap_links(self.index, self.target, self.sources, gained)
        return np.asarray(model.rating_of(self.strength + gained))

    @column(str)
    def source(self) -> Values:
        return self.sources.urls

    @column(float, sort_by=lambda rows: rows.sources.strength)
    def ur(self) -> Values:
        return self.sources.tenths / 10

    @column(int, sortable=True)
    def links(self) -> Values:
        return self.sources.link_count

    @column(float, sort_by=lambda rows: rows.gains.estimates(), is_estimated=True, text="{:+.2f}".format)
    def gain(self) -> Values:
        return np.asarray((self.ratings_after - model.rating_of(self.strength)).round(2) + 0.0)

    @column(float, sort_by=lambda rows: rows.gains.estimates(), is_estimated=True)
    def ur_after(self) -> Values:
        return self.ratings_after.round(1)

    @column(bool)
    def sitewide(self) -> Values:
        return [self.are_sitewide] * len(self)


def _listing(answer: Json, params: Json) -> Listing:
    heading = f"UR {answer['ur']} now."
    if answer["set_apart"] and not params["sitewide"]:
        heading += f" Sitewide pages set apart: {answer['set_apart']:,}; --sitewide lists them."
    return Listing(_TITLES, "No page could add a link.", [heading])


@report(_listing)
def opportunities(index: IndexReader, params: Opportunities) -> Table[OpportunityRows, OpportunitiesSummary]:
    """List the internal links that would lift a page most."""
    target = Subject(index, url=params.url)
    editable, present = _editable(target.site_pages), target.links("internal")
    sources = target.under(params.path, editable)
    sources = sources[
        (sources.ids != target.id) & ~np.isin(sources.ids, present["source"][present["followed"]])
    ]
    sitewide = sources.internal_links >= max(len(editable) / 2, _MIN_SITEWIDE_LINKS)
    sources = sources[sitewide == params.sitewide]
    rows = OpportunityRows(
        index,
        sources,
        np.arange(len(sources)),
        gains=Gains(target, sources, ~np.isin(sources.ids, present["source"][~present["followed"]])),
        target=target.typed,
        strength=target.strength,
        has_detours=bool(target.site.linked_domains[0] and target.site.ref_domains[0]),
        are_sitewide=params.sitewide,
    )
    return Table(rows, OpportunitiesSummary(*target.about, target.rating.ur, int(sitewide.sum())))


def _editable(pages: Pages) -> Pages:
    """A site's live pages. On a crawled site, those that were never read are files or out of bounds."""
    crawled, counts = pages.has_status("crawled"), pages.link_count
    read = crawled | (counts > 0) | (not crawled.any())
    return pages[read & pages.has_status("live") & (counts < MAX_LINKS_PER_PAGE)]


def _try_cheap_links(index: IndexReader, target: Page, sources: Pages, gains: Array) -> None:
    """Put what really happens in place of the gains that are cheap to try.

    Detours matter in a small, tightly linked web, which is where trials are cheap. A share that is costly to try
    is a large one, and a referral's cap keeps that from travelling.
    """
    graph, urls = index.reader, sources.urls
    before = graph.find([target]).strength[0]
    shares = model.share_of(sources.strength, sources.link_count, False, graph.assumed_links)
    work = np.minimum(_WORK_PER_SHARE * shares, _WORK_PER_LINK * graph.sizes["links"])
    cheap = np.flatnonzero((work <= _TRIAL_WORK) & (shares > _MIN_TRIED_PART * before))
    for at in cheap[:DEFAULT_ROWS].tolist():
        with contextlib.suppress(Refused), index.trial([LinkAdded(urls[at], target.url)], _TRIAL_WORK):
            gains[at] = graph.find_pages([target.key]).strength[0] - before
