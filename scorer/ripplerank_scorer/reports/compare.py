from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from msgspec import Meta

from ripplerank_ingest.identity import BadUrl, Page

from ..view.rating import Rating
from .gap import next_vote
from .parts.columns import Rows, Values, column, strength_text
from .parts.declare import Json, Listing, report
from .parts.lazy import Array, model, np
from .parts.node_rows import rating_columns
from .parts.params import MAX_ROWS, Paging
from .parts.source import IndexReader
from .parts.table import Summary, Table

if TYPE_CHECKING:
    from ..graph.read.nodes import NamedPages, StillValid


_TITLES = {
    "ur": "UR",
    "dr": "DR",
    "backlinks": "Backlinks",
    "ref_domains": "Ref. domains",
    "links": "Links",
    "would_pass": "Would pass",
    "url": "URL",
    "note": "",
}
_SORTABLE = ("ur", "dr", "baseline", "backlinks", "internal_links", "ref_domains", "site_ref_domains")


class Compare(Paging, kw_only=True):
    urls: Annotated[list[str], Meta(max_length=MAX_ROWS)]


@dataclass
class ProspectRows(Rows):
    """The row of a bad address has only its position, the address and the error."""

    positions: Array
    typed: Array
    identities: Array
    """A `Page`, or the text of an error."""
    default_sort, default_order = "position", "asc"

    @cached_property
    def found(self) -> NamedPages:
        return self.index.reader.find([page for page in self.identities if isinstance(page, Page)])

    @cached_property
    def ratings(self) -> list[Rating | None]:
        pages = [page for page in self.identities if isinstance(page, Page)]
        return self.with_gaps(self.index.view.ratings([page.url for page in pages], pages))

    def with_gaps(self, values: Iterable[Any]) -> list[Any]:
        remaining = iter(values)
        return [next(remaining) if isinstance(page, Page) else None for page in self.identities]

    def watch(self) -> StillValid:
        return lambda places: np.ones(len(places), bool)

    @column(int, sortable=True)
    def position(self) -> Values:
        return self.positions

    rating: ClassVar = {
        name: replace(one, kind=one.kind | None, sort_by=one.values if name in _SORTABLE else None)
        for name, one in rating_columns({}).items()
    }

    @column(str)
    def url(self) -> Values:
        return self.typed

    @column(int | None, sortable=True)
    def links(self) -> Values:
        return self.with_gaps(self.found.pages.link_count.tolist())

    @column(float | None, sortable=True, text=strength_text)
    def would_pass(self) -> Values:
        """What a first link from the page's site to another would carry, if it stood on that page."""
        graph, pages, sites = self.index.reader, self.found.pages, self.found.sites
        shares = model.share_of(self.found.strength, pages.link_count + 1, False, graph.assumed_links)
        passed = model.referral(next_vote(graph, sites), sites.strength, shares)
        return self.with_gaps((pages.has_status("live") * passed).tolist())

    @column(str | None)
    def error(self) -> Values:
        return [None if isinstance(page, Page) else page for page in self.identities]


def _listing(answer: Json, params: Json) -> Listing:
    def note(row: Json) -> str | None:
        if not row["known"]:
            return row["error"] or "not in the index"
        return {"gone": "deleted", "redirect": "redirects"}.get(row["status"])

    return Listing(
        _TITLES, "No addresses were given.", rows=[{**row, "note": note(row)} for row in answer["rows"]]
    )


@report(_listing, rows_shown=MAX_ROWS)
def compare(index: IndexReader, params: Compare) -> Table[ProspectRows, Summary]:
    """Compare up to 1,000 pages, and what a link from each would pass.

    With - as the only URL, read one from each line of standard input.
    """

    def identify(url: str) -> Page | str:
        try:
            return index.identity.typed(url)
        except BadUrl as error:
            return str(error)

    typed, identities = np.array(params.urls, object), np.fromiter(map(identify, params.urls), object)
    return Table(ProspectRows(index, np.arange(len(typed)) + 1, typed, identities), Summary())
