from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any

from ripplerank_ingest.limits import MAX_LINKS_PER_PAGE

from .parts.declare import Json, Listing, Report
from .parts.gains import Gains
from .parts.params import Paging, PathPrefix, doc
from .parts.source import Array, IndexReader, Pages, model, np
from .parts.subject import About, Subject
from .parts.table import RATING_FIELDS, Field, Fields, PageRows, Table, Values

# On a handful of pages, every link is a large part of the site.
_MIN_SITEWIDE_LINKS = 10


class Opportunities(Paging, kw_only=True):
    url: str
    path: PathPrefix = ""
    sitewide: Annotated[bool, doc("List the pages that the whole site links to instead.")] = False


class OpportunitiesSummary(About):
    ur: float
    set_apart: int


@dataclass
class OpportunityRows(PageRows):
    places: Array
    """Where each source stands in `gains`."""
    sitewide: Array
    gains: Gains = field(kw_only=True)

    @cached_property
    def ur_after(self) -> Array:
        return np.asarray(model.rating_of(self.gains.strength + self.gains.of(self.places)))

    def gain(self) -> Array:
        return np.asarray(self.ur_after - model.rating_of(self.gains.strength)).round(2) + 0.0


def _estimated(values: Callable[[OpportunityRows], Values], **terminal: Any) -> Field[OpportunityRows]:
    return Field(float, values, lambda rows: rows.gains.estimates(), is_estimated=True, **terminal)


FIELDS: Fields[OpportunityRows] = {
    "source": Field(str, lambda rows: rows.pages.urls),
    "ur": replace(RATING_FIELDS["ur"], title="Source UR"),
    "links": Field(int, lambda rows: rows.pages.link_count, sort=True),
    "gain": _estimated(OpportunityRows.gain, text="{:+.2f}".format),
    "ur_after": _estimated(lambda rows: rows.ur_after.round(1), title="New UR"),
    "sitewide": Field(bool, lambda rows: rows.sitewide),
}


def _listing(answer: Json, params: Json) -> Listing:
    heading = f"UR {answer['ur']} now."
    if answer["set_apart"] and not params["sitewide"]:
        heading += f" Sitewide pages set apart: {answer['set_apart']:,}; --sitewide lists them."
    return Listing("gain ur_after ur links source", "No page could add a link.", [heading])


@Report(_listing, FIELDS, sort="gain")
def opportunities(index: IndexReader, params: Opportunities) -> Table[OpportunitiesSummary]:
    """List the internal links that would lift a page most."""
    target = Subject(index, url=params.url)
    editable, present = _editable(target.site_pages), target.links("internal")
    sources = target.under(params.path, editable)
    followed, unfollowed = (present["source"][present["followed"] == state] for state in (True, False))
    sources = sources[(sources.ids != target.id) & ~np.isin(sources.ids, followed)]
    sitewide = sources.internal_links >= max(len(editable) / 2, _MIN_SITEWIDE_LINKS)
    sources = sources[wanted := sitewide == params.sitewide]
    gains = Gains(target, sources, ~np.isin(sources.ids, unfollowed))
    rows = OpportunityRows(index, sources, np.arange(len(sources)), sitewide[wanted], gains=gains)
    return Table(rows, OpportunitiesSummary(*target.about, target.rating.ur, int(sitewide.sum())))


def _editable(pages: Pages) -> Pages:
    """A site's live pages. On a crawled site, those that were never read are files or out of bounds."""
    crawled, counts = pages.has_status("crawled"), pages.link_count
    read = crawled | (counts > 0) | (not crawled.any())
    return pages[read & pages.has_status("live") & (counts < MAX_LINKS_PER_PAGE)]
