"""Trying events on the real graph, and taking them back."""

import contextlib
import logging
import time
from collections.abc import Iterator, Sequence

from ripplerank_ingest.events import GraphEvent

from . import disk
from .errors import CannotRun, Refused
from .graph import restore
from .graph.batch import apply_batch
from .graph.graph import Graph
from .index import Index
from .logs import log_fault

log = logging.getLogger(__name__)

MOST_SECONDS = 0.5
"""Of processor time for settling. Taking it back needs less, so ingest waits for under a second."""
_WORK_A_LOOK = 2_000_000
# The tried links pass through mapped files.
_ROOM_BYTES = 16 << 20


@contextlib.contextmanager
def trial(
    index: Index, events: Sequence[GraphEvent], most_work: int | None = None
) -> Iterator[dict[int, str]]:
    """Apply and settle events for the length of the block, which gets the causes of the rejected ones.

    Use it between commits. Inside, the graph holds the new state and its dirty pages and domains list all that
    may differ, while `shown_pages` and `shown_sites` still hold the old. Neither the store nor the view
    learns of it. Raises `Refused` past `MOST_SECONDS`, or past `most_work` links pushed along if that is given,
    or on a full disk. Raises `CannotRun` if the events cannot be taken back, as the graph is then wrong.
    """
    graph = index.graph
    disk.check_room(graph.folder, _ROOM_BYTES)
    unsaved = [table.unsaved.used for table in graph.tables]
    counters = {name: int(graph.record[name]) for name in ("links_added", "links_removed", "pushes")}
    graph.record["on_trial"] = True
    try:
        with disk.noticing_full_disk():
            errors = apply_batch(graph, index.identity, events, index.today)
        if not (_settle_in_time(graph) if most_work is None else graph.settle(most_work)):
            raise Refused(
                "that change ripples too far to try while the index is live; try a smaller one", 422
            )
        yield errors
    finally:
        graph.record["on_trial"] = False
        try:
            _undo(graph)
        except Exception as error:
            log_fault(log, error)
            raise CannotRun("a what-if could not be taken back; nothing is lost, so start again") from None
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
