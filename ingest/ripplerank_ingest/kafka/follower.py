"""Follows a topic from a stored position, through outages, and never skips a message in silence."""

import logging
import time
from contextlib import suppress

import msgspec
from kafka.errors import KafkaError

from .cluster import explain
from .options import client_options
from .records import Run
from .session import FETCH_BYTES, Session
from .settings import KafkaSettings, Position, TopicUnusable

__all__ = ["Fetch", "Follower", "Position"]

log = logging.getLogger(__name__)

_FIRST_RETRY_S, _LAST_RETRY_S = 0.02, 1.0
_LAST_COMMIT_S = 0.5


class Fetch(msgspec.Struct):
    """Some messages, in the order in which to apply them. With none, the position may still have moved."""

    values: list[bytes]
    """Tombstones, empty messages and those of aborted transactions are left out."""
    position: Position
    """The position after these values. It has no offsets until one is stored or the topic has been seen."""
    lag: int
    """The offsets that remain after `position`."""
    oldest_timestamp_s: float | None
    caught_up: bool
    """Whether the position has reached the end offsets seen at first connection."""
    connected: bool
    runs: list[tuple[int, Run]] = []
    """The same messages, with their partitions and offsets."""

    def origin(self, index: int) -> tuple[int, int]:
        """The partition and offset of `values[index]`."""
        for partition, run in self.runs:
            if index < len(run.offsets):
                return partition, run.offsets[index]
            index -= len(run.offsets)
        raise IndexError(index)

    def oversized(self) -> list[tuple[int, int]]:
        """The partition and offset of each message that was left out for being above the limit."""
        return [(partition, offset) for partition, run in self.runs for offset in run.oversized]


class Follower:
    """Reads every partition of a topic. It has no thread: all its work is done inside `poll`."""

    def __init__(self, settings: KafkaSettings, position: Position | None) -> None:
        """Does not block. Raises `TopicUnusable` for settings that cannot work."""
        client_options(settings)
        self._settings = settings
        self._position = position if position and position.offsets else None
        self._reported: Position | None = None
        self._session: Session | None = None
        self._goal: dict[int, int] | None = None
        self._caught_up = False
        self._lag = 0
        self._retry_at = 0.0
        self._retry_s = _FIRST_RETRY_S
        self._said_down = False
        self._shown = self._fetch([], None)

    def poll(self, timeout_s: float) -> Fetch:
        """Return as soon as there is anything new, with up to about 4 MB, or else after `timeout_s`.

        For one thread only. Raises `TopicUnusable`; an outage gives empty fetches that are not `connected`.
        """
        deadline = time.monotonic() + timeout_s
        while True:
            fetch = self._take()
            remaining_s = deadline - time.monotonic()
            if fetch != self._shown or remaining_s <= 0:
                break
            self._advance(remaining_s)
        if fetch == self._shown:
            self._advance(0)
            fetch = self._take()
        self._shown = msgspec.structs.replace(fetch, values=[], runs=[], oldest_timestamp_s=None)
        return fetch

    def report(self, position: Position) -> None:
        """Say, from any thread, what has been stored. It is committed to the group now and then."""
        self._reported = position

    def close(self) -> None:
        """Call it from the polling thread, or once that has stopped polling."""
        if self._session:
            with suppress(KafkaError):
                self._session.commit_now(_LAST_COMMIT_S)
            self._session.close()
            self._session = None

    def _advance(self, timeout_s: float) -> None:
        if not self._session:
            wait_s = self._retry_at - time.monotonic()
            if wait_s > 0:
                return time.sleep(min(wait_s, timeout_s))
            self._session = Session(self._settings, self._position, lambda: self._reported)
        try:
            self._session.advance(timeout_s)
        except (KafkaError, OSError, TopicUnusable) as error:
            self._session.close()
            self._session = None
            self._back_off(explain(error, self._settings))

    def _back_off(self, problem: Exception) -> None:
        if isinstance(problem, TopicUnusable):
            raise problem from None
        # A new leader or partition also ends a session, and is over by the second try. That is no outage.
        if self._retry_s > 8 * _FIRST_RETRY_S and not self._said_down:
            log.warning("%s. Lookups go on, and so will ingest once it answers", problem)
            self._said_down = True
        self._retry_at = time.monotonic() + self._retry_s
        self._retry_s = min(2 * self._retry_s, _LAST_RETRY_S)

    def _take(self) -> Fetch:
        session = self._session
        if not (session and session.partitions):
            return self._fetch([], None)
        if self._goal is None:
            self._goal = {index: partition.end for index, partition in session.partitions.items()}
        runs, size, oldest_ms = [], 0, None
        while size < FETCH_BYTES and (partition := session.next_partition()):
            oldest_ms = oldest_ms or partition.batches[0].timestamp_ms
            run = partition.take()
            self._blank_skipped(partition.index, run)
            runs.append((partition.index, run))
            size += run.size
        self._position = session.position()
        self._lag = sum(max(partition.end - partition.offset, 0) for partition in session.partitions.values())
        if session.is_proven:
            self._note_progress(session, self._goal)
        return self._fetch(runs, oldest_ms / 1000 if oldest_ms and oldest_ms > 0 else None)

    def _blank_skipped(self, index: int, run: Run) -> None:
        for partition, offset in self._settings.skip_offsets:
            if partition == index and offset in run.offsets:
                run.values[run.offsets.index(offset)] = b""
                log.warning("Left out offset %d of partition %d, as --skip-offset asks.", offset, index)

    def _note_progress(self, session: Session, goal: dict[int, int]) -> None:
        self._retry_s = _FIRST_RETRY_S
        if self._said_down:
            log.info("connected to Kafka at %s", self._settings.servers)
            self._said_down = False
        self._caught_up = self._caught_up or all(
            partition.offset >= min(goal.get(index, 0), partition.end)
            for index, partition in session.partitions.items()
        )

    def _fetch(self, runs: list[tuple[int, Run]], oldest_timestamp_s: float | None) -> Fetch:
        values = []
        for _, run in runs:
            values += run.values
        position = self._position or Position(self._settings.topic, None, {})
        connected = bool(self._session and self._session.partitions)
        return Fetch(values, position, self._lag, oldest_timestamp_s, self._caught_up, connected, runs)
