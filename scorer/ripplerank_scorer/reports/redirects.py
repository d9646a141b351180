from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta

from .parts.columns import Rows, Values, column
from .parts.declare import Json, Listing, report
from .parts.lazy import Array, np
from .parts.params import OfSite
from .parts.source import IndexReader
from .parts.subject import About, Subject
from .parts.table import Table

if TYPE_CHECKING:
    from ..graph.read.nodes import Pages
    from ..graph.read.reader import GraphReader


_TITLES = {"ur": "UR", "hops": "Hops", "outcome": "Outcome", "url": "URL", "chain": "Chain"}
_MAX_HOPS = 20
"""Where browsers give up."""


class Redirects(OfSite, kw_only=True):
    all: Annotated[bool, Meta(description="Also those that reach a live page in one hop.")] = False


@dataclass
class RedirectRows(Rows):
    pages: Pages
    hop_counts: Array
    default_sort = "ur"

    @cached_property
    def ends(self) -> Pages:
        return follow_redirects(self.index.reader, self.pages)[1]

    @cached_property
    def chains(self) -> list[list[str]]:
        """The addresses after each page, up to the first that comes again."""
        graph, chains = self.index.reader, [[id] for id in self.pages.ids.tolist()]
        going = chains
        for _ in range(_MAX_HOPS + 1):
            targets = graph.pages([chain[-1] for chain in going]).redirect_targets.tolist()
            steps = [(chain, id) for chain, id in zip(going, targets, strict=True) if id >= 0]
            for chain, id in steps:
                chain.append(id)
            going = [chain for chain, id in steps if id not in chain[:-1]]
        return [graph.pages(chain[1:]).urls for chain in chains]

    @column(str)
    def url(self) -> Values:
        return self.pages.urls

    @column(float, sort_by=lambda rows: rows.pages.strength)
    def ur(self) -> Values:
        return self.pages.tenths / 10

    @column(int, sort_by=lambda rows: rows.hop_counts)
    def hops(self) -> Values:
        return list(map(len, self.chains))

    @column(Literal["live", "gone", "loop"])
    def outcome(self) -> Values:
        return np.where(self.ends.ids < 0, "loop", np.array(self.ends.status_words, str))

    @column(str | None)
    def ends_at(self) -> Values:
        return urls_or_none(self.ends)

    @column(list[str], text=" → ".join)
    def chain(self) -> Values:
        return self.chains

    @column(int, sortable=True)
    def backlinks(self) -> Values:
        return self.pages.backlinks

    @column(int, sortable=True)
    def internal_links(self) -> Values:
        return self.pages.internal_links


def _listing(answer: Json, params: Json) -> Listing:
    return Listing(
        _TITLES, "No redirects." if params["all"] else "No faulty redirects; --all lists the sound ones too."
    )


@report(_listing)
def redirects(index: IndexReader, params: Redirects) -> Table[RedirectRows, About]:
    """List redirect chains and loops, and redirects to deleted pages."""
    site = Subject(index, site=params.site)
    pages = site.pages[site.pages.has_status("redirect")]
    hops, ends = follow_redirects(index.reader, pages)
    rows = RedirectRows(index, pages, hops)
    return Table(rows if params.all else rows[(hops > 1) | ends.has_status("gone")], About(*site.about))


def follow_redirects(graph: GraphReader, pages: Pages) -> tuple[Array, Pages]:
    """The hops from each page, and the page where they end, or -1 if they do not."""
    hops, ends, going = np.zeros(len(pages), np.int32), pages.ids.copy(), np.arange(len(pages))
    for _ in range(_MAX_HOPS + 1):
        targets = graph.pages(ends[going]).redirect_targets
        if not len(going := going[targets >= 0]):
            break
        ends[going] = targets[targets >= 0]
        hops[going] += 1
    ends[going] = -1
    return hops, graph.pages(ends)


def urls_or_none(pages: Pages) -> list[str | None]:
    urls = iter(pages[pages.ids >= 0].urls)
    return [next(urls) if id >= 0 else None for id in pages.ids.tolist()]
