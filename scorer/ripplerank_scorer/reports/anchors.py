from dataclasses import dataclass

from .backlinks import OfLinkKind, no_links
from .parts.declare import Json, Listing, Report
from .parts.source import Array, IndexReader, StillValid, np
from .parts.subject import About, Subject, link_details
from .parts.table import Field, Fields, Rows, Table, strength_text


@dataclass
class AnchorRows(Rows):
    labels: Array
    links: Array
    followed: Array
    domains: Array
    passes: Array

    def watch(self) -> StillValid:
        return self.index.reader.watch_labels(self.labels)


FIELDS: Fields[AnchorRows] = {
    "anchor": Field(
        str | None, lambda rows: [anchor or None for _, anchor in rows.index.reader.labels(rows.labels)]
    ),
    "links": Field(int, lambda rows: rows.links, sort=True),
    "followed": Field(int, lambda rows: rows.followed, sort=True),
    "domains": Field(int, lambda rows: rows.domains, sort=True),
    "passes": Field(float, lambda rows: rows.passes, sort=True, text=strength_text),
}


def _listing(answer: Json, params: Json) -> Listing:
    rows = [{**row, "anchor": row["anchor"] or "(none)"} for row in answer["rows"]]
    return Listing("links followed domains passes anchor", no_links(params), rows=rows)


@Report(_listing, FIELDS, sort="links")
def anchors(index: IndexReader, params: OfLinkKind) -> Table[About]:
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
