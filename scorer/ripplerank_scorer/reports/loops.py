"""The reports' compiled loops. They leave the graph as it was. Arrays indexed by page have a row for every page id."""

from ..graph.flow import referral
from ..graph.layout import INTERNAL, REFERRAL
from ..graph.links import find_link, read_link, target_of
from ..graph.pairs import pair_tag
from ..native import slots
from ..native.arena import cells_of, members
from ..native.columns import struct
from ..native.jit import Array, Record, address_of, byte_at, inline, kernel, prefetch, rows
from ..native.names import text_of
from ..native.texts import hash_text, item_at, same_text
from ..view.layout import REDIRECT

INBOUND = struct(passes="f8", source="i4", target="i4", domain="i4", followed="?", internal="?")
"""A link, with its source's domain and the strength that it carries."""

_SLASH = ord("/")
# Finding a link means searching its page, which must not be done for each link of a sitemap.
_LONG_PAGE_LINKS = 128
_MOST_SEARCHES = 8


@kernel
def links_into(
    state: Array, targets: Array, internal: bool, external: bool, least_share: float, sums: Array, out: Array
) -> int:
    """List the links into some pages, and return their count. `sums` is a zero for each domain, and is left so."""
    g = state[0]
    pages, count = rows(g.pages), 0
    for target in targets:
        first, own = count, pages[target].domain
        sources = members(g.sets, rows(g.marks), pages[target].sources)
        for at in range(len(sources)):
            prefetch(pages, sources[min(at + 16, len(sources) - 1)] >> 1)
            source = pages[sources[at] >> 1]
            if internal if source.domain == own else external:
                link = out[count]
                count += 1
                link.source, link.target, link.domain = sources[at] >> 1, target, source.domain
                link.followed, link.internal = sources[at] & 1, source.domain == own
                link.passes = source.share if link.followed else 0.0
                if link.followed and not link.internal:
                    link.passes = max(link.passes, 0.0) + least_share
                    sums[link.domain] += link.passes
        if external and pages[target].ref_domains:
            _split_referrals(g, out[first:count], sums)
    return count


@inline
def _split_referrals(g: Record, links: Array, sums: Array) -> None:
    for at in range(len(links)):
        prefetch(rows(g.domains), links[min(at + 16, len(links) - 1)].domain)
        link = links[at]
        if link.followed and not link.internal:
            sent, shares = rows(g.domains)[link.domain].sent, sums[link.domain]
            link.passes *= referral(sent.referral_vote, sent.referral_cap, shares) / shares
    for link in links:
        sums[link.domain] = 0.0


@kernel
def complete_links(state: Array, links: Array, found: Array, chains: Array, heads: Array) -> None:
    """Fill in a zeroed LINK row for each INBOUND row, fetching ahead: a page may have a million backlinks.

    The rows from each long page are chained from its mark, counting from 1, and then done together. `chains` and
    `heads` are scratch space, with a row for each link.
    """
    g = state[0]
    pages, last, waiting = rows(g.pages), len(links) - 1, 0
    for at in range(len(links)):
        prefetch(pages, links[min(at + 16, last)].source)
        _expect_link(g, links[min(at + 8, last)])
        link = links[at]
        page = pages[link.source]
        if page.links.length <= _LONG_PAGE_LINKS:
            _read(g, link.source, find_link(g, link.source, link.target), found[at])
            continue
        if not page.mark:
            heads[waiting] = link.source
            waiting += 1
        chains[at], page.mark = page.mark, at + 1
    for at in range(waiting):
        page = pages[heads[at]]
        heads[at], page.mark = page.mark, 0
    for row in heads[:waiting]:
        _complete_page(g, links[row - 1].source, row, links, found, chains)


@inline
def _expect_link(g: Record, link: Record) -> None:
    span = rows(g.pages)[link.source].links
    prefetch(rows(g.links.cells), span.start)
    prefetch(rows(g.links.cells), span.start + span.length)
    for step in range(0, min(span.length, 24), 8):
        prefetch(rows(g.details), span.start + step)
    slots.expect(g.pair_slots, pair_tag(g, link.domain, link.target))


@inline
def _read(g: Record, source: int, position: int, link: Record) -> None:
    if position >= 0:
        read_link(g, source, position, link)


@inline
def _complete_page(g: Record, source: int, row: int, links: Array, found: Array, chains: Array) -> None:
    for _ in range(_MOST_SEARCHES):
        _read(g, source, find_link(g, source, links[row - 1].target), found[row - 1])
        row = chains[row - 1]
        if not row:
            return
    pages = rows(g.pages)
    entries = cells_of(g.links, pages[source].links)
    for position in range(len(entries)):
        pages[target_of(g, entries[position])].mark = position + 1
    while row:
        _read(g, source, pages[links[row - 1].target].mark - 1, found[row - 1])
        row = chains[row - 1]
    for entry in entries:
        pages[target_of(g, entry)].mark = 0


@kernel
def count_clicks(state: Array, home: int, clicks: Array, queue: Array) -> None:
    """Breadth first within a site. `clicks` starts at 0, and ends as 1 more than the depth of each page reached."""
    g = state[0]
    pages, domain = rows(g.pages), rows(g.pages)[home].domain
    done, queued = 0, _reach(g, home, 1, clicks, queue, 0)
    while done < queued:
        prefetch(pages, queue[min(done + 16, queued - 1)])
        prefetch(rows(g.links.cells), pages[queue[min(done + 8, queued - 1)]].links.start)
        id = queue[done]
        done += 1
        for entry in cells_of(g.links, pages[id].links):
            if entry & 3 != REFERRAL and not clicks[entry >> 2] and pages[entry >> 2].domain == domain:
                queued = _reach(g, entry >> 2, clicks[id] + 1, clicks, queue, queued)


@inline
def _reach(g: Record, id: int, count: int, clicks: Array, queue: Array, queued: int) -> int:
    """Queue a page, and those that it redirects to within its site."""
    while not clicks[id]:
        clicks[id], queue[queued] = count, id
        queued += 1
        page = rows(g.pages)[id]
        if page.status == REDIRECT and cells_of(g.links, page.links)[0] & 3 == INTERNAL:
            id = cells_of(g.links, page.links)[0] >> 2
    return queued


@kernel
def match_prefix(table: Array, ids: Array, prefix: bytes, matches: Array) -> None:
    """Whether each key starts with the prefix, or for a prefix that starts with a slash, whether its path does."""
    for at in range(len(ids)):
        address, length = text_of(table[0], ids[at])
        if prefix[0] == _SLASH:
            while length and byte_at(address) != _SLASH:
                address, length = address + 1, length - 1
        matches[at] = length >= len(prefix) and same_text(address, address_of(prefix), len(prefix))


@kernel
def hash_names(table: Array, ids: Array, hashes: Array) -> None:
    for at in range(len(ids)):
        address, length = text_of(table[0], ids[at])
        hashes[at] = hash_text(address, length, table[0].seed)


@kernel
def hash_anchors(labels: Array, ids: Array, hashes: Array) -> None:
    """Equal for labels that differ only in their rel."""
    for at in range(len(ids)):
        rel, rel_length = item_at(text_of(labels[0], ids[at])[0])
        address, length = item_at(rel + rel_length)
        hashes[at] = hash_text(address, length, labels[0].seed)
