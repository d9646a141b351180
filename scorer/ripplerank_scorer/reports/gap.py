from dataclasses import dataclass, field
from itertools import compress
from typing import Annotated

from msgspec import Meta

from .parts.declare import Listing, Report
from .parts.params import OfSite
from .parts.source import Array, IndexReader, np
from .parts.table import SITE_FIELDS, Field, Fields, SiteRows, Summary, Table, Values, strength_text

MAX_COMPETITORS = 100


class Gap(OfSite, kw_only=True):
    competitors: Annotated[list[str], Meta(min_length=1, max_length=MAX_COMPETITORS)]


@dataclass
class GapRows(SiteRows):
    counts: Array
    referring: dict[str, Array] = field(kw_only=True)
    """For each competitor, the ids of the sites that link to it, in order."""

    def linked_competitors(self) -> Values:
        ids = self.sites.ids
        found = (
            among.searchsorted(ids, "right") > among.searchsorted(ids) for among in self.referring.values()
        )
        return [
            list(compress(self.referring, row)) for row in zip(*(one.tolist() for one in found), strict=True)
        ]


FIELDS: Fields[GapRows] = {
    **SITE_FIELDS,
    "competitors": Field(
        int, lambda rows: rows.counts, sort=lambda rows: rows.counts + rows.sites.tenths / 2000
    ),
    "links_to": Field(list[str], GapRows.linked_competitors, text=", ".join),
    "would_pass": Field(float, lambda rows: rows.sites.next_vote, sort=True, text=strength_text),
}


@Report(
    Listing("dr would_pass domain links_to", "No domain links to them alone."), FIELDS, sort="competitors"
)
def gap(index: IndexReader, params: Gap) -> Table[Summary]:
    """List the domains that link to competitors and not to a site."""
    graph, own = index.reader, index.identity.domain(params.site)
    names = dict.fromkeys(map(index.identity.domain, params.competitors))
    referring = {name: graph.referring_sites(name).ids for name in names if name != own}
    counts = np.zeros(len(graph.site_ids) + 1, np.int32)  # The last row is where an unknown site's -1 lands.
    for sites in referring.values():
        counts[sites] += 1
    counts[graph.referring_sites(own).ids] = counts[graph.find_sites([own]).ids] = 0
    ids = np.flatnonzero(counts)
    return Table(GapRows(index, graph.sites(ids), counts[ids], referring=referring), Summary())
