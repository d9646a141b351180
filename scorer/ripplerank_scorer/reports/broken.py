from .parts.declare import Listing, Report
from .parts.params import OfSite, PathPrefix
from .parts.source import IndexReader, model, np
from .parts.subject import About, Subject
from .parts.table import RATING_FIELDS, Field, PageRows, Table, Values, strength_text


class Broken(OfSite, kw_only=True):
    path: PathPrefix = ""


def _reclaims(rows: PageRows) -> Values:
    return np.asarray(model.handover_of(rows.pages.strength)).clip(0)


FIELDS = RATING_FIELDS | {"reclaims": Field(float, _reclaims, sort=True, text=strength_text)}


@Report(Listing("ur reclaims backlinks internal_links url", "No deleted page has links."), FIELDS, sort="ur")
def broken(index: IndexReader, params: Broken) -> Table[About]:
    """List deleted pages that still have links, by what a redirect would reclaim."""
    site = Subject(index, site=params.site)
    gone = site.pages[site.pages.has_status("gone")]
    return Table(PageRows(index, site.under(params.path, gone[gone.inbound_count > 0])), About(*site.about))
