"""Writing the graph with a few keys a commit, however many links changed.

A commit appends one journal value. In step with the journal's growth, commits also rewrite the graph's blocks,
in a ring. Once a round is complete, the journal from before that round is deleted. So the work follows what
changed, and the store stays within a fixed multiple of the graph's size.
"""

import msgspec

from ripplerank_ingest.kafka.settings import Position

from ..graph.graph import Graph
from . import keys
from .facts import block_facts, changed_facts
from .rocks import Batch, Rocks

_BLOCK_IDS = 1024
_BLOCK_BYTES_PER_JOURNAL_BYTE = 2
# Keeps a small graph from deleting a range of keys at every commit.
_SHORTEST_ROUND_BYTES = 1 << 20


class Head(msgspec.Struct):
    """Where the store stands. Every commit rewrites it."""

    commit: int = 0
    position: Position | None = None
    """How far the topic has been applied, if the folder follows one."""
    journal_from: int = 0
    round_from: int = 0
    next_block: int = 0
    owed_bytes: int = 0


def read_head(rocks: Rocks) -> Head:
    stored = rocks.get(keys.HEAD)
    return msgspec.msgpack.decode(stored, type=Head) if stored else Head()


def write_commit(batch: Batch, graph: Graph, head: Head) -> None:
    """Add the graph's changes to a batch, and advance the head past them."""
    head.commit += 1
    facts = changed_facts(graph)
    batch.put(keys.journal(head.commit), facts)
    for table in graph.tables:
        table.unsaved.used = 0

    head.owed_bytes += _BLOCK_BYTES_PER_JOURNAL_BYTE * len(facts)
    while head.owed_bytes > 0:
        first = head.next_block * _BLOCK_IDS
        if first < max(table.entries.used for table in graph.tables):
            block = block_facts(graph, first, first + _BLOCK_IDS)
            batch.put(keys.block(head.next_block), block)
            head.next_block += 1
            head.owed_bytes -= len(block)
        else:
            batch.delete_range(keys.journal(head.journal_from), keys.journal(head.round_from))
            head.journal_from, head.round_from = head.round_from, head.commit
            head.next_block, head.owed_bytes = 0, -_SHORTEST_ROUND_BYTES
    batch.put(keys.HEAD, msgspec.msgpack.encode(head))
