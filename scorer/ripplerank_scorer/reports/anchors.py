from dataclasses import dataclass
from typing import TYPE_CHECKING

from .backlinks import OfLinkKind, no_links
from .parts.columns import Rows, Values, column, strength_text
from .parts.declare import Json, Listing, report
from .parts.lazy import Array, np
from .parts.source import IndexReader
from .parts.subject import About, Subject, link_details
from .parts.table import Table

if TYPE_CHECKING:
    from ..graph.read.nodes import StillValid


_TITLES = {
    "links": "Links",
    "followed": "Followed",
    "domains": "Domains",
    "passes": "Passes",
    "anchor": "Anchor",
}


@dataclass
class AnchorRows(Rows):
    labels: Array
    link_counts: Array
    followed_counts: Array
    domain_counts: Array
    passed: Array
    default_sort = "links"

    @column(str | None)
    def anchor(self) -> Values:
        return [anchor or None for _, anchor in self.index.reader.labels(self.labels)]

    @column(int, sortable=True)
    def links(self) -> Values:
        return self.link_counts

    @column(int, sortable=True)
    def followed(self) -> Values:
        return self.followed_counts

    @column(int, sortable=True)
    def domains(self) -> Values:
        return self.domain_counts

    @column(float, sortable=True, text=strength_text)
    def passes(self) -> Values:
        return self.passed

    def watch(self) -> StillValid:
        return self.index.reader.watch_labels(self.labels)


def _listing(answer: Json, params: Json) -> Listing:
    rows = [{**row, "anchor": row["anchor"] or "(none)"} for row in answer["rows"]]
    return Listing(_TITLES, no_links(params), rows=rows)


@report(_listing)
def anchors(index: IndexReader, params: OfLinkKind) -> Table[AnchorRows, About]:
    """List the commonest anchors of the links to a page."""
    subject = Subject(index, url=params.url, site=params.site)
    links = subject.links(params.kind or "external")
    labels, groups = _group_by_anchor(index, link_details(index, links)["label"])
    pairs = groups << 32
    pairs |= links["domain"]
    pairs.sort()
    repeated = pairs[1:][pairs[1:] == pairs[:-1]] >> 32
    counts = np.bincount(groups)
    followed = counts - np.bincount(groups[~links["followed"]], minlength=len(labels))
    domains = counts - np.bincount(repeated, minlength=len(labels))
    rows = AnchorRows(index, labels, counts, followed, domains, np.bincount(groups, links["passes"]))
    return Table(rows, About(*subject.about))


def _group_by_anchor(index: IndexReader, labels: Array) -> tuple[Array, Array]:
    """One label for each distinct anchor, and the place of each given label's anchor among those."""
    labels = labels.astype(np.intp)
    group_of = np.bincount(labels)
    used = np.flatnonzero(group_of)
    distinct, group_of[used] = np.unique(index.reader.anchor_hashes(used), return_inverse=True)
    examples = np.empty(len(distinct), np.int32)
    examples[group_of[used]] = used
    return examples, group_of[labels]
