"""Trying events on the real graph, and taking them back."""

import contextlib
import logging
import time
from collections.abc import Iterator, Sequence

from ripplerank_ingest.events import GraphEvent
from ripplerank_ingest.identity import Identity

from ..disk import room
from ..errors import CannotRun, Refused, log_fault
from .batch import apply_batch
from .graph import Graph
from .restore import undo

log = logging.getLogger(__name__)

MAX_SECONDS = 0.5
"""Of processor time for settling. Taking it back needs less, so ingest waits for under a second."""
_WORK_PER_CHECK = 2_000_000
# The tried links pass through mapped files.
_ROOM_BYTES = 16 << 20


@contextlib.contextmanager
def trial(
    graph: Graph, identity: Identity, events: Sequence[GraphEvent], today: int, max_work: int | None
) -> Iterator[dict[int, str]]:
    """Apply and settle events for the length of the block, which gets the causes of the rejected ones.

    Use it between commits. Inside, the graph holds the new state and its dirty pages and domains list all that
    may differ, while `shown_pages` and `shown_sites` still hold the old. Neither the store nor the view
    learns of it. Raises `Refused` past `MAX_SECONDS`, or past `max_work` links pushed along if that is given,
    or on a full disk. Raises `CannotRun` if the events cannot be taken back, as the graph is then wrong.
    """
    room.check_room(graph.folder, _ROOM_BYTES)
    unsaved = [table.unsaved.used for table in graph.tables]
    counters = graph.counters
    graph.record["on_trial"] = True
    try:
        with room.noticing_full_disk():
            errors = apply_batch(graph, identity, events, today)
        if not (_settle_in_time(graph) if max_work is None else graph.settle(max_work)):
            raise Refused(
                "that change ripples too far to try while the index is live; try a smaller one", 422
            )
        yield errors
    finally:
        graph.record["on_trial"] = False
        try:
            undo(graph)
        except Exception as error:
            log_fault(log, error)
            raise CannotRun("a what-if could not be taken back; nothing is lost, so start again") from None
        for table, count in zip(graph.tables, unsaved, strict=True):
            table.unsaved.used = count
        graph.counters = counters


def _settle_in_time(graph: Graph) -> bool:
    """A link costs ten times more to push along on a large, sparse site than on a small, dense one."""
    deadline = time.thread_time() + MAX_SECONDS
    while not graph.settle(_WORK_PER_CHECK):
        if time.thread_time() > deadline:
            return False
    return True
