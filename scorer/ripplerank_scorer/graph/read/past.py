"""What the history records of the graph: the ratings that lookups show, and the links that a commit loses.

Both outlast the ids of what they describe, so they know a page or a site by a hash of its name.
"""

import numpy as np

from ...model.formulas import referral, unlinked_page_tenths
from ...native.jit import inline, kernel, prefetch, rows
from ...native.names import hash_name, text_of
from ...native.records import Array, ArrayOf, Bool, Float32, Float64, Int8, Int16, Int64, Record, UInt16
from ...native.texts import HEADER_BYTES, put_bytes, put_header
from ..attributes import ABSENT, FOLLOWED, UNKNOWN
from ..flow import referral_of
from ..graph import Graph
from ..layout import FORGOTTEN, HOME, GraphState, LinkChange, LinkRecord, StateArray
from ..nodes import domain_of_site
from ..pairs import find_pair
from .inbound import MIN_SHARE


class Loss(Record):
    """A link that went, or changed its state. This record is part of the store's format."""

    site: Int64  # The hashes of the target's site and of the target.
    page: Int64
    passes: Float32
    day: UInt16
    ur: Int16  # The source's ratings.
    dr: Int16
    state: Int8
    internal: Bool
    source_prefix: Int8
    target_prefix: Int8


class _LossShare(Record):
    """Together, the links of a group took away the referral of `besides`, `cap` and their shares, less `left`."""

    group: Int64
    share: Float64
    besides: Float64
    cap: Float64
    left: Float64
    text_end: Int64


def shown_ratings(graph: Graph, seed: int) -> tuple[Array, Array]:
    """The hashes and tenths of every rating above 0 that lookups show.

    A baseline gives a home page a rating even if there is no such page. So a home page goes by its site's name,
    under the seed's complement.
    """
    room = len(graph.pages) + 2 * len(graph.sites)
    hashes, tenths = np.empty(room, "<i8"), np.empty(room, "<i2")
    count = _copy_shown_ratings(graph.state, seed, hashes, tenths)
    return hashes[:count], tenths[:count]


def lost_links(graph: Graph, seed: int, max_count: int) -> tuple[Array, Array, Array] | None:
    """The last losses since the last commit, without their day; their texts; and where each one's texts end.

    Call it before settling, while each source still has the share and the ratings that its links carried. A loss
    has four packed texts: its source's key, its target's, its rel and its anchor.
    """
    places = np.empty(min(graph["changes"].used, max_count), np.int64)
    count, size = _find_losses(graph.state, bool(graph.forgotten), places)
    if not count:
        return None
    losses, parts = np.empty(count, Loss.dtype), np.empty(count, _LossShare.dtype)
    texts = np.empty(size, np.uint8)
    _describe_losses(graph.state, seed, places[-count:], losses, parts, texts)
    shares = together = parts["share"]
    if count > 1:
        groups = np.unique(parts["group"], return_inverse=True)[1]
        together = np.bincount(groups, shares)[groups]
    taken = np.maximum(referral(parts["besides"], parts["cap"], together) - parts["left"], 0)
    losses["passes"] = np.where(losses["state"] == FOLLOWED, taken, -taken) * shares / together
    return losses, texts, parts["text_end"]


@kernel
def _copy_shown_ratings(state: StateArray, seed: int, hashes: Array, ratings: Array) -> int:
    g = state[0]
    count = 0
    for id in range(g.page_names.entries.used):
        shown = rows(g.shown_pages)[2 * id]
        if shown.rating and shown.status != UNKNOWN and not rows(g.pages)[id].flags & HOME:
            hashes[count], ratings[count] = hash_name(g.page_names, id, seed), shown.rating
            count += 1
    for id in range(g.site_names.entries.used):
        site, domain = rows(g.shown_sites)[2 * id], domain_of_site(g, id)
        home = rows(g.domains)[domain].home if domain >= 0 else -1
        home_rating = unlinked_page_tenths(True, site["baseline"])
        if home >= 0 and rows(g.shown_pages)[2 * home].status != UNKNOWN:
            home_rating = rows(g.shown_pages)[2 * home].rating
        if site.rating:
            hashes[count], ratings[count] = hash_name(g.site_names, id, seed), site.rating
            count += 1
        if home_rating:
            hashes[count], ratings[count] = hash_name(g.site_names, id, ~seed), home_rating
            count += 1
    return count


@kernel
def _find_losses(state: StateArray, any_forgotten: bool, places: Array) -> tuple[int, int]:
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
def _touches_forgotten(g: GraphState, link: LinkRecord) -> bool:
    domains, pages = rows(g.domains), rows(g.pages)
    flags = domains[pages[link.source].domain].flags | domains[pages[link.target].domain].flags
    return flags & FORGOTTEN != 0


@inline
def _label_of(change: LinkChange) -> int:
    return change.before.label if change.after.state == ABSENT else change.after.label


@kernel
def _describe_losses(
    state: StateArray,
    seed: int,
    places: Array,
    losses: ArrayOf[Loss],
    parts: ArrayOf[_LossShare],
    texts: Array,
) -> None:
    g = state[0]
    pages, written = rows(g.pages), 0
    for at in range(len(places)):
        _prefetch_names(g, rows(g.changes)[places[min(at + 8, len(places) - 1)]].before)
        change, loss, part = rows(g.changes)[places[at]], losses[at], parts[at]
        link = change.before
        source, target = pages[link.source], pages[link.target]
        loss.site = hash_name(g.site_names, rows(g.domains)[target.domain].site, seed)
        loss.page = hash_name(g.page_names, link.target, seed)
        loss.ur, loss.dr = source.rating, rows(g.domains)[source.domain].rating
        loss.state, loss.internal = change.after.state, source.domain == target.domain
        loss.source_prefix, loss.target_prefix = source.prefix, target.prefix
        _find_share(g, change, part, ~at)
        for id in (link.source, link.target):
            address, length = text_of(g.page_names, id)
            written = put_bytes(texts, put_header(texts, written, 0xDB, length), address, length)
        address, length = text_of(g.labels, _label_of(change))
        part.text_end = written = put_bytes(texts, written, address, length)


@inline
def _prefetch_names(g: GraphState, link: LinkRecord) -> None:
    for id in (link.source, link.target):
        prefetch(rows(g.pages), id)
        prefetch(rows(g.page_names.text.cells), rows(g.page_names.entries)[id].start)


@inline
def _find_share(g: GraphState, change: LinkChange, part: _LossShare, own_group: int) -> None:
    link = change.before
    source = rows(g.pages)[link.source]
    part.group, part.share = own_group, max(source.share, 0.0) + MIN_SHARE
    part.besides, part.cap, part.left = 0.0, np.inf, 0.0
    if link.state != FOLLOWED and change.after.state != FOLLOWED:
        part.cap = 0.0
    elif source.domain != rows(g.pages)[link.target].domain:
        sent, id = rows(g.domains)[source.domain].sent, find_pair(g, source.domain, link.target)
        shares = max(rows(g.pairs)[id].shares, 0.0) if id >= 0 else 0.0
        passed = referral_of(sent, rows(g.pairs)[id]) if id >= 0 else 0.0
        if link.state == FOLLOWED:
            part.group = source.domain << 32 | link.target
            part.besides, part.cap, part.left = sent.referral_vote + shares, sent.referral_cap, passed
        else:
            part.besides, part.cap = np.inf, passed * part.share / max(shares, part.share)
