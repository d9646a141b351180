from typing import Annotated

from .parts.declare import Listing, Report
from .parts.params import Paging, doc
from .parts.source import IndexReader
from .parts.table import SITE_FIELDS, Field, Fields, SiteRows, Summary, Table


class TopSites(Paging, kw_only=True):
    crawled: Annotated[bool, doc("Leave out sites that are known only by their baseline.")] = False


FIELDS: Fields[SiteRows] = {
    **SITE_FIELDS,
    "baseline": Field(
        float | None,
        lambda rows: [value or None for value in rows.sites.attribute("baseline")],
        sort=lambda rows: rows.sites.baseline,
    ),
    "ref_domains": Field(int, lambda rows: rows.sites.ref_domains, sort=True),
    "pages": Field(int, lambda rows: rows.sites.page_count, sort=True),
}
_EMPTY = "The index has no sites; fill it with `crawl` or `import`."


@Report(Listing("dr baseline ref_domains pages domain", _EMPTY), FIELDS, sort="dr")
def sites(index: IndexReader, params: TopSites) -> Table[Summary]:
    """List sites by DR."""
    found = index.reader.all_sites()
    return Table(SiteRows(index, found[found.page_count > 0] if params.crawled else found), Summary())
