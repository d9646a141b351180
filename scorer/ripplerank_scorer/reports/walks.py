"""The compiled loops behind `gains`, which follow strength through a site. They only read the graph."""

from ..graph.layout import INTERNAL
from ..graph.push import share_rate
from ..native import slots
from ..native.arena import cells_of, members
from ..native.jit import Array, Record, inline, kernel, prefetch, rows


@kernel
def push_backwards(
    state: Array, target: int, rates: Array, least: float, reach: Array, residuals: Array, queue: Array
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
        for entry in members(g.sets, rows(g.marks), pages[id].sources):
            if entry & 1 and rates[entry >> 1]:
                before = residuals[entry >> 1]
                residuals[entry >> 1] = before + amount * rates[entry >> 1]
                if before < least <= residuals[entry >> 1]:
                    queue[queued & ring] = entry >> 1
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
