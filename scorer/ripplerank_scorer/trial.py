"""Trying events on the real graph, and taking them back."""

import contextlib
from collections.abc import Iterator, Sequence

from ripplerank_ingest.events import Event

from .errors import Refused
from .graph import restore
from .graph.graph import Graph
from .index import Index

MOST_WORK = 200_000_000
"""Links pushed along: about a second."""


@contextlib.contextmanager
def trial(index: Index, events: Sequence[Event], most_work: int = MOST_WORK) -> Iterator[dict[int, str]]:
    """Apply and settle events for the length of the block, which gets the causes of the rejected ones.

    Use it between commits. Inside, the graph holds the new state and its dirty pages and domains list all that
    may differ, while `shown_pages` and `shown_sites` still hold the old. Neither the store nor the view
    learns of it.
    """
    graph = index.graph
    unsaved = [table.unsaved.used for table in graph.tables]
    counters = {name: int(graph.record[name]) for name in ("links_added", "links_removed", "pushes")}
    graph.record["on_trial"] = True
    try:
        errors = index.apply(events)
        if not graph.settle(most_work):
            raise Refused(
                "that change ripples too far to try while the index is live; try a smaller one", 422
            )
        yield errors
    finally:
        graph.record["on_trial"] = False
        _undo(graph)
        for table, count in zip(graph.tables, unsaved, strict=True):
            table.unsaved.used = count
        for name, count in counters.items():
            graph.record[name] = count


def _undo(graph: Graph) -> None:
    links = graph["changes"].rows["before"][::-1].copy()
    graph.reserve_edits(len(links))
    restore.restore_links(graph.state, links, False)
    restore.restore_published(graph.state)
    restore.restore_sent(graph.state, graph["pages_undo"].rows, graph["domains_undo"].rows)
    graph["pages_undo"].used = graph["domains_undo"].used = 0
    graph.settle()
    graph.publish()
