"""What waits for the commit loop. Other threads put, and the loop takes."""

import threading
from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .protocol import Ask, Drop, More, Submit

if TYPE_CHECKING:
    from ripplerank_ingest.kafka.follower import Fetch

BATCH_BYTES = 8 << 20
"""A batch takes deliveries until it holds this much: enough to share the cost of pushes, yet soon over."""


@dataclass
class Delivery:
    source: "Submit | Fetch"
    lines: bytes
    oldest_s: float


class Inbox:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._deliveries: deque[Delivery] = deque()
        self._bytes = 0
        self._requests: deque[Ask | More | Drop] = deque()
        self.stopping = False
        self._failure: BaseException | None = None

    def deliver(self, delivery: Delivery) -> None:
        with self._changed:
            self._deliveries.append(delivery)
            self._bytes += len(delivery.lines)
            self._changed.notify_all()

    def wait_for_room(self) -> None:
        """Block while a full batch is waiting already."""
        with self._changed:
            self._changed.wait_for(lambda: self._bytes < BATCH_BYTES or self.stopping)

    def request(self, request: Ask | More | Drop) -> None:
        with self._changed:
            self._requests.append(request)
            self._changed.notify_all()

    def stop(self, failure: BaseException | None = None) -> None:
        """End the loop once it has done what is waiting. `raise_failure` then raises the failure."""
        with self._changed:
            self.stopping = True
            self._failure = self._failure or failure
            self._changed.notify_all()

    def raise_failure(self) -> None:
        if self._failure:
            raise self._failure

    def take(self, timeout_s: float) -> tuple[list[Delivery], Ask | More | Drop | None]:
        """The next batch and the next request, so that neither kind can starve the other."""
        with self._changed:
            self._changed.wait_for(lambda: self._deliveries or self._requests or self.stopping, timeout_s)
            batch, size = [], 0
            while self._deliveries and size < BATCH_BYTES:
                batch.append(self._deliveries.popleft())
                size += len(batch[-1].lines)
            self._bytes -= size
            self._changed.notify_all()
            return batch, self._requests.popleft() if self._requests else None
