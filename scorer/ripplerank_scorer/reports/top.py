from dataclasses import dataclass
from typing import Annotated

from .parts.declare import Json, Listing, Report
from .parts.params import Count, OfSite, PathPrefix, doc
from .parts.source import Array, IndexReader, np
from .parts.subject import About, Subject, shown_depths
from .parts.table import RATING_FIELDS, Field, Fields, PageRows, Table


class Top(OfSite, kw_only=True):
    path: PathPrefix = ""
    orphans: Annotated[bool, doc("Only pages that no page of the site links to.")] = False
    min_depth: Annotated[Count | None, doc("Only pages at least this many clicks from home.")] = None


class TopSummary(About):
    home: str | None


@dataclass
class TopRows(PageRows):
    depths: Array


FIELDS: Fields[TopRows] = {
    **RATING_FIELDS,
    "depth": Field(int | None, lambda rows: shown_depths(rows.depths), sort=lambda rows: rows.depths),
    "links": Field(int, lambda rows: rows.pages.link_count, sort=True),
}


def _listing(answer: Json, params: Json) -> Listing:
    heading = "Pages of {domain}, with their depth in clicks from {home}".format_map(answer)
    return Listing(
        "ur depth internal_links backlinks url", "No such pages.", [heading] if answer["home"] else []
    )


@Report(_listing, FIELDS, sort="ur")
def top(index: IndexReader, params: Top) -> Table[TopSummary]:
    """List a site's pages by UR, with their click depth."""
    site = Subject(index, site=params.site)
    pages = site.under(params.path, site.pages)
    if params.orphans:
        pages = pages[site.are_orphans(pages)]
    rows = TopRows(index, pages, site.depths(pages))
    if params.min_depth is not None:
        rows = rows[(rows.depths >= params.min_depth) & (rows.depths < np.inf)]
    return Table(rows, TopSummary(*site.about, site.home_url))
