from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

from .parts.declare import Json, Listing, Report
from .parts.params import OfSite, doc
from .parts.source import Array, IndexReader, Pages, np
from .parts.subject import About, Subject
from .parts.table import RATING_FIELDS, Field, Fields, PageRows, Table, Values

_MAX_HOPS = 20
"""Where browsers give up."""


class Redirects(OfSite, kw_only=True):
    all: Annotated[bool, doc("Also those that reach a live page in one hop.")] = False


@dataclass
class RedirectRows(PageRows):
    hops: Array

    @cached_property
    def ends(self) -> Pages:
        return follow_redirects(self.index, self.pages)[1]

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

    def outcomes(self) -> Values:
        return np.where(self.ends.ids < 0, "loop", np.array(self.ends.status_words, str))


FIELDS: Fields[RedirectRows] = {
    **{name: RATING_FIELDS[name] for name in ("url", "ur")},
    "hops": Field(int, lambda rows: list(map(len, rows.chains)), sort=lambda rows: rows.hops),
    "outcome": Field(Literal["live", "gone", "loop"], RedirectRows.outcomes),
    "ends_at": Field(str | None, lambda rows: rows.ends.urls_or_none),
    "chain": Field(list[str], lambda rows: rows.chains, text=" → ".join),
    **{name: RATING_FIELDS[name] for name in ("backlinks", "internal_links")},
}


def _listing(answer: Json, params: Json) -> Listing:
    empty = "No redirects." if params["all"] else "No faulty redirects; --all lists the sound ones too."
    return Listing("ur hops outcome url chain", empty)


@Report(_listing, FIELDS, sort="ur")
def redirects(index: IndexReader, params: Redirects) -> Table[About]:
    """List redirect chains and loops, and redirects to deleted pages."""
    site = Subject(index, site=params.site)
    pages = site.pages[site.pages.has_status("redirect")]
    hops, ends = follow_redirects(index, pages)
    rows = RedirectRows(index, pages, hops)
    return Table(rows if params.all else rows[(hops > 1) | ends.has_status("gone")], About(*site.about))


def follow_redirects(index: IndexReader, pages: Pages) -> tuple[Array, Pages]:
    """The hops from each page, and the page where they end, or -1 if they do not."""
    hops, ends, going = np.zeros(len(pages), np.int32), pages.ids.copy(), np.arange(len(pages))
    for _ in range(_MAX_HOPS + 1):
        targets = index.reader.pages(ends[going]).redirect_targets
        if not len(going := going[targets >= 0]):
            break
        ends[going] = targets[targets >= 0]
        hops[going] += 1
    ends[going] = -1
    return hops, index.reader.pages(ends)
