"""One partition's reader: it holds what was fetched, and makes sure that no offset goes missing unseen."""

import logging
from collections import deque
from collections.abc import Iterator
from typing import Any

from kafka import errors
from kafka.protocol.consumer import FetchRequest, ListOffsetsRequest

from .cluster import Cluster, check
from .records import Batch, Run, Unreadable, read_runs, split_batches
from .settings import KafkaSettings, TopicUnusable

log = logging.getLogger(__name__)

READ_COMMITTED = 1
NO_EPOCH = -1
_EARLIEST, _LATEST = -2, -1


def accept_gap(settings: KafkaSettings, what: str) -> None:
    """Events were lost from the topic: stop, unless the operator has accepted that."""
    if not settings.accept_gap:
        raise TopicUnusable(
            f"{what}; pass --accept-gap to go on from what it holds now, "
            "or use a data folder that matches it (a newer backup, or an empty one for a complete topic)"
        )
    log.warning("%s; going on from what it holds now, as --accept-gap allows", what)


class Partition:
    def __init__(self, settings: KafkaSettings, index: int, offset: int, epoch: int) -> None:
        self.index = index
        self.offset = offset
        """The next offset to hand out."""
        self.epoch = epoch
        """The leader epoch of the message before `offset`. By it the broker tells a rewritten log."""
        self.end = offset
        """The offset after the last committed message, when the broker last said."""
        self.batches: deque[Batch] = deque()
        self.is_proven = False
        self._settings = settings
        self._name = f"partition {index} of the topic {settings.topic!r}"
        self._aborted: set[int] = set()
        self._runs: Iterator[Run] | None = None

    @property
    def is_starved(self) -> bool:
        """Whether it has more to give, but none of that is at hand."""
        return not self.batches and self.offset < self.end

    async def locate(self, cluster: Cluster, leader: int) -> None:
        """Learn where the partition ends, and check that it still begins early enough."""
        start = await self._list_offset(cluster, leader, _EARLIEST)
        self.end = await self._list_offset(cluster, leader, _LATEST)
        if self.offset < start:
            accept_gap(
                self._settings,
                f"{self._name} no longer holds the unread offsets {self.offset:,} to {start - 1:,}",
            )
            self.offset, self.epoch = start, NO_EPOCH

    def request(self, max_bytes: int) -> Any:
        return FetchRequest.FetchTopic.FetchPartition(
            partition=self.index,
            fetch_offset=self.offset,
            last_fetched_epoch=self.epoch,
            partition_max_bytes=max_bytes,
        )

    def receive(self, answer: Any) -> None:
        """Take the broker's answer to `request`."""
        if (
            answer.error_code == errors.OffsetOutOfRangeError.errno
            and self.offset > self.end
            and not self.is_proven
        ):
            return self._cut_back(self.end)
        # Any other offset out of range leads to a new connection, and so through `locate`.
        check(answer.error_code)
        if answer.diverging_epoch and answer.diverging_epoch.end_offset >= 0:
            return self._cut_back(min(answer.diverging_epoch.end_offset, self.offset))
        self.end, self.is_proven = answer.last_stable_offset, True
        try:
            self.batches.extend(split_batches(answer.records or b""))
        except Unreadable as error:
            raise TopicUnusable(
                f"in {self._name}, {error}; mend the broker's log, or use a new topic"
            ) from None
        self._check_contiguous()
        self._aborted = self._find_aborted(answer.aborted_transactions or ())

    def take(self) -> Run:
        """Hand out the next messages of the first batch, and move past them."""
        batch = self.batches[0]
        if batch.is_marker or batch.first in self._aborted:
            run = Run([], (), batch.end, len(batch.body))
        else:
            self._runs = self._runs or read_runs(batch, self.offset)
            run = next(self._runs)
        self.offset, self.epoch = run.end, batch.epoch
        if run.end == batch.end:
            self.batches.popleft()
            self._runs = None
        return run

    def _cut_back(self, end: int) -> None:
        accept_gap(
            self._settings,
            f"{self._name} was cut back to offset {end:,}, though it had been read up to {self.offset:,}",
        )
        self.offset, self.epoch = end, NO_EPOCH

    def _check_contiguous(self) -> None:
        """Only compaction leaves holes between offsets, and they stay when it is switched off again."""
        expected = self.offset
        for batch in self.batches:
            if batch.first > expected or batch.count != batch.end - batch.first:
                raise TopicUnusable(
                    f"{self._name} has been compacted, and has lost messages after offset {expected:,}; "
                    "send the links to a new topic"
                )
            expected = batch.end

    def _find_aborted(self, transactions: Any) -> set[int]:
        """The first offsets of the batches at hand that lie between an aborted start and its marker."""
        starts = sorted(((t.first_offset, t.producer_id) for t in transactions), reverse=True)
        producers, aborted = set(), set()
        for batch in self.batches if starts else ():
            while starts and starts[-1][0] < batch.end:
                producers.add(starts.pop()[1])
            if batch.is_marker:
                producers.discard(batch.producer)
            elif batch.is_transactional and batch.producer in producers:
                aborted.add(batch.first)
        return aborted

    async def _list_offset(self, cluster: Cluster, leader: int, which: int) -> int:
        topic = ListOffsetsRequest.ListOffsetsTopic
        wanted = topic.ListOffsetsPartition(partition_index=self.index, timestamp=which)
        request = ListOffsetsRequest(
            replica_id=-1,
            isolation_level=READ_COMMITTED,
            topics=[topic(name=self._settings.topic, partitions=[wanted])],
            max_version=7,
        )
        (answer,) = (await cluster.send(request, leader)).topics[0].partitions
        check(answer.error_code)
        return int(answer.offset)
