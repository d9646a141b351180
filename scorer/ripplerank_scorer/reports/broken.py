from .parts.columns import Values, column, strength_text
from .parts.declare import Listing, report
from .parts.lazy import model, np
from .parts.node_rows import RatedPageRows
from .parts.params import OfSite, PathPrefix
from .parts.source import IndexReader
from .parts.subject import About, Subject
from .parts.table import Table

_TITLES = {
    "ur": "UR",
    "reclaims": "Reclaims",
    "backlinks": "Backlinks",
    "internal_links": "Internal",
    "url": "URL",
}


class Broken(OfSite, kw_only=True):
    path: PathPrefix = ""


class BrokenPageRows(RatedPageRows):
    @column(float, sortable=True, text=strength_text)
    def reclaims(self) -> Values:
        return np.asarray(np.maximum(model.handover_of(self.pages.strength), 0))


@report(Listing(_TITLES, "No deleted page has links."))
def broken(index: IndexReader, params: Broken) -> Table[BrokenPageRows, About]:
    """List deleted pages that still have links, by what a redirect would reclaim."""
    site = Subject(index, site=params.site)
    gone = site.pages[site.pages.has_status("gone")]
    return Table(
        BrokenPageRows(index, site.under(params.path, gone[gone.inbound_count > 0])), About(*site.about)
    )
