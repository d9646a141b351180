from typing import Annotated, Literal

from msgspec import Meta

from .backlinks import BacklinkRows, LinkRows
from .parts.columns import Values, column
from .parts.declare import Listing, report
from .parts.lazy import np
from .parts.params import OfSite
from .parts.source import IndexReader
from .parts.subject import About, Subject
from .parts.table import Table
from .redirects import follow_redirects, urls_or_none

_TITLES = {
    "passes": "Passes",
    "source": "Source",
    "status": "Status",
    "target": "Target",
    "ends_at": "Ends at",
}

BrokenStatus = Literal["gone", "redirect"]


class BrokenLinks(OfSite, kw_only=True):
    status: Annotated[BrokenStatus | None, Meta(description="Only links to such pages.")] = None


class BrokenLinkRows(LinkRows):
    source, ur, target = BacklinkRows.source, BacklinkRows.ur, BacklinkRows.target

    @column(BrokenStatus)
    def status(self) -> Values:
        return self.targets.status_words

    @column(str | None)
    def ends_at(self) -> Values:
        hops, ends = follow_redirects(self.index.reader, self.targets)
        return urls_or_none(self.index.reader.pages(np.where(hops, ends.ids, -1)))

    anchor, rel, passes = BacklinkRows.anchor, BacklinkRows.rel, BacklinkRows.passes


@report(Listing(_TITLES, "No link within the site leads to such a page."))
def broken_links(index: IndexReader, params: BrokenLinks) -> Table[BrokenLinkRows, About]:
    """List internal links to deleted or redirected pages."""
    site = Subject(index, site=params.site)
    broken = site.pages.has_status(params.status) if params.status else ~site.pages.has_status("live")
    rows = BrokenLinkRows(index, site.links("internal", site.pages[broken]))
    return Table(
        BrokenLinkRows(index, rows.inbound.compress(~rows.sources.has_status("redirect"))), About(*site.about)
    )
