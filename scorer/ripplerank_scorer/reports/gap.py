from dataclasses import KW_ONLY, dataclass
from itertools import compress
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from .parts.columns import Values, column, strength_text
from .parts.declare import Listing, report
from .parts.lazy import Array, model, np
from .parts.node_rows import SiteRows
from .parts.params import OfSite
from .parts.source import IndexReader
from .parts.table import Summary, Table

if TYPE_CHECKING:
    from ..graph.read.nodes import Sites
    from ..graph.read.reader import GraphReader


MAX_COMPETITORS = 100
_TITLES = {"dr": "DR", "would_pass": "Would pass", "domain": "Domain", "links_to": "Links to"}


class Gap(OfSite, kw_only=True):
    competitors: Annotated[list[str], Meta(min_length=1, max_length=MAX_COMPETITORS)]


@dataclass
class GapDomainRows(SiteRows):
    counts: Array
    _: KW_ONLY
    referring: dict[str, Array]
    """For each competitor, the ids of the sites that link to it, in order."""
    default_sort = "competitors"

    @column(int, sort_by=lambda rows: rows.counts + rows.sites.tenths / 2000)
    def competitors(self) -> Values:
        return self.counts

    @column(list[str], text=", ".join)
    def links_to(self) -> Values:
        ids = self.sites.ids
        linked = [
            (among.searchsorted(ids, "right") > among.searchsorted(ids)).tolist()
            for among in self.referring.values()
        ]
        return [list(compress(self.referring, row)) for row in zip(*linked, strict=True)]

    @column(float, sortable=True, text=strength_text)
    def would_pass(self) -> Values:
        return next_vote(self.index.reader, self.sites)


@report(Listing(_TITLES, "No domain links to them alone."))
def gap(index: IndexReader, params: Gap) -> Table[GapDomainRows, Summary]:
    """List the domains that link to competitors and not to a site."""
    graph, own = index.reader, index.identity.domain(params.site)
    names = dict.fromkeys(map(index.identity.domain, params.competitors))
    referring = {name: graph.referring_sites(name).ids for name in names if name != own}
    counts = np.zeros(len(graph.site_ids) + 1, np.int32)  # The last row is where an unknown site's -1 lands.
    for sites in referring.values():
        counts[sites] += 1
    counts[graph.referring_sites(own).ids] = counts[graph.find_sites([own]).ids] = 0
    ids = np.flatnonzero(counts)
    return Table(GapDomainRows(index, graph.sites(ids), counts[ids], referring=referring), Summary())


def next_vote(graph: GraphReader, sites: Sites) -> Array:
    """Each site's vote once it links to one more domain."""
    rates = model.vote_rate(
        sites.linked_domains + 1, model.reach_of(sites.baseline), sites.moved_to >= 0, graph.assumed_links
    )
    return np.multiply(rates, sites.strength)
