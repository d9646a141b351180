"""The consumer from one connection until the next outage, or the next change to the topic."""

import math
import time
from contextlib import ExitStack, closing, suppress
from operator import attrgetter

from kafka import KafkaConsumer, OffsetAndMetadata, OffsetSpec, TopicPartition, errors

from .cluster import Cluster
from .partition import Partition, Record, accept_gap
from .settings import NO_EPOCH, KafkaSettings, Position

MAX_POLL_RECORDS = 2_000
_POLL_BYTES = 1024 * 1024
_FETCH_BYTES = 4 * 1024 * 1024
_INSPECT_EVERY_S = 1.0
_TOPIC_ID_MAX_AGE_S = 0.1
_COMMIT_EVERY_S = 2.0
# A broker has one fetch of ours at a time. While it holds one for idle partitions, the busy ones wait.
_ONE_PARTITION_WAIT_MS, _MANY_PARTITIONS_WAIT_MS = 500, 20

value_size = attrgetter("serialized_value_size")


class Session:
    """Its calls block, and raise what `Cluster` does. After that only `close` is of use."""

    def __init__(self, settings: KafkaSettings, position: Position, brokers: str) -> None:
        with ExitStack() as clients:
            self.cluster = cluster = clients.enter_context(closing(Cluster(settings, brokers)))
            self._topic = topic = cluster.topic(create=not position.offsets)
            cluster.check_configs()
            position = self._resume(position)
            starts = cluster.offsets(topic.epochs, OffsetSpec.EARLIEST)
            self.partitions: dict[int, Partition] = {}
            for index, end in sorted(cluster.offsets(topic.epochs, OffsetSpec.LATEST).items()):
                offset, epoch = position.offsets.get(index, 0), position.epochs.get(index, NO_EPOCH)
                self.partitions[index] = partition = Partition(cluster, index, offset, epoch)
                partition.check_position(starts[index], end, topic.epochs[index])
                partition.end = end
            self._wait_ms = _ONE_PARTITION_WAIT_MS if len(topic.epochs) == 1 else _MANY_PARTITIONS_WAIT_MS
            self._consumer = clients.enter_context(
                cluster.consumer(
                    self.position().offsets,
                    fetch_max_bytes=_FETCH_BYTES,
                    max_partition_fetch_bytes=_FETCH_BYTES,
                    fetch_max_wait_ms=self._wait_ms,
                )
            )
            self._group = clients.enter_context(
                KafkaConsumer(**cluster.options, group_id=settings.group, enable_auto_commit=False)
            )
            self._clients = clients.pop_all()
        self._poll_records = 1
        self._inspected_at = self._identified_at = self._committed_at = time.monotonic()

    def close(self) -> None:
        self._clients.close()

    def position(self) -> Position:
        return Position(
            self.cluster.settings.topic,
            self._topic.id,
            {index: partition.offset for index, partition in self.partitions.items()},
            {index: partition.epoch for index, partition in self.partitions.items()},
        )

    def read(self, timeout_s: float, max_records: int) -> list[list[Record]]:
        """The next messages by time, in stretches from one partition each. It waits if there are none."""
        wanted = min(max_records, self._poll_records)
        count, now = self._fetch(timeout_s, wanted), time.monotonic()
        is_burst = count == wanted and all(one.offset >= one.end for one in self.partitions.values())
        # The order across partitions needs to know where each of them ends, and so does the lag of a new burst.
        if is_burst or (count and len(self.partitions) > 1):
            self._update_ends()
        # A fetch names the topic without its id, so a topic that was created again would answer it.
        if count and now - self._identified_at > _TOPIC_ID_MAX_AGE_S:
            self._check_topic()
        if now - self._inspected_at > _INSPECT_EVERY_S:
            self._check_topic()
            self.cluster.check_configs()
            self._update_ends()
            self._inspected_at = time.monotonic()
        return self._merge()

    def commit(self, stored: Position, *, is_last: bool = False) -> None:
        """Show a position as the group's progress, now and then. Only lag tools read it, so it may fail."""
        if is_last or time.monotonic() - self._committed_at > _COMMIT_EVERY_S:
            self._committed_at = time.monotonic()
            offsets = {
                TopicPartition(stored.topic, index): OffsetAndMetadata(offset)
                for index, offset in stored.offsets.items()
            }
            with suppress(errors.KafkaError):
                if is_last:
                    self._group.commit(offsets, timeout_ms=500)
                else:
                    self._group.commit_async(offsets)

    def _resume(self, stored: Position) -> Position:
        """The position to go on from: the stored one, if it is a position in this very topic."""
        settings, name = self.cluster.settings, self.cluster.settings.topic
        if stored.topic != name:
            accept_gap(settings, f"this data folder follows the topic {stored.topic!r}, not {name!r}")
        elif stored.topic_id not in (None, self._topic.id) or stored.offsets.keys() - self._topic.epochs:
            accept_gap(settings, f"the topic {name!r} has been deleted and created again")
        else:
            return stored
        return Position(name, None, {})

    def _fetch(self, timeout_s: float, max_records: int) -> int:
        """Give messages to the partitions that hold none. Returns how many arrived."""
        consumer, partitions = self._consumer, self.partitions.values()
        waiting = [partition.key for partition in partitions if partition.records]
        consumer.pause(*waiting)
        consumer.resume(*(partition.key for partition in partitions if not partition.records))
        timeout_ms = min(timeout_s * 1000, self._wait_ms if waiting else math.inf)
        count = size = 0
        while count < max_records and (polled := consumer.poll(timeout_ms, max_records - count)):
            timeout_ms = 0
            for key, records in polled.items():
                if records[-1].leader_epoch > self._topic.epochs[key.partition] > NO_EPOCH:
                    raise errors.StaleMetadata("a partition has a new leader")
                self.partitions[key.partition].add(records)
                count += len(records)
                size += sum(map(value_size, records))
            # A poll that fails after some messages returns them, and leaves the error to the next poll. That
            # one must come before a partition is paused, or is taken to have moved past its last message.
            if len(partitions) == 1 and consumer.position(key) == records[-1].offset + 1:
                break
        if count:
            fitting = _POLL_BYTES * count // max(size, 1)
            self._poll_records = max(1, min(fitting, 4 * max_records, MAX_POLL_RECORDS))
        return count

    def _merge(self) -> list[list[Record]]:
        """Take the oldest messages at hand, for as long as no older one can be on its way.

        When partitions are added, a domain's events move from one to another. Reading by time keeps them in
        order for a node that is behind, or that replays the topic from its start.
        """
        stretches: list[list[Record]] = []
        holding = [partition for partition in self.partitions.values() if partition.records]
        emptied = [partition for partition in self.partitions.values() if not partition.records]
        while True:
            for partition in emptied:
                # The consumer has also passed the markers and aborted messages after the last message.
                partition.offset = self._consumer.position(partition.key)
            if not holding or any(partition.offset < partition.end for partition in emptied):
                return stretches
            holding.sort(key=lambda partition: partition.records[0].timestamp)
            oldest, count = holding[0], len(holding[0].records)
            if len(holding) > 1:
                until = holding[1].records[0].timestamp
                count = next(
                    (n for n, record in enumerate(oldest.records) if record.timestamp > until), count
                )
            stretches.append(oldest.take(count))
            emptied = [] if oldest.records else [holding.pop(0)]

    def _check_topic(self) -> None:
        self._identified_at = time.monotonic()
        if self.cluster.topic() != self._topic:
            raise errors.StaleMetadata("the topic, its partitions or their leaders have changed")

    def _update_ends(self) -> None:
        for index, end in self.cluster.offsets(self.partitions, OffsetSpec.LATEST).items():
            self.partitions[index].end = end
