"""One partition's progress, and the checks that none of its messages goes missing unnoticed."""

import logging
import time
from collections.abc import Iterator
from typing import Any

from kafka import Deserializer, KafkaConsumer, TopicPartition, errors

from .cluster import Cluster
from .settings import NO_EPOCH, KafkaSettings, TopicUnusable

log = logging.getLogger(__name__)

type Record = Any
"""A `ConsumerRecord` of kafka-python."""

_MAX_SILENCE_S = 30


def accept_gap(settings: KafkaSettings, what: str) -> None:
    """Events were lost from the topic: stop, unless the operator has accepted that."""
    if not settings.accept_gap:
        raise TopicUnusable(
            f"{what}; pass --accept-gap to go on from what it holds now, "
            "or use a data folder that matches it (a newer backup, or an empty one for a complete topic)"
        )
    log.warning("%s; going on from what it holds now, as --accept-gap allows", what)


def read_one_by_one(consumer: KafkaConsumer, key: TopicPartition, end: int) -> Iterator[Record]:
    """The messages from the consumer's position up to `end`. No batch is unpacked before it is needed."""
    deadline = time.monotonic() + _MAX_SILENCE_S
    while consumer.position(key) < end:
        for record in consumer.poll(100, max_records=1).get(key, ()):
            deadline = time.monotonic() + _MAX_SILENCE_S
            if record.offset < end:
                yield record
        if time.monotonic() > deadline:
            raise errors.KafkaTimeoutError("no answer in time")


class Partition:
    def __init__(self, cluster: Cluster, index: int, offset: int, epoch: int) -> None:
        self.key = TopicPartition(cluster.settings.topic, index)
        self.offset = offset
        """The next offset to hand over."""
        self.epoch = epoch
        """The leader epoch of the last message that was handed over."""
        self.end = offset
        """The offset after the last committed message, when the broker last said."""
        self.records: list[Record] = []
        """The messages that were fetched, and wait to be handed over."""
        self._cluster = cluster
        self._name = f"partition {index} of the topic {self.key.topic!r}"
        self._expected = offset
        self._holes = 0

    def check_position(self, start: int, end: int, leader_epoch: int) -> None:
        """Make sure that the partition still holds all that is unread, and all that was read from its end."""
        offset = min(self.offset, end)
        # A log can lose its end only when its leader changes or restarts.
        if self.epoch not in (NO_EPOCH, leader_epoch):
            offset = self._first_rewritten(start, offset)
        if offset < self.offset:
            loss = f"was cut back to offset {offset:,}, though it had been read up to {self.offset:,}"
        elif offset < start:
            loss, offset = f"no longer holds the unread offsets {offset:,} to {start - 1:,}", start
        else:
            return
        accept_gap(self._cluster.settings, f"{self._name} {loss}")
        self.offset, self._expected, self.epoch = offset, offset, NO_EPOCH

    def add(self, records: list[Record]) -> None:
        """Keep fetched messages. Raises `TopicUnusable` if compaction has removed some before them."""
        if records[-1].offset + 1 - self._expected > len(records):
            for record in records:
                if record.offset > self._expected:
                    self._check_hole(record.offset - 1)
                self._expected = record.offset + 1
        self._expected = records[-1].offset + 1
        self.records += records

    def take(self, count: int) -> list[Record]:
        taken, self.records = self.records[:count], self.records[count:]
        self.offset, self.epoch = taken[-1].offset + 1, taken[-1].leader_epoch
        return taken

    def _first_rewritten(self, start: int, end: int) -> int:
        """The first offset before `end` that a later leader wrote than the one that we read from, or `end`.

        The consumer checks this itself while it runs, but `seek` takes no epoch to check against.
        """
        first, step = end, 1
        with self._cluster.consumer({self.key.partition: end}) as consumer:
            while first > start:
                before, first, step = first, max(first - step, start), 4 * step
                consumer.seek(self.key, first)
                is_kept = False
                for record in read_one_by_one(consumer, self.key, before):
                    if record.leader_epoch > self.epoch:
                        end = record.offset
                        break
                    is_kept = True
                if is_kept:
                    break
        return end

    def _check_hole(self, offset: int) -> None:
        """Tell an offset that compaction removed from one that holds the marker of a transaction's end.

        The consumer shows neither. But when it fetches one batch at a time from a marker, its position has
        moved on by the time that it reads a message. Each check takes a new connection, and a topic may have
        a marker after every message, so only the 1st, 2nd, 4th, 8th and so on of the holes are checked.
        """
        self._holes += 1
        if self._holes.bit_count() > 1:
            return
        key, positions = self.key, []

        class NotePosition(Deserializer):  # type: ignore[misc]
            def deserialize(self, *_: object) -> None:
                positions.append(consumer.position(key))

        options = {"max_partition_fetch_bytes": 1, "key_deserializer": NotePosition()}
        with self._cluster.consumer({key.partition: offset}, **options) as consumer:
            next(read_one_by_one(consumer, key, offset + 2), None)
        if offset in positions:
            raise TopicUnusable(
                f"{self._name} has been compacted, and has lost messages before offset {offset + 1:,}; "
                "send the links to a new topic"
            )
