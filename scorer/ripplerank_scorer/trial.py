"""Trying events on the real graph, and taking them back."""

import contextlib
import time
from collections.abc import Iterator, Sequence

from ripplerank_ingest.events import Event

from .errors import Refused
from .graph import restore
from .graph.graph import Graph
from .index import Index

MOST_SECONDS = 0.5
"""Of processor time for settling. Taking it back needs less, so ingest waits for under a second."""
_WORK_A_LOOK = 2_000_000


@contextlib.contextmanager
def trial(index: Index, events: Sequence[Event], most_work: int | None = None) -> Iterator[dict[int, str]]:
    """Apply and settle events for the length of the block, which gets the causes of the rejected ones.

    Use it between commits. Inside, the graph holds the new state and its dirty pages and domains list all that
    may differ, while `shown_pages` and `shown_sites` still hold the old. Neither the store nor the view
    learns of it. Raises `Refused` past `MOST_SECONDS`, or past `most_work` links pushed along if that is given.
    """
    graph = index.graph
    unsaved = [table.unsaved.used for table in graph.tables]
    counters = {name: int(graph.record[name]) for name in ("links_added", "links_removed", "pushes")}
    graph.record["on_trial"] = True
    try:
        errors = index.apply(events)
        if not (_settle_in_time(graph) if most_work is None else graph.settle(most_work)):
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


def _settle_in_time(graph: Graph) -> bool:
    """A link costs ten times more to push along on a large, sparse site than on a small, dense one."""
    deadline = time.thread_time() + MOST_SECONDS
    while not graph.settle(_WORK_A_LOOK):
        if time.thread_time() > deadline:
            return False
    return True


def _undo(graph: Graph) -> None:
    links = graph["changes"].rows["before"][::-1].copy()
    graph.reserve_edits(len(links))
    restore.restore_links(graph.state, links, False)
    restore.restore_published(graph.state)
    restore.restore_sent(graph.state, graph["pages_undo"].rows, graph["domains_undo"].rows)
    graph["pages_undo"].used = graph["domains_undo"].used = 0
    graph.settle()
    graph.publish()
