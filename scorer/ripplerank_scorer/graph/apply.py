"""What each event does to the links."""

from ripplerank_ingest.limits import MAX_LINKS_PER_PAGE

from ..native.arena import cells_of
from ..native.jit import inline, kernel, native, rows
from ..native.records import Array
from .attributes import ABSENT, CRAWLED, FOLLOWED, GONE, MENTIONED, REDIRECT, UNFOLLOWED
from .entries import target_of
from .layout import GraphState, StateArray
from .links import find_link, set_link
from .nodes import set_status
from .prefetch import LISTS_AHEAD, PAGES_AHEAD, PAIRS_AHEAD, prefetch_lists, prefetch_page, prefetch_pairs

ADD, REMOVE, CRAWL, REDIRECT_TO, DELETE, NO_LINKS = range(6)
"""An event's code is one of these kinds, plus `PER_TARGET` for each target that follows its subject."""
PER_TARGET = 8
ACCEPTED, BAD_ADDRESS, TOO_MANY_LINKS = range(3)


@kernel
def max_removals(state: StateArray, codes: Array, pages: Array) -> int:
    """The most links that these events could remove, counting those that they add first."""
    g = state[0]
    replaced = at = 0
    for code in codes:
        if code != NO_LINKS:
            if code % PER_TARGET >= CRAWL and pages[at] >= 0:
                replaced += rows(g.pages)[pages[at]].links.length
            at += 1 + code // PER_TARGET
    return len(pages) + min(replaced, g.link_count)


@kernel
def apply_events(
    state: StateArray,
    codes: Array,
    days: Array,
    pages: Array,
    prefixes: Array,
    labels: Array,
    followed: Array,
    outcomes: Array,
) -> None:
    """Apply events in order.

    `pages` and `prefixes` hold each event's subject and then its targets, with -1 for a bad address.
    `labels` and `followed` hold the targets of all but removals.
    """
    g = state[0]
    at = link_at = 0
    for event in range(len(codes)):
        kind, count = codes[event] % PER_TARGET, codes[event] // PER_TARGET
        if kind == NO_LINKS:
            continue
        _prefetch_next(g, pages, at)
        subject, prefix, targets = pages[at], prefixes[at], pages[at + 1 : at + 1 + count]
        at += 1 + count
        links = slice(link_at, link_at + count)
        link_at += count if kind != REMOVE else 0
        one_target = kind != CRAWL and count == 1
        if subject < 0 or (one_target and targets[0] < 0):
            outcomes[event] = BAD_ADDRESS
            continue
        if one_target and targets[0] == subject:
            continue
        page = rows(g.pages)[subject]
        if kind == REMOVE:
            if page.status != REDIRECT:
                set_link(g, subject, targets[0], find_link(g, subject, targets[0]), ABSENT, 0, 0)
        elif kind == ADD:
            if page.status >= REDIRECT:
                _replace_links(g, subject, targets[:0], labels[links], followed[links], 0)
                set_status(g, subject, MENTIONED, page.prefix)
            position = find_link(g, subject, targets[0])
            if position < 0 and page.links.length >= MAX_LINKS_PER_PAGE:
                outcomes[event] = TOO_MANY_LINKS
            else:
                _put_link(g, subject, targets[0], position, labels[links][0], followed[links][0], days[event])
        elif kind in (CRAWL, REDIRECT_TO, DELETE):
            _replace_links(g, subject, targets, labels[links], followed[links], days[event])
            if kind == CRAWL:
                set_status(g, subject, CRAWLED, prefix)
            else:
                set_status(g, subject, REDIRECT if kind == REDIRECT_TO else GONE, page.prefix)
        else:
            raise ValueError("unknown kind of event")


@inline
def _prefetch_next(g: GraphState, pages: Array, at: int) -> None:
    """Start fetching for the next few events. Among events of one link each, sources and targets alternate."""
    for id in pages[at + 2 * PAGES_AHEAD : at + 2 * PAGES_AHEAD + 2]:
        prefetch_page(g, id)
    far, near = at + 2 * LISTS_AHEAD, at + 2 * PAIRS_AHEAD
    if far + 1 < len(pages) and min(pages[far], pages[far + 1], pages[near], pages[near + 1]) >= 0:
        prefetch_lists(g, pages[far], pages[far + 1])
        prefetch_pairs(g, pages[near], pages[near + 1])


@inline
def _put_link(g: GraphState, source: int, target: int, at: int, label: int, followed: int, day: int) -> None:
    if at >= 0:
        day = min(day, rows(g.details)[rows(g.pages)[source].links.start + at].day)
    set_link(g, source, target, at, FOLLOWED if followed else UNFOLLOWED, label, day)


@native
def _replace_links(
    g: GraphState, source: int, targets: Array, labels: Array, followed: Array, day: int
) -> None:
    """A set difference. Each target is marked with its winning link, counting from 1."""
    pages = rows(g.pages)
    for link in range(len(targets)):
        if targets[link] >= 0 and targets[link] != source:
            page = pages[targets[link]]
            if page.mark == 0 or followed[link] > followed[page.mark - 1]:
                page.mark = link + 1
    for at in range(pages[source].links.length - 1, -1, -1):
        target = target_of(g, cells_of(g.links, pages[source].links)[at])
        link = pages[target].mark - 1
        if link < 0:
            set_link(g, source, target, at, ABSENT, 0, 0)
        else:
            _put_link(g, source, target, at, labels[link], followed[link], day)
            pages[target].mark = 0
    for link in range(len(targets)):
        if targets[link] >= 0 and pages[targets[link]].mark == link + 1:
            _put_link(g, source, targets[link], -1, labels[link], followed[link], day)
            pages[targets[link]].mark = 0
