from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from msgspec import Meta

from ripplerank_ingest.identity import BadUrl, Page

from ..view.rating import Rating
from .parts.declare import Json, Listing, Report
from .parts.params import MAX_ROWS, Paging
from .parts.source import Array, IndexReader, NamedPages, StillValid, model, np
from .parts.table import RATING_FIELDS, Field, Fields, Rows, Summary, Table, Values, strength_text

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

    @cached_property
    def pages(self) -> list[Page]:
        return [page for page in self.identities if isinstance(page, Page)]

    @cached_property
    def found(self) -> NamedPages:
        return self.index.reader.find(self.pages)

    @cached_property
    def ratings(self) -> list[Rating | None]:
        return self.with_gaps(self.index.view.ratings_of(self.pages))

    def with_gaps(self, values: Iterable[Any]) -> list[Any]:
        remaining = iter(values)
        return [next(remaining) if isinstance(page, Page) else None for page in self.identities]

    def watch(self) -> StillValid:
        return lambda places: np.ones(len(places), bool)

    def would_pass(self) -> Values:
        """What a first link from the page's site to another would carry, if it stood on that page."""
        pages, sites = self.found.pages, self.found.sites
        shares = model.share_of(
            self.found.strength, pages.link_count + 1, False, self.index.reader.assumed_links
        )
        passed = model.referral(sites.next_vote, sites.strength, shares)
        return self.with_gaps((pages.has_status("live") * passed).tolist())


FIELDS: Fields[ProspectRows] = {
    "position": Field(int, lambda rows: rows.positions, sort=True),
    **{
        name: Field(one.kind | None, one.values, sort=name in _SORTABLE)
        for name, one in RATING_FIELDS.items()
    },
    "url": Field(str, lambda rows: rows.typed),
    "links": Field(int | None, lambda rows: rows.with_gaps(rows.found.pages.link_count.tolist()), sort=True),
    "would_pass": Field(float | None, ProspectRows.would_pass, sort=True, text=strength_text),
    "error": Field(
        str | None, lambda rows: [one if isinstance(one, str) else None for one in rows.identities]
    ),
}


def _listing(answer: Json, params: Json) -> Listing:
    def note(row: Json) -> str | None:
        if not row["known"]:
            return row["error"] or "not in the index"
        return {"gone": "deleted", "redirect": "redirects"}.get(row["status"])

    rows = [{**row, "note": note(row)} for row in answer["rows"]]
    return Listing(
        "ur dr backlinks ref_domains links would_pass url note", "No addresses were given.", rows=rows
    )


@Report(_listing, FIELDS, sort="+position", rows_shown=MAX_ROWS)
def compare(index: IndexReader, params: Compare) -> Table[Summary]:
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
