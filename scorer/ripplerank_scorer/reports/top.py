from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from .parts.columns import Values, column
from .parts.declare import Json, Listing, report
from .parts.lazy import Array, np
from .parts.node_rows import RatedPageRows
from .parts.params import Count, OfSite, PathPrefix
from .parts.source import IndexReader
from .parts.subject import About, Subject, shown_depths
from .parts.table import Table


class Top(OfSite, kw_only=True):
    path: PathPrefix = ""
    orphans: Annotated[bool, Meta(description="Only pages that no page of the site links to.")] = False
    min_depth: Annotated[
        Count | None, Meta(description="Only pages at least this many clicks from home.")
    ] = None


class TopSummary(About):
    home: str | None


@dataclass
class TopPageRows(RatedPageRows):
    depths: Array

    @column(int | None, sort_by=lambda rows: rows.depths)
    def depth(self) -> Values:
        return shown_depths(self.depths)

    @column(int, sortable=True)
    def links(self) -> Values:
        return self.pages.link_count


def _listing(answer: Json, params: Json) -> Listing:
    titles = {
        "ur": "UR",
        "depth": "Depth",
        "internal_links": "Internal",
        "backlinks": "Backlinks",
        "url": "URL",
    }
    heading = "Pages of {domain}, with their depth in clicks from {home}".format_map(answer)
    return Listing(titles, "No such pages.", [heading] if answer["home"] else [])


@report(_listing)
def top(index: IndexReader, params: Top) -> Table[TopPageRows, TopSummary]:
    """List a site's pages by UR, with their click depth."""
    site = Subject(index, site=params.site)
    pages = site.under(params.path, site.pages)
    if params.orphans:
        pages = pages[site.are_orphans(pages)]
    rows = TopPageRows(index, pages, site.depths(pages))
    if params.min_depth is not None:
        rows = rows[(rows.depths >= params.min_depth) & (rows.depths < np.inf)]
    return Table(rows, TopSummary(*site.about, site.home_url))
