from typing import Annotated, Literal

from .backlinks import LINK_FIELDS, InboundRows
from .parts.declare import Listing, Report
from .parts.params import OfSite, doc
from .parts.source import IndexReader, np
from .parts.subject import About, Subject
from .parts.table import Field, Fields, Table, Values
from .redirects import follow_redirects

BrokenStatus = Literal["gone", "redirect"]


class BrokenLinks(OfSite, kw_only=True):
    status: Annotated[BrokenStatus | None, doc("Only links to such pages.")] = None


def _ends_at(rows: InboundRows) -> Values:
    hops, ends = follow_redirects(rows.index, rows.targets)
    return rows.index.reader.pages(np.where(hops, ends.ids, -1)).urls_or_none


FIELDS: Fields[InboundRows] = {
    **{name: LINK_FIELDS[name] for name in ("source", "ur", "target")},
    "status": Field(BrokenStatus, lambda rows: rows.targets.status_words),
    "ends_at": Field(str | None, _ends_at),
    **{name: LINK_FIELDS[name] for name in ("anchor", "rel", "passes")},
}
_EMPTY = "No link within the site leads to such a page."


@Report(Listing("passes source status target ends_at", _EMPTY), FIELDS, sort="passes")
def broken_links(index: IndexReader, params: BrokenLinks) -> Table[About]:
    """List internal links to deleted or redirected pages."""
    site = Subject(index, site=params.site)
    broken = site.pages.has_status(params.status) if params.status else ~site.pages.has_status("live")
    links = site.links("internal", site.pages[broken])
    links = links.compress(~index.reader.pages(links["source"]).has_status("redirect"))
    return Table(InboundRows(index, links), About(*site.about))
