"""The thread that carries a topic's messages to the commit loop."""

import threading
import time

from ripplerank_ingest.kafka.follower import Follower, Position
from ripplerank_ingest.kafka.settings import KafkaSettings, TopicUnusable

from ..errors import CannotRun
from .inbox import Delivery, Inbox

_POLL_S = 0.2


class Feed(threading.Thread):
    def __init__(self, settings: KafkaSettings, position: Position | None, inbox: Inbox) -> None:
        super().__init__(name="kafka", daemon=True)
        try:
            self.follower = Follower(settings, position)
        except TopicUnusable as error:
            raise CannotRun(str(error)) from None
        self._inbox = inbox

    def run(self) -> None:
        told = None
        try:
            while not self._inbox.stopping:
                fetch = self.follower.poll(_POLL_S)
                news = (fetch.position, fetch.lag, fetch.caught_up, fetch.connected)
                if fetch.values or news != told:
                    told = news
                    lines = b"\n".join([value.removesuffix(b"\n") for value in fetch.values])
                    self._inbox.deliver(Delivery(fetch, lines, fetch.oldest_timestamp_s or time.time()))
                    self._inbox.wait_for_room()
        except TopicUnusable as error:
            self._inbox.stop(CannotRun(str(error)))
        except BaseException as error:
            self._inbox.stop(error)
