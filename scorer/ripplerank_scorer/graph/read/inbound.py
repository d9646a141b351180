"""The links into some pages, with the strength that each carries.

It is worked out from the values that the sources last sent, so the parts add up to the very strength that is rated.
"""

from ...model.formulas import referral
from ...native import slots
from ...native.arena import cells_of
from ...native.jit import inline, kernel, prefetch, rows
from ...native.records import Array, ArrayOf, Bool, Float64, Int32, Record
from ..entries import is_followed, source_of, target_of
from ..layout import GraphState, LinkRecord, StateArray
from ..links import find_link, read_link
from ..pairs import pair_tag
from .scratch import Scratch, read_set

MIN_SHARE = 1e-12
"""Lets links whose shares are all 0 split their domain's vote evenly."""
# Finding a link means searching its page, which must not be done for each link of a sitemap.
_LONG_PAGE_LINKS = 128
_MAX_SEARCHES = 8


class InboundLink(Record):
    passes: Float64
    source: Int32
    target: Int32
    domain: Int32  # The source's.
    followed: Bool
    internal: Bool


@kernel
def list_inbound(
    state: StateArray,
    scratch: ArrayOf[Scratch],
    targets: Array,
    internal: bool,
    external: bool,
    sums: Array,
    out: ArrayOf[InboundLink],
) -> None:
    """`sums` is a zero for each domain, and is left so."""
    g = state[0]
    pages, count = rows(g.pages), 0
    for target in targets:
        first, own = count, pages[target].domain
        sources = read_set(g, scratch[0], pages[target].sources)
        for at in range(len(sources)):
            prefetch(pages, source_of(sources[min(at + 16, len(sources) - 1)]))
            source = pages[source_of(sources[at])]
            if internal if source.domain == own else external:
                link = out[count]
                count += 1
                link.source, link.target, link.domain = source_of(sources[at]), target, source.domain
                link.followed, link.internal = is_followed(sources[at]), source.domain == own
                link.passes = source.share if link.followed else 0.0
                if link.followed and not link.internal:
                    link.passes = max(link.passes, 0.0) + MIN_SHARE
                    sums[link.domain] += link.passes
        if external and pages[target].ref_domains:
            _split_referrals(g, out[first:count], sums)


@inline
def _split_referrals(g: GraphState, links: ArrayOf[InboundLink], sums: Array) -> None:
    for at in range(len(links)):
        prefetch(rows(g.domains), links[min(at + 16, len(links) - 1)].domain)
        link = links[at]
        if link.followed and not link.internal:
            sent, shares = rows(g.domains)[link.domain].sent, sums[link.domain]
            link.passes *= referral(sent.referral_vote, sent.referral_cap, shares) / shares
    for link in links:
        sums[link.domain] = 0.0


@kernel
def complete_links(
    state: StateArray,
    scratch: ArrayOf[Scratch],
    links: ArrayOf[InboundLink],
    found: ArrayOf[LinkRecord],
    chains: Array,
    heads: Array,
) -> None:
    """Fill in a zeroed record for each link, with prefetching, since a page may have a million backlinks.

    The rows from each long page are chained from its mark, counting from 1, and then done together. `chains` and
    `heads` are scratch space, with a row for each link.
    """
    g, marks = state[0], rows(scratch[0].page_marks)
    pages, last, waiting = rows(g.pages), len(links) - 1, 0
    for at in range(len(links)):
        prefetch(pages, links[min(at + 16, last)].source)
        _prefetch_link(g, links[min(at + 8, last)])
        source = links[at].source
        if pages[source].links.length <= _LONG_PAGE_LINKS:
            _read(g, source, find_link(g, source, links[at].target), found[at])
            continue
        if not marks[source]:
            heads[waiting] = source
            waiting += 1
        chains[at], marks[source] = marks[source], at + 1
    for at in range(waiting):
        source = heads[at]
        heads[at], marks[source] = marks[source], 0
    for row in heads[:waiting]:
        _complete_page(g, marks, row, links, found, chains)


@inline
def _prefetch_link(g: GraphState, link: InboundLink) -> None:
    span = rows(g.pages)[link.source].links
    prefetch(rows(g.links.cells), span.start)
    prefetch(rows(g.links.cells), span.start + span.length)
    for step in range(0, min(span.length, 24), 8):
        prefetch(rows(g.details), span.start + step)
    slots.prefetch_slot(g.pair_slots, pair_tag(g, link.domain, link.target))


@inline
def _read(g: GraphState, source: int, position: int, link: LinkRecord) -> None:
    if position >= 0:
        read_link(g, source, position, link)


@inline
def _complete_page(
    g: GraphState,
    marks: ArrayOf[int],
    row: int,
    links: ArrayOf[InboundLink],
    found: ArrayOf[LinkRecord],
    chains: Array,
) -> None:
    source = links[row - 1].source
    for _ in range(_MAX_SEARCHES):
        _read(g, source, find_link(g, source, links[row - 1].target), found[row - 1])
        row = chains[row - 1]
        if not row:
            return
    entries = cells_of(g.links, rows(g.pages)[source].links)
    for position in range(len(entries)):
        marks[target_of(g, entries[position])] = position + 1
    while row:
        _read(g, source, marks[links[row - 1].target] - 1, found[row - 1])
        row = chains[row - 1]
    for entry in entries:
        marks[target_of(g, entry)] = 0
