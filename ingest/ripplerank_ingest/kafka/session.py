"""A follower's time between two outages: its connections, its partitions, and the fetches under way."""

import logging
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from kafka import errors
from kafka.protocol.consumer import FetchRequest

from .cluster import Cluster, Topic, check
from .partition import NO_EPOCH, READ_COMMITTED, Partition, accept_gap
from .settings import KafkaSettings, Position

log = logging.getLogger(__name__)

FETCH_BYTES = 4 * 1024 * 1024
_MIN_PARTITION_BYTES = 256 * 1024
_IDLE_FETCH_MS = 500
_INSPECT_EVERY_S = 1.0
_COMMIT_EVERY_S = 2.0
# From this version on a fetch names the topic by its id, so a recreated topic cannot answer it.
_FETCH_VERSION = 13


class Session:
    """Its methods raise what `Cluster` does, and after that only `close` is of use."""

    def __init__(
        self, settings: KafkaSettings, position: Position | None, reported: Callable[[], Position | None]
    ) -> None:
        self.partitions: dict[int, Partition] = {}
        """Empty until connected."""
        self._settings = settings
        self._start = position
        self._reported = reported
        self._committed: Position | None = None
        self._cluster = Cluster(settings)
        self._topic = Topic(None, {})
        self._fetches: dict[int, Any] = {}
        self._inspecting = self._cluster.start(self._keep_inspecting())
        self._cluster.start(self._keep_committing())

    @property
    def is_proven(self) -> bool:
        """Whether the broker has accepted a fetch from the position in every partition."""
        return all(partition.is_proven for partition in self.partitions.values())

    def position(self) -> Position:
        return Position(
            self._settings.topic,
            _id_of(self._topic),
            {index: partition.offset for index, partition in self.partitions.items()},
            {index: partition.epoch for index, partition in self.partitions.items()},
        )

    def next_partition(self) -> Partition | None:
        """The partition with the oldest batch at hand, or None if an older one may be yet to come.

        When partitions are added, a domain's events move from one to another. Reading by time keeps them in
        order for a node that is behind, or that replays the topic from its start.
        """
        oldest = None
        for partition in self.partitions.values():
            if partition.is_starved:
                return None
            if partition.batches and (
                oldest is None or partition.batches[0].timestamp_ms < oldest.batches[0].timestamp_ms
            ):
                oldest = partition
        return oldest

    def advance(self, timeout_s: float) -> None:
        """Ask for what is missing, wait for news at most this long, and take in the answers."""
        self._request()
        self._cluster.turn(timeout_s)
        if self._inspecting.is_done:
            raise self._inspecting.exception
        for leader in [leader for leader, future in self._fetches.items() if future.is_done]:
            future = self._fetches.pop(leader)
            if future.failed():
                raise future.exception
            check(future.value.error_code)
            for topic in future.value.responses:
                for answer in topic.partitions:
                    self.partitions[answer.partition_index].receive(answer)

    def commit_now(self, timeout_s: float) -> None:
        self._cluster.run(self._commit(), timeout_s)

    def close(self) -> None:
        self._cluster.close()

    def _request(self) -> None:
        led = defaultdict(list)
        for index, partition in self.partitions.items():
            led[self._topic.leaders[index]].append(partition)
        for leader, partitions in led.items():
            empty = [partition for partition in partitions if not partition.batches]
            # A broker answers in order, so a fetch that it may hold back must cover all its partitions.
            due = len(empty) == len(partitions) or any(partition.is_starved for partition in empty)
            if due and leader not in self._fetches:
                self._fetches[leader] = self._cluster.send(self._fetch_request(empty), leader)

    def _fetch_request(self, partitions: list[Partition]) -> Any:
        share = max(FETCH_BYTES // len(self.partitions), _MIN_PARTITION_BYTES)
        topic = FetchRequest.FetchTopic(
            topic=self._settings.topic,
            topic_id=self._topic.id,
            partitions=[partition.request(share) for partition in partitions],
        )
        return FetchRequest(
            max_wait_ms=_IDLE_FETCH_MS if all(partition.is_proven for partition in partitions) else 0,
            min_bytes=1,
            max_bytes=FETCH_BYTES,
            isolation_level=READ_COMMITTED,
            topics=[topic],
            max_version=_FETCH_VERSION,
        )

    async def _keep_inspecting(self) -> None:
        topic = await self._cluster.topic(create=self._start is None)
        start = self._resume(topic)
        partitions = {}
        for index, leader in topic.leaders.items():
            offset, epoch = start.offsets.get(index, 0), start.epochs.get(index, NO_EPOCH)
            partitions[index] = Partition(self._settings, index, offset, epoch)
            await partitions[index].locate(self._cluster, leader)
        self._topic, self.partitions = topic, partitions
        while await self._cluster.topic(create=False) == topic:
            await self._cluster.sleep(_INSPECT_EVERY_S)
        raise errors.StaleMetadata("the topic's partitions or their leaders have changed")

    def _resume(self, topic: Topic) -> Position:
        """The position to go on from: the stored one, if it is a position in this very topic."""
        name, start = self._settings.topic, self._start
        if start and start.topic != name:
            accept_gap(self._settings, f"this data folder follows the topic {start.topic!r}, not {name!r}")
        elif start and (start.topic_id not in (None, _id_of(topic)) or start.offsets.keys() - topic.leaders):
            accept_gap(self._settings, f"the topic {name!r} has been deleted and created again")
        elif start:
            return start
        return Position(name, None, {})

    async def _keep_committing(self) -> None:
        while True:
            await self._cluster.sleep(_COMMIT_EVERY_S)
            await self._commit()

    async def _commit(self) -> None:
        position = self._reported()
        if self.partitions and position and position.offsets and position != self._committed:
            try:
                await self._cluster.commit(position.offsets)
                self._committed = position
            except errors.KafkaError as error:
                # The group is only a display, so following goes on without it.
                log.debug("could not commit offsets to the group: %s", error)


def _id_of(topic: Topic) -> str | None:
    return str(topic.id) if topic.id else None
