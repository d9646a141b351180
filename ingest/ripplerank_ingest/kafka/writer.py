"""Packs checked events into messages, and waits until the broker has them."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress

from kafka import KafkaProducer, errors

from .cluster import MAX_BATCH_BYTES, Cluster, explain
from .options import client_options
from .settings import BrokerUnreachable, KafkaSettings, NotDelivered, TopicUnusable

Keyed = tuple[str, bytes]
"""An event's source domain, and its line of JSON without the line's end."""

_MAX_PACKED_BYTES = 512 * 1024
_SILENCE_S = 4.0
_METADATA_AGE_MS = 1_000


class Writer:
    """Thread safe. It connects, and creates a missing topic, at the first write and after a failed one."""

    def __init__(self, settings: KafkaSettings) -> None:
        self._options = client_options(settings)
        self._settings = settings
        self._lock = threading.Lock()
        self._client: KafkaProducer | None = None
        self._packed_bytes = _MAX_PACKED_BYTES

    def write(self, events: Sequence[Keyed]) -> dict[int, int]:
        """Return the next offset after these events in each partition that they went to.

        Raises `BrokerUnreachable` after four seconds without an answer, or `NotDelivered` for a refusal.
        """
        client = None
        try:
            client = self._connected()
            topic, futures = self._settings.topic, []
            partition = 0 if len(client.partitions_for(topic)) == 1 else None
            for group in [events] if partition == 0 else _by_domain(events):
                for domain, value in _pack(group, self._packed_bytes):
                    futures.append(client.send(topic, value, domain.encode(), partition=partition))
                    if len(value) > self._packed_bytes:
                        # The topic may refuse so large an event, and then none may overtake it.
                        futures[-1].get(_SILENCE_S)
            # `flush` would return normally after a refusal. Only a message's own future tells.
            written = [future.get(_SILENCE_S) for future in futures]
        except (errors.KafkaError, OSError, TopicUnusable) as error:
            self._drop(client)
            raise self._explain(error) from None
        return {message.partition: message.offset + 1 for message in written}

    def close(self) -> None:
        self._drop(self._client)

    def _explain(self, error: Exception) -> BrokerUnreachable | NotDelivered:
        if isinstance(error, errors.MessageSizeTooLargeError):
            return NotDelivered(
                f"an event is larger than the topic {self._settings.topic!r} allows; "
                f"raise its max.message.bytes to {MAX_BATCH_BYTES}"
            )
        problem = explain(error, self._settings)
        return NotDelivered(str(problem)) if isinstance(problem, TopicUnusable) else problem

    def _connected(self) -> KafkaProducer:
        if client := self._client:
            return client
        # Outside the lock, so that in an outage callers wait side by side, not one after another.
        with closing(Cluster(self._settings)) as cluster:
            topic = cluster.run(cluster.topic(create=True), _SILENCE_S)
        self._packed_bytes = min(topic.max_message_bytes // 2, _MAX_PACKED_BYTES)
        if not self._lock.acquire(timeout=_SILENCE_S):
            raise BrokerUnreachable(f"Kafka at {self._settings.servers} is slow to answer; try again")
        try:
            self._client = self._client or KafkaProducer(
                **self._options,
                allow_auto_create_topics=False,
                compression_type="zstd",
                batch_size=self._packed_bytes,
                max_request_size=MAX_BATCH_BYTES,
                max_block_ms=_SILENCE_S * 1000,
                bootstrap_timeout_ms=_SILENCE_S * 1000,
                metadata_max_age_ms=_METADATA_AGE_MS,
                reconnect_backoff_max_ms=500,
                metrics_enabled=False,
            )
            return self._client
        finally:
            self._lock.release()

    def _drop(self, client: KafkaProducer | None) -> None:
        """Abandon what the client still holds, lest it arrive after events that are sent later."""
        if client:
            if self._client is client:
                self._client = None
            # With messages pending, `close` raises before it gets as far as stopping this thread.
            client._sender.force_close()
            with suppress(errors.KafkaError):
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
