"""Changing one link, with all that follows from it.

The invariant: every strength equals its base plus what the current links carry of the values last sent. So a
link that comes or goes moves one share, and a push later corrects what the source should have sent.
"""

import numpy as np

from ..native.arena import Span, cells_of, resize, toggle
from ..native.columns import append, new_row
from ..native.jit import copy_bytes, inline, native, rows
from . import entries
from .attributes import ABSENT, FOLLOWED
from .entries import INTERNAL, PASSES_NOTHING, REFERRAL, id_of, kind_of, link_entry
from .flow import add_strength, add_to_referral, enqueue, mark_domain_dirty, mark_page_dirty, referral_of
from .layout import GraphState, LinkDetail, LinkRecord
from .pairs import find_pair, release_pair, take_pair

_DETAIL_BYTES = LinkDetail.dtype.itemsize


@inline
def read_link(g: GraphState, source: int, at: int, link: LinkRecord) -> None:
    """Fill in a link from a position in a page's links."""
    position = rows(g.pages)[source].links.start + at
    entry, detail = rows(g.links.cells)[position], rows(g.details)[position]
    link.source, link.target = source, entries.target_of(g, entry)
    link.state = entries.state_of(entry)
    link.label, link.day = detail.label, detail.day


@native
def find_link(g: GraphState, source: int, target: int) -> int:
    """The link's position in its source's links, or -1."""
    page = rows(g.pages)[source]
    unfollowed = np.int32(link_entry(PASSES_NOTHING, target))
    followed = np.int32(link_entry(INTERNAL, target))
    if page.domain != rows(g.pages)[target].domain:
        followed = np.int32(link_entry(REFERRAL, find_pair(g, page.domain, target)))
    cells = cells_of(g.links, page.links)
    # At most one entry matches. A sum with no early exit is what the compiler turns into vector code.
    found = np.int32(0)
    for at in range(len(cells)):
        match = (cells[at] == followed) | (cells[at] == unfollowed)
        found = np.int32(found + (np.int32(at + 1) if match else np.int32(0)))
    return int(found) - 1


@native
def set_link(g: GraphState, source: int, target: int, at: int, state: int, label: int, day: int) -> None:
    """Give the link at a position (-1 if it is absent) a state, label and day, and log any change.

    A removal fills the gap with the page's last link.
    """
    change = new_row(g.changes)
    before, after = change.before, change.after
    if at >= 0:
        read_link(g, source, at, before)
    else:
        before.source, before.target, before.state, before.label, before.day = source, target, ABSENT, 0, 0
    if before.state == state and (state == ABSENT or (before.label == label and before.day == day)):
        g.changes.used -= 1
        return
    after.source, after.target, after.state, after.label, after.day = source, target, state, label, day

    links = rows(g.pages)[source].links
    if at < 0:
        at = links.length
        _resize_links(g, links, at + 1)
    else:
        _release_label(g, before.label)
    position = links.start + at
    cells, details = rows(g.links.cells), rows(g.details)
    if before.state != state:
        if before.state != ABSENT:
            _disconnect(g, source, target, cells[position])
        if state != ABSENT:
            cells[position] = _connect(g, source, target, state == FOLLOWED)
        mark_page_dirty(g, source, 0)
        enqueue(g.page_level, source)
    if state == ABSENT:
        last = links.start + links.length - 1
        cells[position], details[position] = cells[last], details[last]
        _resize_links(g, links, links.length - 1)
        g.links_removed += 1
    else:
        details[position].label, details[position].day = label, day
        rows(g.label_uses)[label] += 1
        g.links_added += before.state == ABSENT


@inline
def _resize_links(g: GraphState, links: Span, length: int) -> None:
    start, kept = links.start, min(links.length, length)
    g.link_count += length - links.length
    resize(g.links, links, length)
    if links.start != start:
        base = g.details.address
        copy_bytes(base + _DETAIL_BYTES * links.start, base + _DETAIL_BYTES * start, _DETAIL_BYTES * kept)


@inline
def _release_label(g: GraphState, label: int) -> None:
    rows(g.label_uses)[label] -= 1
    if rows(g.label_uses)[label] == 0:
        append(g.idle_labels, label)


@inline
def _count_source(g: GraphState, source: int, target: int, followed: bool, step: int) -> None:
    page = rows(g.pages)[target]
    toggle(g.sets, rows(g.marks), page.sources, entries.source_entry(source, followed), step)
    if page.domain != rows(g.pages)[source].domain:
        page.backlinks += step
    mark_page_dirty(g, target, 0)


@inline
def _connect(g: GraphState, source: int, target: int, followed: bool) -> int:
    """Let a new link carry its source's share, and return its entry."""
    _count_source(g, source, target, followed, 1)
    if not followed:
        return link_entry(PASSES_NOTHING, target)
    page = rows(g.pages)[source]
    if page.domain == rows(g.pages)[target].domain:
        add_strength(g.page_level, target, page.share)
        return link_entry(INTERNAL, target)
    id = take_pair(g, page.domain, target)
    if rows(g.pairs)[id].count == 1:
        _count_referral(g, id, 1)
    add_to_referral(g, rows(g.domains)[page.domain].sent, rows(g.pairs)[id], page.share)
    return link_entry(REFERRAL, id)


@inline
def _disconnect(g: GraphState, source: int, target: int, entry: int) -> None:
    _count_source(g, source, target, kind_of(entry) != PASSES_NOTHING, -1)
    page = rows(g.pages)[source]
    if kind_of(entry) == INTERNAL:
        add_strength(g.page_level, target, -page.share)
    elif kind_of(entry) == REFERRAL:
        pair = rows(g.pairs)[id_of(entry)]
        add_to_referral(g, rows(g.domains)[page.domain].sent, pair, -page.share)
        if pair.count == 1:
            _count_referral(g, id_of(entry), -1)
        release_pair(g, id_of(entry))


@native
def _count_referral(g: GraphState, id: int, step: int) -> None:
    """A domain's first followed link to a page has come, or its last has gone."""
    pair = rows(g.pairs)[id]
    owner, page = pair.owner, rows(g.pages)[pair.target]
    domain = rows(g.domains)[owner]
    toggle(g.sets, rows(g.marks), domain.referrals, id, step)
    page.ref_domains += step
    add_strength(g.page_level, pair.target, step * referral_of(domain.sent, pair))

    if step > 0:
        changed = rows(g.pairs)[take_pair(g, owner, ~page.domain)].count == 1
    else:
        changed = release_pair(g, find_pair(g, owner, ~page.domain))
    if changed:
        toggle(g.sets, rows(g.marks), domain.targets, page.domain, step)
        toggle(g.sets, rows(g.marks), rows(g.domains)[page.domain].sources, owner, step)
        add_strength(g.domain_level, page.domain, step * domain.sent.vote)
        mark_domain_dirty(g, page.domain, 0)
        enqueue(g.domain_level, owner)
