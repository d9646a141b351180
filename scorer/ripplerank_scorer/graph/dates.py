"""Correcting first-seen days that lie in the future."""

from ..native.arena import cells_of
from ..native.jit import kernel, rows
from .entries import state_of, target_of
from .graph import Graph
from .layout import StateArray
from .links import set_link


def cap_first_seen(graph: Graph, today: int) -> None:
    """Give today's date to every link that has a later one."""
    if count := _visit_later_links(graph.state, today, False):
        graph.reserve_edits(count)
        _visit_later_links(graph.state, today, True)


@kernel
def _visit_later_links(state: StateArray, today: int, correct: bool) -> int:
    g = state[0]
    count = 0
    for id in range(g.page_names.entries.used):
        links = rows(g.pages)[id].links
        for at in range(links.length):
            detail = rows(g.details)[links.start + at]
            count += detail.day > today
            if correct and detail.day > today:
                entry = cells_of(g.links, links)[at]
                set_link(g, id, target_of(g, entry), at, state_of(entry), detail.label, today)
    return count
