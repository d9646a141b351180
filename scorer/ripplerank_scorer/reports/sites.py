from typing import Annotated

from msgspec import Meta

from .parts.columns import Values, column
from .parts.declare import Listing, report
from .parts.node_rows import SiteRows
from .parts.params import Paging
from .parts.source import IndexReader
from .parts.table import Summary, Table

_TITLES = {
    "dr": "DR",
    "baseline": "Baseline",
    "ref_domains": "Ref. domains",
    "pages": "Pages",
    "domain": "Domain",
}


class TopSites(Paging, kw_only=True):
    crawled: Annotated[bool, Meta(description="Leave out sites that are known only by their baseline.")] = (
        False
    )


class TopSiteRows(SiteRows):
    default_sort = "dr"

    @column(float | None, sort_by=lambda rows: rows.sites.baseline)
    def baseline(self) -> Values:
        return [value or None for value in self.sites.attribute("baseline")]

    @column(int, sortable=True)
    def ref_domains(self) -> Values:
        return self.sites.ref_domains

    @column(int, sortable=True)
    def pages(self) -> Values:
        return self.sites.page_count


@report(Listing(_TITLES, "The index has no sites; fill it with `crawl` or `import`."))
def sites(index: IndexReader, params: TopSites) -> Table[TopSiteRows, Summary]:
    """List sites by DR."""
    found = index.reader.all_sites()
    return Table(TopSiteRows(index, found[found.page_count > 0] if params.crawled else found), Summary())
