"""The compiled loops behind the history and the log of losses.

Both outlast the ids of what they describe, so they know a page or a site by a hash of its name. The hash and the
row types are part of the store's format.
"""

from collections.abc import Sequence

import numpy as np

from ..graph.flow import referral_of
from ..graph.layout import ABSENT, FOLLOWED, FORGOTTEN, HOME
from ..graph.nodes import domain_of_site
from ..graph.pairs import find_pair
from ..graph.scale import REACH_EXPONENT, rounded_tenths
from ..native.columns import struct
from ..native.jit import Array, Record, inline, kernel, prefetch, rows
from ..native.names import text_of
from ..native.texts import HEADER_BYTES, first_item, hash_text, item_at, pack, put_bytes, put_header
from ..view.layout import UNKNOWN

LOSS = struct(
    site="<i8",
    page="<i8",
    passes="<f4",
    day="<u2",
    ur="<i2",
    dr="<i2",
    state="i1",
    internal="?",
    source_spelling="i1",
    target_spelling="i1",
)
"""A link that went, or changed its state. `site` and `page` are its target's, and the ratings its source's."""
STAKE = struct(group="i8", share="f8", besides="f8", cap="f8", left="f8", text_end="i8")
"""Together the links of a group took away `min(cap, besides + their shares) - left`."""

LEAST_SHARE = 1e-12
"""Lets links whose shares are all 0 split their domain's vote evenly."""


def hashes_of(texts: Sequence[str], seed: int) -> Array:
    hashes = np.empty(len(texts), np.int64)
    _hash_texts(pack(texts), seed, hashes)
    return hashes


@kernel
def _hash_texts(texts: bytes, seed: int, hashes: Array) -> None:
    at = first_item(texts)
    for place in range(len(hashes)):
        address, length = item_at(at)
        at = address + length
        hashes[place] = hash_text(address, length, seed)


@inline
def _hash_name(names: Record, id: int, seed: int) -> int:
    address, length = text_of(names, id)
    return hash_text(address, length, seed)


@kernel
def copy_shown_ratings(state: Array, seed: int, hashes: Array, ratings: Array) -> int:
    """List every rating above 0 that lookups show, and return the count.

    A baseline gives a home page a rating even if there is no such page. So a home page goes by its site's name,
    under the seed's complement.
    """
    g = state[0]
    count = 0
    for id in range(g.page_names.entries.used):
        shown = rows(g.shown_pages)[2 * id]
        if shown.rating and shown.status != UNKNOWN and not rows(g.pages)[id].flags & HOME:
            hashes[count], ratings[count] = _hash_name(g.page_names, id, seed), shown.rating
            count += 1
    for id in range(g.site_names.entries.used):
        site, domain = rows(g.shown_sites)[2 * id], domain_of_site(g, id)
        home = rows(g.domains)[domain].home if domain >= 0 else -1
        home_rating = rounded_tenths(REACH_EXPONENT * site.baseline)
        if home >= 0 and rows(g.shown_pages)[2 * home].status != UNKNOWN:
            home_rating = rows(g.shown_pages)[2 * home].rating
        if site.rating:
            hashes[count], ratings[count] = _hash_name(g.site_names, id, seed), site.rating
            count += 1
        if home_rating:
            hashes[count], ratings[count] = _hash_name(g.site_names, id, ~seed), home_rating
            count += 1
    return count


@kernel
def find_losses(state: Array, any_forgotten: bool, places: Array) -> tuple[int, int]:
    """Fill `places` from its end with the positions of the batch's last losses. Returns their count and bytes."""
    g = state[0]
    count = size = 0
    for at in range(g.changes.used - 1, -1, -1):
        change = rows(g.changes)[at]
        link = change.before
        is_loss = link.state != ABSENT and link.state != change.after.state
        if is_loss and count < len(places) and not (any_forgotten and _touches_forgotten(g, link)):
            count += 1
            places[len(places) - count] = at
            size += text_of(g.page_names, link.source)[1] + text_of(g.page_names, link.target)[1]
            size += text_of(g.labels, _label_of(change))[1] + 2 * HEADER_BYTES
    return count, size


@inline
def _touches_forgotten(g: Record, link: Record) -> bool:
    domains, pages = rows(g.domains), rows(g.pages)
    flags = domains[pages[link.source].domain].flags | domains[pages[link.target].domain].flags
    return bool(flags & FORGOTTEN)


@inline
def _label_of(change: Record) -> int:
    return int(change.before.label if change.after.state == ABSENT else change.after.label)


@kernel
def describe_losses(
    state: Array, seed: int, places: Array, losses: Array, stakes: Array, texts: Array
) -> None:
    """Run it before settling, while each source still has the share and the ratings that its links carried.

    Each loss adds four packed items to `texts`: its source's key, its target's, its rel and its anchor.
    """
    g = state[0]
    pages, written = rows(g.pages), 0
    for at in range(len(places)):
        _expect_names(g, rows(g.changes)[places[min(at + 8, len(places) - 1)]].before)
        change, loss, stake = rows(g.changes)[places[at]], losses[at], stakes[at]
        link = change.before
        source, target = pages[link.source], pages[link.target]
        loss.site = _hash_name(g.site_names, rows(g.domains)[target.domain].site, seed)
        loss.page = _hash_name(g.page_names, link.target, seed)
        loss.ur, loss.dr = source.rating, rows(g.domains)[source.domain].rating
        loss.state, loss.internal = change.after.state, source.domain == target.domain
        loss.source_spelling, loss.target_spelling = source.spelling, target.spelling
        _weigh(g, change, stake, ~at)
        for id in (link.source, link.target):
            address, length = text_of(g.page_names, id)
            written = put_bytes(texts, put_header(texts, written, 0xDB, length), address, length)
        address, length = text_of(g.labels, _label_of(change))
        stake.text_end = written = put_bytes(texts, written, address, length)


@inline
def _expect_names(g: Record, link: Record) -> None:
    for id in (link.source, link.target):
        prefetch(rows(g.pages), id)
        prefetch(rows(g.page_names.text.cells), rows(g.page_names.entries)[id].start)


@inline
def _weigh(g: Record, change: Record, stake: Record, own_group: int) -> None:
    link = change.before
    source = rows(g.pages)[link.source]
    stake.group, stake.share = own_group, max(source.share, 0.0) + LEAST_SHARE
    stake.besides, stake.cap, stake.left = 0.0, np.inf, 0.0
    if link.state != FOLLOWED and change.after.state != FOLLOWED:
        stake.cap = 0.0
    elif source.domain != rows(g.pages)[link.target].domain:
        sent, id = rows(g.domains)[source.domain].sent, find_pair(g, source.domain, link.target)
        shares = max(rows(g.pairs)[id].shares, 0.0) if id >= 0 else 0.0
        passed = referral_of(sent, rows(g.pairs)[id]) if id >= 0 else 0.0
        if link.state == FOLLOWED:
            stake.group = source.domain << 32 | link.target
            stake.besides, stake.cap, stake.left = sent.referral_vote + shares, sent.referral_cap, passed
        else:
            stake.besides, stake.cap = np.inf, passed * stake.share / max(shares, stake.share)
