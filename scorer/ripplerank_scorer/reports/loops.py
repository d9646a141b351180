"""The reports' compiled loops. They only read the graph. Arrays indexed by page have a row for every page id."""

from ..graph.flow import referral
from ..graph.layout import INTERNAL, REFERRAL
from ..graph.links import find_link, read_link
from ..graph.pairs import pair_tag
from ..graph.push import share_rate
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
def complete_links(state: Array, links: Array) -> None:
    """Fill in the state, label and day of LINK rows, fetching ahead: a page may have a million backlinks."""
    g = state[0]
    pages, last = rows(g.pages), len(links) - 1
    for at in range(len(links)):
        prefetch(pages, links[min(at + 16, last)].source)
        coming = links[min(at + 8, last)]
        source = pages[coming.source]
        prefetch(rows(g.links.cells), source.links.start)
        prefetch(rows(g.links.cells), source.links.start + source.links.length)
        for step in range(0, min(source.links.length, 24), 8):
            prefetch(rows(g.details), source.links.start + step)
        slots.expect(g.pair_slots, pair_tag(g, source.domain, coming.target))
        link = links[at]
        position = find_link(g, link.source, link.target)
        if position >= 0:
            read_link(g, link.source, position, link)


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


@kernel
def push_backwards(
    state: Array, target: int, rates: Array, least: float, reach: Array, residuals: Array, queue: Array
) -> None:
    """Find the part of each page's strength that reaches the target: it is `reach` plus `residuals`.

    `rates` is 0 for the pages that do not count. `queue` is a ring with more rows than there are pages that do.
    """
    g = state[0]
    pages = rows(g.pages)
    residuals[target], queue[0] = 1.0, target
    done, queued = 0, 1
    while done < queued:
        prefetch(pages, queue[min(done + 8, queued - 1) % len(queue)])
        prefetch(rows(g.sets.cells), pages[queue[min(done + 4, queued - 1) % len(queue)]].sources.start)
        id = queue[done % len(queue)]
        done += 1
        amount, residuals[id] = residuals[id], 0.0
        reach[id] += amount
        for entry in members(g.sets, rows(g.marks), pages[id].sources):
            if entry & 1 and rates[entry >> 1]:
                before = residuals[entry >> 1]
                residuals[entry >> 1] = before + amount * rates[entry >> 1]
                if before < least <= residuals[entry >> 1]:
                    queue[queued % len(queue)] = entry >> 1
                    queued += 1


@inline
def _walk_on(g: Record, id: int, draw: int) -> int:
    """The page of the same site that a unit of strength goes to from here, or -1. `draw` picks the way."""
    page = rows(g.pages)[id]
    chance = (slots.scramble(slots.scramble(draw)) & 0xFFFFFFFF) / 2.0**32
    position = int(chance / share_rate(g, page)[0])
    if position >= page.links.length:
        return -1
    entry = cells_of(g.links, page.links)[position]
    return int(entry >> 2) if entry & 3 == INTERNAL else -1


@kernel
def count_visits(state: Array, start: int, walks: int, visits: Array) -> None:
    """Add up where walks from a page go. Over `walks`, that is the part of its strength that reaches each."""
    draw = 1
    for _ in range(walks):
        id = _walk_on(state[0], start, draw)
        draw += 1
        while id >= 0:
            visits[id] += 1
            id = _walk_on(state[0], id, draw)
            draw += 1


@kernel
def measure_returns(state: Array, ids: Array, efforts: Array, returns: Array) -> None:
    """The part of each page's strength that comes back to it.

    The more that does, the more walks are taken, which keeps the standard error near `effort ** -0.5`.
    """
    for at in range(len(ids)):
        draw = 1
        walks = back = 0
        while walks * walks < efforts[at] * (back + 4):
            walks += 1
            id = _walk_on(state[0], ids[at], draw)
            draw += 1
            while id >= 0:
                back += id == ids[at]
                id = _walk_on(state[0], id, draw)
                draw += 1
        returns[at] = back / max(walks, 1)
