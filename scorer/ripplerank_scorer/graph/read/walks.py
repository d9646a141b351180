"""Compiled loops that follow links through one site."""

from ...native import slots
from ...native.arena import cells_of
from ...native.jit import inline, kernel, prefetch, rows
from ...native.records import Array, ArrayOf
from ..attributes import REDIRECT
from ..entries import INTERNAL, REFERRAL, first_target, id_of, is_followed, kind_of, source_of
from ..layout import GraphState, StateArray
from ..push import page_share_rate
from .scratch import Scratch, read_set


@kernel
def count_clicks(state: StateArray, home: int, clicks: Array, queue: Array) -> None:
    """Breadth first within a site. `clicks` starts at 0, and ends as 1 more than the depth of each page reached."""
    g = state[0]
    pages, domain = rows(g.pages), rows(g.pages)[home].domain
    done, queued = 0, _visit(g, home, 1, clicks, queue, 0)
    while done < queued:
        prefetch(pages, queue[min(done + 16, queued - 1)])
        prefetch(rows(g.links.cells), pages[queue[min(done + 8, queued - 1)]].links.start)
        id = queue[done]
        done += 1
        for entry in cells_of(g.links, pages[id].links):
            if (
                kind_of(entry) != REFERRAL
                and not clicks[id_of(entry)]
                and pages[id_of(entry)].domain == domain
            ):
                queued = _visit(g, id_of(entry), clicks[id] + 1, clicks, queue, queued)


@inline
def _visit(g: GraphState, id: int, count: int, clicks: Array, queue: Array, queued: int) -> int:
    """Queue a page, and those that it redirects to within its site."""
    while not clicks[id]:
        clicks[id], queue[queued] = count, id
        queued += 1
        page = rows(g.pages)[id]
        if page.status == REDIRECT and kind_of(cells_of(g.links, page.links)[0]) == INTERNAL:
            id = first_target(g, page)
    return queued


@kernel
def push_backwards(
    state: StateArray,
    scratch: ArrayOf[Scratch],
    target: int,
    rates: Array,
    min_residual: float,
    reach: Array,
    residuals: Array,
    queue: Array,
) -> None:
    """Find the part of each page's strength that reaches the target: it is `reach` plus `residuals`.

    `rates` is 0 for the pages that do not count. `queue` is a ring: its length is a power of two, and
    more than the pages that do.
    """
    g = state[0]
    pages, ring = rows(g.pages), len(queue) - 1
    residuals[target], queue[0] = 1.0, target
    done, queued = 0, 1
    while done < queued:
        prefetch(pages, queue[min(done + 8, queued - 1) & ring])
        prefetch(rows(g.sets.cells), pages[queue[min(done + 4, queued - 1) & ring]].sources.start)
        id = queue[done & ring]
        done += 1
        amount, residuals[id] = residuals[id], 0.0
        reach[id] += amount
        for entry in read_set(g, scratch[0], pages[id].sources):
            if is_followed(entry) and rates[source_of(entry)]:
                before = residuals[source_of(entry)]
                residuals[source_of(entry)] = before + amount * rates[source_of(entry)]
                if before < min_residual <= residuals[source_of(entry)]:
                    queue[queued & ring] = source_of(entry)
                    queued += 1


@inline
def _walk_on(g: GraphState, id: int, draw: int) -> int:
    """The page of the same site that a unit of strength goes to from here, or -1. `draw` picks the way."""
    page = rows(g.pages)[id]
    chance = (slots.scramble(slots.scramble(draw)) & 0xFFFFFFFF) / 2.0**32
    position = int(chance / page_share_rate(g, page)[0])
    if position >= page.links.length:
        return -1
    entry = cells_of(g.links, page.links)[position]
    return id_of(entry) if kind_of(entry) == INTERNAL else -1


@kernel
def count_visits(state: StateArray, start: int, walks: int, visits: Array) -> None:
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
def measure_returns(state: StateArray, ids: Array, efforts: Array, returns: Array) -> None:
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
