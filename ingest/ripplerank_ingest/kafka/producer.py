"""Sends link events to Kafka."""

import atexit
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager

import msgspec

from ..events import BadEvent, Event, Reject, decode_events, decode_in_parts, source_domain
from ..identity import Identity, default_identity
from ..limits import MAX_LISTED_REJECTS, MAX_MESSAGE_BYTES
from .settings import BrokerUnreachable, KafkaSettings, NotDelivered
from .writer import Keyed, Writer

_LINGER_S = 0.002
_MAX_WAITING_BYTES = 4 * 1024 * 1024
_RETRY_S = 0.25
_TOO_LARGE = f"the event is larger than the limit of {MAX_MESSAGE_BYTES // 2**20} MiB; send fewer links in it"


class WriteReceipt(msgspec.Struct):
    """What became of some JSON Lines."""

    accepted: int
    rejected: list[Reject]
    offsets: dict[int, int]
    """The next offset after what was written, in each partition that was written to."""


class Producer(AbstractContextManager["Producer"]):
    """Checks events, packs them into messages and delivers them in order. Thread safe.

        with Producer("127.0.0.1:9092") as producer:
            producer.send({"type": "link_added", "source": "https://a.example/", "target": "https://b.example/"})

    Without `topic` it is that of the settings, or "links". What `send` was given is retried through an outage
    of up to `patience_s`. After that nothing more is sent, so that no event overtakes a lost one.
    """

    def __init__(
        self,
        servers: str | Sequence[str] | KafkaSettings,
        topic: str | None = None,
        identity: Identity | None = None,
        *,
        patience_s: float = 30.0,
    ) -> None:
        if not isinstance(servers, KafkaSettings):
            servers = KafkaSettings(servers if isinstance(servers, str) else ",".join(servers))
        self._writer = Writer(servers if topic is None else msgspec.structs.replace(servers, topic=topic))
        self._identity = identity or default_identity()
        self._patience_s = patience_s
        self._changed = threading.Condition(threading.Lock())
        self._waiting: list[Keyed] = []
        self._waiting_bytes = 0
        self._sent = self._delivered = 0
        self._failure: Exception | None = None
        self._closed = False
        self._sending_thread: threading.Thread | None = None

    def __exit__(self, *_: object) -> None:
        self.close()

    def send(self, event: Event | Mapping[str, object]) -> None:
        """Queue an event, which leaves within a few milliseconds. Blocks while the queue is full.

        Raises `BadEvent` for this event, or `NotDelivered` if earlier ones were lost.
        """
        keyed = self._check(event)
        with self._changed:
            while self._waiting_bytes > _MAX_WAITING_BYTES and not self._failure:
                self._changed.wait()
            self._raise_failure()
            if self._closed:
                raise NotDelivered("this Producer is closed; make a new one")
            if not self._waiting:
                self._notify_sender()
            self._waiting.append(keyed)
            self._waiting_bytes += len(keyed[1])
            self._sent += 1

    def send_lines(self, lines: bytes) -> WriteReceipt:
        """Deliver JSON Lines now, and return once the broker has acknowledged. A bad line is rejected alone.

        In an outage it raises `BrokerUnreachable` within about five seconds, and tries no more.
        """
        events, rejected = [], list[Reject]()
        for part in decode_in_parts(lines):
            rejected += part.rejected
            for event, number in zip(part.events, part.lines, strict=True):
                try:
                    events.append(self._key(event, msgspec.json.encode(event)))
                except BadEvent as error:
                    rejected.append(Reject(number, str(error)))
            rejected.sort(key=lambda reject: reject.line)
            del rejected[MAX_LISTED_REJECTS:]
        self.flush()
        offsets = self._writer.write(events) if events else {}
        return WriteReceipt(len(events), rejected, offsets)

    def flush(self) -> None:
        """Wait until the broker has acknowledged everything sent so far. Raises `NotDelivered`."""
        with self._changed:
            sent = self._sent
            self._changed.wait_for(lambda: self._delivered >= sent or self._failure)
            self._raise_failure()

    def close(self) -> None:
        """Flush and disconnect. Raises `NotDelivered`."""
        atexit.unregister(self.close)
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        try:
            self.flush()
        finally:
            self._writer.close()

    def _check(self, event: Event | Mapping[str, object]) -> Keyed:
        """Structs check nothing when they are made, so the event is read back as the index will."""
        try:
            line = msgspec.json.encode(event)
        except (TypeError, ValueError, RecursionError) as error:
            raise BadEvent(f"the event cannot be written as JSON: {error}") from None
        decoded = decode_events(line)
        if decoded.rejected:
            raise BadEvent(decoded.rejected[0].error)
        return self._key(decoded.events[0], line)

    def _key(self, event: Event, line: bytes) -> Keyed:
        if len(line) > MAX_MESSAGE_BYTES:
            raise BadEvent(_TOO_LARGE)
        return source_domain(event, self._identity), line

    def _raise_failure(self) -> None:
        if self._failure:
            raise NotDelivered(
                f"the last {self._sent - self._delivered:,} of {self._sent:,} events were not delivered: "
                f"{self._failure}"
            )

    def _notify_sender(self) -> None:
        if not self._sending_thread:
            self._sending_thread = threading.Thread(
                target=self._keep_delivering, name="producer", daemon=True
            )
            self._sending_thread.start()
            atexit.register(self.close)
        self._changed.notify_all()

    def _keep_delivering(self) -> None:
        while not self._failure and (events := self._collect()):
            try:
                self._deliver(events)
                self._delivered += len(events)
            except Exception as error:
                self._failure = error
            with self._changed:
                self._changed.notify_all()

    def _collect(self) -> list[Keyed]:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed)
        time.sleep(_LINGER_S)
        with self._changed:
            events, self._waiting, self._waiting_bytes = self._waiting, [], 0
            self._changed.notify_all()
        return events

    def _deliver(self, events: list[Keyed]) -> None:
        deadline = time.monotonic() + self._patience_s
        while True:
            try:
                self._writer.write(events)
                return
            except BrokerUnreachable:
                if time.monotonic() + _RETRY_S > deadline:
                    raise
                time.sleep(_RETRY_S)
