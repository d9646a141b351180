"""Packs checked events into messages, and waits until the broker has them."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from typing import Any

from kafka import KafkaProducer, errors

from .cluster import MAX_BATCH_BYTES, Cluster
from .failures import explain
from .options import client_options
from .settings import BrokerUnreachable, KafkaSettings, NotDelivered, TopicUnusable

log = logging.getLogger(__name__)

Keyed = tuple[str, bytes]
"""An event's source domain, and its line of JSON without the line's end."""

_MIN_PACKED_BYTES, _MAX_PACKED_BYTES = 1024, 512 * 1024
_FIRST_CHECK_S, _NEXT_CHECK_S, _MAX_WAIT_S = 1.5, 5.0, 120.0
_TOO_LARGE = (errors.MessageSizeTooLargeError, errors.RecordListTooLargeError)
# Clusters differ in how they say that they lack a codec. A broker that cannot load zstd gives the last.
_NO_ZSTD = (
    errors.UnsupportedCompressionTypeError,
    errors.UnsupportedForMessageFormatError,
    errors.UnknownError,
)


class _AbandoningProducer(KafkaProducer):  # type: ignore[misc]
    def flush(self, timeout: float | None = None) -> None:
        """`close` calls this first. If it raised, `close` would not get as far as dropping what is unsent."""
        with suppress(errors.KafkaTimeoutError):
            super().flush(timeout)


class Writer:
    """Thread safe. It connects, and creates a missing topic, at the first write and after a failed one."""

    def __init__(self, settings: KafkaSettings) -> None:
        client_options(settings)
        self._settings = settings
        self._lock = threading.Lock()
        self._client: KafkaProducer | None = None
        self._brokers = ""
        self._packed_bytes = _MAX_PACKED_BYTES
        self._compression: str | None = "zstd"

    def write(self, events: Sequence[Keyed]) -> dict[int, int]:
        """Return the next offset after these events in each partition that they went to.

        Raises `BrokerUnreachable` after about five seconds of an outage, or `NotDelivered` for a refusal.
        """
        while True:
            client, sent = None, list[tuple[bytes, Any]]()
            try:
                client = self._connected()
                return self._send(client, events, sent)
            except (errors.KafkaError, OSError, BrokerUnreachable, TopicUnusable) as error:
                refused = next((value for value, future in sent if future.exception is error), b"")
                self._drop(client)
                if not self._adapt(error, refused):
                    raise self._explain(error) from None

    def close(self) -> None:
        self._drop(self._client)

    def _send(
        self, client: KafkaProducer, events: Sequence[Keyed], sent: list[tuple[bytes, Any]]
    ) -> dict[int, int]:
        """Each message is added to `sent`, with its future."""
        topic = self._settings.topic
        partition = 0 if len(client.partitions_for(topic)) == 1 else None
        for group in [events] if partition == 0 else _by_domain(events):
            for domain, value in _pack(group, self._packed_bytes):
                sent.append((value, client.send(topic, value, domain.encode(), partition=partition)))
                if len(value) > self._packed_bytes:
                    # The topic may refuse so large an event, and then none may overtake it.
                    self._wait(sent[-1][1])
        # `flush` would return normally after a refusal. Only a message's own future tells.
        written = [self._wait(future) for _, future in sent]
        return {message.partition: message.offset + 1 for message in written}

    def _wait(self, future: Any) -> Any:
        """Wait for an acknowledgement while the cluster answers. A quota or a change of leader only delays it."""
        timeout_s, deadline = _FIRST_CHECK_S, time.monotonic() + _MAX_WAIT_S
        while time.monotonic() < deadline:
            with suppress(errors.KafkaTimeoutError):
                return future.get(timeout_s)
            if future.is_done:
                return future.get()
            Cluster(self._settings, self._brokers).close()
            timeout_s = _NEXT_CHECK_S
        raise BrokerUnreachable(
            f"Kafka at {self._settings.servers} answers, but has acknowledged nothing for {_MAX_WAIT_S:.0f} s; "
            "check its quotas, min.insync.replicas and socket.request.max.bytes"
        )

    def _adapt(self, error: Exception, refused: bytes) -> bool:
        """Learn a limit of the cluster from a refused message. Returns whether sending again may work now."""
        if isinstance(error, _TOO_LARGE) and b"\n" in refused and self._packed_bytes > _MIN_PACKED_BYTES:
            self._packed_bytes = max(min(len(refused), self._packed_bytes) // 4, _MIN_PACKED_BYTES)
        elif isinstance(error, _NO_ZSTD) and refused and self._compression:
            log.warning("Kafka refused a message in zstd (%s), so messages are sent uncompressed.", error)
            self._compression = None
        else:
            return False
        return True

    def _explain(self, error: Exception) -> BrokerUnreachable | NotDelivered:
        if isinstance(error, _TOO_LARGE):
            return NotDelivered(
                f"an event is larger than the topic {self._settings.topic!r} allows; "
                f"raise its max.message.bytes to {MAX_BATCH_BYTES}"
            )
        problem = explain(error, self._settings)
        return NotDelivered(str(problem)) if isinstance(problem, TopicUnusable) else problem

    def _connected(self) -> KafkaProducer:
        if client := self._client:
            return client
        # This is outside the lock, so that in an outage callers wait side by side, not one after another.
        with closing(Cluster(self._settings, self._brokers)) as cluster:
            self._brokers = cluster.brokers
            cluster.topic(create=True)
            self._packed_bytes = min(cluster.check_configs() // 2, self._packed_bytes)
        with self._lock:
            self._client = self._client or _AbandoningProducer(
                **cluster.options,
                allow_auto_create_topics=False,
                compression_type=self._compression,
                batch_size=self._packed_bytes,
                max_request_size=MAX_BATCH_BYTES,
                max_block_ms=4_000,
                # `_wait` decides when to give up, however long a quota keeps a message in the queue.
                delivery_timeout_ms=2**31 - 1,
                metadata_max_age_ms=1_000,
                metrics_enabled=False,
            )
            return self._client

    def _drop(self, client: KafkaProducer | None) -> None:
        """Abandon what the client still holds, so that it cannot arrive after events that are sent later."""
        if client:
            if self._client is client:
                self._client = None
            client.close(timeout=0)


def _pack(events: Sequence[Keyed], max_bytes: int) -> Iterator[Keyed]:
    """Join events into messages, in order. A message takes the key of its first event."""
    key, size = "", 0
    lines: list[bytes] = []
    for domain, line in events:
        if lines and size + len(line) > max_bytes:
            yield key, b"\n".join(lines)
            lines, size = [], 0
        if not lines:
            key = domain
        lines.append(line)
        size += len(line) + 1
    if lines:
        yield key, b"\n".join(lines)


def _by_domain(events: Sequence[Keyed]) -> Iterable[Sequence[Keyed]]:
    domains = defaultdict(list)
    for event in events:
        domains[event[0]].append(event)
    return domains.values()
