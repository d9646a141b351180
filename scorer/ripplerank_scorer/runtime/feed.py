"""The thread that carries a topic's messages from the consumer process to the commit loop."""

import threading
import time

from ripplerank_ingest.kafka.follower import Follower
from ripplerank_ingest.kafka.settings import KafkaSettings, Position

from .inbox import Delivery, Inbox

_POLL_S = 0.2
_MAX_CLOSE_S = 1.0


class Feed(threading.Thread):
    def __init__(self, settings: KafkaSettings, position: Position | None, inbox: Inbox) -> None:
        super().__init__(name="kafka", daemon=True)
        self.follower = Follower(settings, position)
        self._inbox = inbox
        self._is_all_stored = threading.Event()

    def run(self) -> None:
        delivered = None
        try:
            while not self._inbox.stopping:
                fetch = self.follower.poll(_POLL_S)
                state = (fetch.position, fetch.lag, fetch.caught_up, fetch.connected)
                if state != delivered:
                    delivered = state
                    self._inbox.deliver(Delivery(fetch, fetch.lines, fetch.oldest_timestamp_s or time.time()))
                    self._inbox.wait_for_room()
        except BaseException as error:
            self._inbox.stop(error)
        self._is_all_stored.wait()
        self.follower.close()

    def close(self) -> None:
        """Give the consumer a moment to commit to its group. If it is busy, it ends with this process."""
        self._is_all_stored.set()
        self.join(_MAX_CLOSE_S)
