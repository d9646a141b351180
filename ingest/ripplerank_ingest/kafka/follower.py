"""Follows a topic with a consumer in a child process, whose memory is capped.

kafka-python spends a whole core on small messages, and unpacks a compressed batch whole, however large it turns
out. In a process of its own, it neither competes with the scorer for the GIL nor takes the scorer down.
"""

import bisect
import gc
import logging
import os
import time
from contextlib import suppress

from ..worker import OUT_OF_MEMORY_STATUS, Killed, OverMemory, OverTime, Worker, call_kept, keep
from .fetch import Fetch
from .options import client_options
from .settings import NO_EPOCH, BrokerUnreachable, KafkaSettings, Position, TopicUnusable

log = logging.getLogger(__name__)

MAX_MEMORY_BYTES = 1024 * 1024 * 1024
_MAX_MEMORY_FACTOR = 8
_MAX_CALL_S = 300
_RESTART_S = 0.5


class Follower:
    """For one thread, apart from `report`. The process starts at the first `poll`."""

    def __init__(
        self, settings: KafkaSettings, position: Position | None, max_memory_bytes: int = MAX_MEMORY_BYTES
    ) -> None:
        """Does not block. Raises `TopicUnusable` for settings that cannot work."""
        client_options(settings)
        self._settings = settings
        self._max_memory_bytes = max_memory_bytes
        self._last = Fetch(position if position and position.offsets else Position(settings.topic, None, {}))
        self._stored: Position | None = None
        self._worker: Worker | None = None
        self._polls_under_way = 0
        self._out_of_memory_at: Position | None = None
        self._memory_factor = 1

    def poll(self, timeout_s: float) -> Fetch:
        """As `Reader.poll`. If the process has died, the fetch is not `connected`, and the next starts another."""
        last = self._last
        try:
            self._last = self._receive(timeout_s)
        except (OverMemory, OverTime) as error:
            self._worker, self._polls_under_way = None, 0
            self._last = Fetch(last.position, last.lag, last.caught_up, False, last.brokers)
            if isinstance(error, Killed | OverTime):
                log.warning("The Kafka consumer's process was killed or got stuck. A new one takes over.")
                time.sleep(_RESTART_S)
            else:
                # If the search is cut short, it is made again when the same batch ends the next process.
                with suppress(BrokerUnreachable, Killed, OverTime):
                    self._recover_from_lack_of_memory()
        return self._last

    def report(self, position: Position) -> None:
        """Say what has been stored. It is committed to the group now and then."""
        self._stored = position

    def close(self) -> None:
        """Commit to the group once more, and end the process."""
        if worker := self._worker:
            with worker, suppress(OverMemory, OverTime, TopicUnusable):
                for _ in range(self._polls_under_way):
                    worker.receive()
                worker.call(call_kept, "close", self._stored)
        self._worker, self._polls_under_way = None, 0

    def _receive(self, timeout_s: float) -> Fetch:
        if not self._worker:
            self._worker = Worker(_MAX_CALL_S, self._max_memory_bytes * self._memory_factor)
            self._worker.call(
                keep, _new_reader, self._settings, self._last, self._out_of_memory_at is not None
            )
        # As long as messages come, the process reads on while its last answer is being received.
        while self._polls_under_way < (2 if self._last.lines else 1):
            self._worker.send(call_kept, "poll", timeout_s, self._stored)
            self._polls_under_way += 1
        self._polls_under_way -= 1
        fetch: Fetch = self._worker.receive()
        return fetch

    def _recover_from_lack_of_memory(self) -> None:
        """Reject each partition's next batch if it cannot be unpacked even with a whole process to itself.

        If none is to blame, the batch lies further on, and the next process reads one by one to stop at it.
        """
        fetch, before = self._last, self._last.position
        fetch.position = Position(before.topic, before.topic_id, dict(before.offsets), dict(before.epochs))
        reason = (
            f"the message's batch takes more than {self._max_memory_bytes >> 20:,} MiB of memory to unpack"
        )
        with Worker(_MAX_CALL_S, self._max_memory_bytes) as worker:
            for index, offset in before.offsets.items():
                if lost := range(offset, self._next_readable(worker, index, offset)):
                    log.warning(
                        "Rejected offsets %d to %d of partition %d: %s.", offset, lost[-1], index, reason
                    )
                    fetch.rejected.append((index, lost, reason))
                    fetch.position.offsets[index], fetch.position.epochs[index] = lost.stop, NO_EPOCH
        # Failing twice in one place means that the partitions' next batches fit singly, but not together.
        is_stuck = not fetch.rejected and self._out_of_memory_at == before
        if is_stuck and self._memory_factor == _MAX_MEMORY_FACTOR:
            raise TopicUnusable(
                f"the next batches of the topic {before.topic!r} do not fit in memory together; "
                "send the links to a new topic, in smaller batches"
            )
        self._memory_factor *= 2 if is_stuck else 1
        self._out_of_memory_at = fetch.position

    def _next_readable(self, worker: Worker, index: int, start: int) -> int:
        """The first offset from `start` on whose batch can be unpacked.

        The library does not say where a batch ends, and each failed attempt takes about a second. So the steps
        grow by half, and the last one is bisected.
        """

        def is_readable(offset: int) -> bool:
            spare_bytes = self._max_memory_bytes // 2
            try:
                worker.call(_try_reading, self._settings, self._last.brokers, index, offset, spare_bytes)
            except Killed:
                raise
            except OverMemory:
                return False
            return True

        low = high = start
        while not is_readable(high):
            low, high = high + 1, high + max(1, (high - start) // 2)
        return low + bisect.bisect_left(range(low, high), True, key=is_readable)


# The rest runs in the child process, which alone loads kafka-python.


def _new_reader(settings: KafkaSettings, last: Fetch, one_by_one: bool) -> object:
    from .reader import Reader

    reader = Reader(settings, last, one_by_one=one_by_one)
    logging.getLogger("kafka").addHandler(_EndAtMemoryError())
    # Each message makes several objects and no cycles, which the collector would search over and over.
    gc.freeze()
    gc.set_threshold(20_000)
    return reader


def _try_reading(settings: KafkaSettings, brokers: str, index: int, offset: int, spare_bytes: int) -> None:
    from .reader import try_reading

    logging.getLogger("kafka").addHandler(_EndAtMemoryError())
    try_reading(settings, brokers, index, offset, spare_bytes)


class _EndAtMemoryError(logging.Handler):
    """The library's network thread only logs a `MemoryError`, and would fetch the same batch for ever."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and isinstance(record.exc_info[1], MemoryError):
            os._exit(OUT_OF_MEMORY_STATUS)
