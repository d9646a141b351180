"""Writing the graph with a few keys a commit, however many links changed.

A commit appends one journal value. In step with the journal's growth, commits also rewrite the graph's blocks,
in a ring. Once a round is complete, the journal from before that round is deleted. So the work follows what
changed, and the store stays within a fixed multiple of the graph's size.
"""

from collections.abc import Iterator

import msgspec

from ripplerank_ingest.kafka.settings import Position

from ..graph.graph import Graph
from ..graph.saving import copy_block, take_unsaved
from . import keys
from .facts import encode_facts
from .rocks import Rocks, WriteBatch

_BLOCK_IDS = 1024
_BLOCK_BYTES_PER_JOURNAL_BYTE = 2
# Keeps a small graph from deleting a range of keys at every commit.
_SHORTEST_ROUND_BYTES = 1 << 20
_REWRITE_BATCH_BYTES = 4 << 20


class Head(msgspec.Struct):
    """Where the store stands. Every commit rewrites it."""

    commit: int = 0
    position: Position | None = None
    """How far the topic has been applied, if the folder follows one."""
    journal_from: int = 0
    round_from: int = 0
    next_block: int = 0
    owed_bytes: int = 0
    must_rewrite: bool = False
    """A site has been forgotten, and the store's files may still hold its names."""


def read_head(rocks: Rocks) -> Head:
    stored = rocks.get(keys.HEAD)
    return msgspec.msgpack.decode(stored, type=Head) if stored else Head()


def write_commit(batch: WriteBatch, graph: Graph, head: Head) -> None:
    """Add the graph's changes to a batch, and advance the head past them."""
    head.commit += 1
    facts = encode_facts(graph, take_unsaved(graph))
    batch.put(keys.journal(head.commit), facts)

    head.owed_bytes += _BLOCK_BYTES_PER_JOURNAL_BYTE * len(facts)
    while head.owed_bytes > 0:
        if head.next_block < _block_count(graph):
            head.owed_bytes -= _put_block(batch, graph, head.next_block)
            head.next_block += 1
        else:
            _end_round(batch, head, head.round_from, head.commit)
    batch.put(keys.HEAD, msgspec.msgpack.encode(head))


def rewrite_all(graph: Graph, head: Head) -> Iterator[WriteBatch]:
    """Batches that rewrite every block and then delete the whole journal, so that no value holds a freed name.

    Every change to the graph must be in the journal already. Write each batch before asking for the next.
    """
    batch = WriteBatch()
    for number in range(_block_count(graph)):
        _put_block(batch, graph, number)
        if batch.size_bytes > _REWRITE_BATCH_BYTES:
            yield batch
            batch = WriteBatch()
    _end_round(batch, head, head.commit + 1, head.commit + 1)
    batch.put(keys.HEAD, msgspec.msgpack.encode(head))
    yield batch


def _block_count(graph: Graph) -> int:
    return -(-max(table.entries.used for table in graph.tables) // _BLOCK_IDS)


def _put_block(batch: WriteBatch, graph: Graph, number: int) -> int:
    block = encode_facts(graph, copy_block(graph, number * _BLOCK_IDS, (number + 1) * _BLOCK_IDS))
    batch.put(keys.block(number), block)
    return len(block)


def _end_round(batch: WriteBatch, head: Head, needed_from: int, next_round_from: int) -> None:
    batch.delete_range(keys.journal(head.journal_from), keys.journal(needed_from))
    head.journal_from, head.round_from = needed_from, next_round_from
    head.next_block, head.owed_bytes = 0, -_SHORTEST_ROUND_BYTES
