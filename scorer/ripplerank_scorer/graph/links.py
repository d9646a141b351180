"""Changing one link, with all that follows from it.

The invariant: every strength equals its base plus what the current links carry of the values last sent. So a
link that comes or goes moves one share, and a push later mends what the source should have sent.
"""

import numpy as np

from ..native.arena import cells_of, resize, toggle
from ..native.columns import append, new_row
from ..native.jit import Record, copy_bytes, inline, native, rows
from .flow import add_to_referral, note_domain, note_page, receive, referral_of, wake
from .layout import ABSENT, DETAIL, FOLLOWED, INTERNAL, PASSES_NOTHING, REFERRAL, UNFOLLOWED
from .pairs import find_pair, release_pair, take_pair

_DETAIL_BYTES = DETAIL.itemsize


@inline
def target_of(g: Record, entry: int) -> int:
    return int(rows(g.pairs)[entry >> 2].target) if entry & 3 == REFERRAL else entry >> 2


@inline
def state_of(entry: int) -> int:
    return UNFOLLOWED if entry & 3 == PASSES_NOTHING else FOLLOWED


@inline
def read_link(g: Record, source: int, at: int, link: Record) -> None:
    """Fill in a LINK from a position in a page's links."""
    position = rows(g.pages)[source].links.start + at
    entry, detail = rows(g.links.cells)[position], rows(g.details)[position]
    link.source, link.target = source, target_of(g, entry)
    link.state = state_of(entry)
    link.label, link.day = detail.label, detail.day


@native
def find_link(g: Record, source: int, target: int) -> int:
    """The link's position in its source's links, or -1."""
    page = rows(g.pages)[source]
    unfollowed, followed = np.int32(target << 2 | PASSES_NOTHING), np.int32(target << 2 | INTERNAL)
    if page.domain != rows(g.pages)[target].domain:
        followed = np.int32(find_pair(g, page.domain, target) << 2 | REFERRAL)
    entries = cells_of(g.links, page.links)
    # At most one entry matches. A sum with no early exit is what the compiler turns into vector code.
    found = np.int32(0)
    for at in range(len(entries)):
        match = (entries[at] == followed) | (entries[at] == unfollowed)
        found = np.int32(found + (np.int32(at + 1) if match else np.int32(0)))
    return int(found) - 1


@native
def set_link(g: Record, source: int, target: int, at: int, state: int, label: int, day: int) -> None:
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
        note_page(g, source, 0)
        wake(g.page_level, source)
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
def _resize_links(g: Record, links: Record, length: int) -> None:
    start, kept = links.start, min(links.length, length)
    g.link_count += length - links.length
    resize(g.links, links, length)
    if links.start != start:
        base = g.details.address
        copy_bytes(base + _DETAIL_BYTES * links.start, base + _DETAIL_BYTES * start, _DETAIL_BYTES * kept)


@inline
def _release_label(g: Record, label: int) -> None:
    rows(g.label_uses)[label] -= 1
    if rows(g.label_uses)[label] == 0:
        append(g.idle_labels, label)


@inline
def _count_source(g: Record, source: int, target: int, followed: bool, step: int) -> None:
    page = rows(g.pages)[target]
    toggle(g.sets, rows(g.marks), page.sources, source << 1 | followed, step)
    if page.domain != rows(g.pages)[source].domain:
        page.backlinks += step
    note_page(g, target, 0)


@inline
def _connect(g: Record, source: int, target: int, followed: bool) -> int:
    """Let a new link carry its source's share, and return its entry."""
    _count_source(g, source, target, followed, 1)
    if not followed:
        return target << 2 | PASSES_NOTHING
    page = rows(g.pages)[source]
    if page.domain == rows(g.pages)[target].domain:
        receive(g.page_level, target, page.share)
        return target << 2 | INTERNAL
    id = take_pair(g, page.domain, target)
    if rows(g.pairs)[id].count == 1:
        _count_referral(g, id, 1)
    add_to_referral(g, rows(g.domains)[page.domain].sent, rows(g.pairs)[id], page.share)
    return id << 2 | REFERRAL


@inline
def _disconnect(g: Record, source: int, target: int, entry: int) -> None:
    _count_source(g, source, target, entry & 3 != PASSES_NOTHING, -1)
    page = rows(g.pages)[source]
    if entry & 3 == INTERNAL:
        receive(g.page_level, target, -page.share)
    elif entry & 3 == REFERRAL:
        pair = rows(g.pairs)[entry >> 2]
        add_to_referral(g, rows(g.domains)[page.domain].sent, pair, -page.share)
        if pair.count == 1:
            _count_referral(g, entry >> 2, -1)
        release_pair(g, entry >> 2)


@native
def _count_referral(g: Record, id: int, step: int) -> None:
    """A domain's first followed link to a page has come, or its last has gone."""
    pair = rows(g.pairs)[id]
    owner, page = pair.owner, rows(g.pages)[pair.target]
    domain = rows(g.domains)[owner]
    toggle(g.sets, rows(g.marks), domain.referrals, id, step)
    page.ref_domains += step
    receive(g.page_level, pair.target, step * referral_of(domain.sent, pair))

    if step > 0:
        changed = rows(g.pairs)[take_pair(g, owner, ~page.domain)].count == 1
    else:
        changed = release_pair(g, find_pair(g, owner, ~page.domain))
    if changed:
        toggle(g.sets, rows(g.marks), domain.targets, page.domain, step)
        toggle(g.sets, rows(g.marks), rows(g.domains)[page.domain].sources, owner, step)
        receive(g.domain_level, page.domain, step * domain.sent.vote)
        note_domain(g, page.domain, 0)
        wake(g.domain_level, owner)
