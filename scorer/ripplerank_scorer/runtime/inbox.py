"""What waits for the commit loop. Other threads put, and the loop takes."""

import threading
from collections import deque
from dataclasses import dataclass

from ripplerank_ingest.events import PART_BYTES
from ripplerank_ingest.kafka.fetch import Fetch

from ..channel.protocol import Ask, Drop, More, Submit

_MAX_WAITING_BYTES = 16 << 20
_CONSUMER_WAIT_S = 0.05


@dataclass
class Delivery:
    source: Submit | Fetch
    lines: bytes
    oldest_s: float


class Inbox:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._deliveries: deque[Delivery] = deque()
        self._bytes = 0
        self._requests: deque[Ask | More | Drop] = deque()
        self.stopping = False
        self.failure: BaseException | None = None

    def deliver(self, delivery: Delivery) -> None:
        with self._changed:
            self._deliveries.append(delivery)
            self._bytes += len(delivery.lines)
            self._changed.notify_all()

    def wait_for_room(self) -> None:
        """Block while the inbox is full."""
        with self._changed:
            self._changed.wait_for(lambda: self._bytes < _MAX_WAITING_BYTES or self.stopping)

    def request(self, request: Ask | More | Drop) -> None:
        with self._changed:
            self._requests.append(request)
            self._changed.notify_all()

    def stop(self, failure: BaseException | None = None) -> None:
        """End the loop once it has done what is waiting. It then raises the first `failure`."""
        with self._changed:
            self.stopping = True
            self.failure = self.failure or failure
            self._changed.notify_all()

    def take(self, timeout_s: float, *, paused: bool) -> tuple[list[Delivery], Ask | More | Drop | None]:
        """The next deliveries and the next request, so that neither kind can starve the other.

        While ingest is `paused`, the deliveries stay.
        """
        with self._changed:
            self._changed.wait_for(
                lambda: (self._deliveries and not paused) or self._requests or self.stopping, timeout_s
            )
            return [] if paused else self._next_part(), self._requests.popleft() if self._requests else None

    def take_backlog(self, last: Delivery) -> list[Delivery]:
        """More deliveries after `last`, if they come faster than they are applied, or the topic holds more."""
        is_behind = isinstance(last.source, Fetch) and last.source.lag > 0
        with self._changed:
            self._changed.wait_for(lambda: self._deliveries or not is_behind, _CONSUMER_WAIT_S)
            return self._next_part() if is_behind or self._bytes >= PART_BYTES else []

    def _next_part(self) -> list[Delivery]:
        part, size = [], 0
        while self._deliveries and size < PART_BYTES:
            part.append(self._deliveries.popleft())
            size += len(part[-1].lines)
        self._bytes -= size
        self._changed.notify_all()
        return part
