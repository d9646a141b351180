"""Reads a topic through outages, and packs its messages. `follower` runs this in a child process."""

import gc
import logging
import time
from collections.abc import Sequence
from contextlib import closing
from itertools import repeat
from operator import attrgetter

from kafka import OffsetSpec, TopicPartition, errors

from ..limits import MAX_MESSAGE_BYTES
from .cluster import Cluster
from .failures import explain
from .fetch import Fetch
from .partition import Record, read_one_by_one
from .session import MAX_POLL_RECORDS, Session, value_size
from .settings import BrokerUnreachable, KafkaSettings, Position, TopicUnusable

log = logging.getLogger(__name__)

_MIN_RETRY_S, _MAX_RETRY_S = 0.02, 1.0
_OUTAGE_S = 1.0
_TOO_LARGE = f"the message is larger than the limit of {MAX_MESSAGE_BYTES >> 20} MiB"
# The consumer raises KeyError for a partition that has just vanished with its topic.
_FAILURES = (errors.KafkaError, BrokerUnreachable, OSError, KeyError)


class Reader:
    def __init__(self, settings: KafkaSettings, last: Fetch, *, one_by_one: bool = False) -> None:
        """Go on after `last`. With `one_by_one`, read single messages for a while, to stop right at a fault."""
        self._settings = settings
        self._last = last
        self._single_reads = MAX_POLL_RECORDS if one_by_one else 0
        self._session: Session | None = None
        self._goal: dict[int, int] = {}
        self._failing_since: float | None = None
        self._has_warned = False

    def poll(self, timeout_s: float, stored: Position | None = None) -> Fetch:
        """About a megabyte of messages, or none after `timeout_s`. Connecting can take a few seconds more.

        Raises `TopicUnusable`. An outage gives empty fetches that are not `connected`.
        """
        started, last = time.monotonic(), self._last
        try:
            if self._session:
                if stored:
                    self._session.commit(stored)
                stretches = self._session.read(timeout_s, 1 if self._single_reads else MAX_POLL_RECORDS)
                self._single_reads -= bool(self._single_reads and stretches)
                self._note_success()
            else:
                self._session, stretches = Session(self._settings, last.position, last.brokers), []
            self._last = self._pack(self._session, stretches)
        except errors.CorruptRecordError as error:
            raise TopicUnusable(
                f"the topic {self._settings.topic!r} is damaged ({error}); fix the broker's log, or use a new topic"
            ) from None
        except _FAILURES as error:
            self.close()
            self._note_failure(explain(error, self._settings), started)
            self._last = Fetch(last.position, last.lag, last.caught_up, False, last.brokers)
        return self._last

    def close(self, stored: Position | None = None) -> None:
        session, self._session = self._session, None
        if session:
            if stored:
                session.commit(stored, is_last=True)
            session.close()

    def _note_success(self) -> None:
        if self._has_warned:
            log.info("connected to Kafka at %s", self._settings.servers)
        self._failing_since, self._has_warned = None, False

    def _note_failure(self, problem: Exception, started: float) -> None:
        if isinstance(problem, TopicUnusable):
            raise problem from None
        self._failing_since = self._failing_since or started
        failing_s = time.monotonic() - self._failing_since
        # A new leader or partition also ends a session, but the next one starts at once. That is no outage.
        if failing_s > _OUTAGE_S and not self._has_warned:
            log.warning("%s. Lookups go on, and so will ingest once it answers", problem)
            self._has_warned = True
        time.sleep(min(max(failing_s / 8, _MIN_RETRY_S), _MAX_RETRY_S))

    def _pack(self, session: Session, stretches: list[list[Record]]) -> Fetch:
        partitions = session.partitions.items()
        self._goal = self._goal or {index: partition.end for index, partition in partitions}
        lag = sum(max(partition.end - partition.offset, 0) for _, partition in partitions)
        caught_up = self._last.caught_up or all(
            partition.offset >= min(self._goal.get(index, 0), partition.end)
            for index, partition in partitions
        )
        fetch = Fetch(session.position(), lag, caught_up, True, session.cluster.brokers)
        values: list[bytes] = []
        # Each pass over the messages is a `map`, as a loop in Python would add a tenth to the consumer's time.
        for records in stretches:
            index, sizes = records[0].partition, list(map(value_size, records))
            offsets: Sequence[int] = range(records[0].offset, records[-1].offset + 1)
            is_plain = len(offsets) == len(records) and min(sizes) > 0 and max(sizes) <= MAX_MESSAGE_BYTES
            if not is_plain or self._settings.skip_offsets:
                records = [record for record in records if self._is_wanted(record, fetch)]
                offsets = [record.offset for record in records]
            fetch.offsets.append((index, offsets))
            values += map(bytes.removesuffix, map(attrgetter("value"), records), repeat(b"\n"), strict=False)
        fetch.lines, fetch.sizes = b"\n".join(values), list(map(len, values))
        if stretches and stretches[0][0].timestamp > 0:
            fetch.oldest_timestamp_s = stretches[0][0].timestamp / 1000
        return fetch

    def _is_wanted(self, record: Record, fetch: Fetch) -> bool:
        index, offset = record.partition, record.offset
        if (index, offset) in self._settings.skip_offsets:
            log.warning("Left out offset %d of partition %d, as --skip-offset asks.", offset, index)
        elif record.serialized_value_size > MAX_MESSAGE_BYTES:
            fetch.rejected.append((index, range(offset, offset + 1), _TOO_LARGE))
        else:
            return bool(record.value)
        return False


def try_reading(settings: KafkaSettings, brokers: str, index: int, offset: int, spare_bytes: int) -> None:
    """Unpack the batch with the first message from this offset on, to see whether it fits in memory."""
    gc.collect()
    try:
        bytes(spare_bytes)
    except MemoryError:
        # The batch would get the blame for a shortage that it has no part in.
        raise TopicUnusable(f"the Kafka consumer cannot get {spare_bytes >> 20:,} MiB of memory") from None
    try:
        with closing(Cluster(settings, brokers)) as cluster, cluster.consumer({index: offset}) as consumer:
            end = cluster.offsets([index], OffsetSpec.LATEST)[index]
            next(read_one_by_one(consumer, TopicPartition(settings.topic, index), end), None)
    except _FAILURES as error:
        raise explain(error, settings) from None
