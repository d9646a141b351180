"""Where posted events go: straight to the commit loop, or to the topic that the data folder follows."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import msgspec

from ripplerank_ingest.identity import Identity
from ripplerank_ingest.kafka.settings import BrokerUnreachable, KafkaSettings, NotDelivered, TopicUnusable
from ripplerank_scorer.client import Scorer
from ripplerank_scorer.errors import Refused

if TYPE_CHECKING:
    from ripplerank_ingest.kafka.producer import Producer, Receipt


class Intake:
    def __init__(self, scorer: Scorer, kafka: KafkaSettings | None) -> None:
        self._scorer = scorer
        self._kafka = kafka
        self._producer: Producer | None = None
        self._thread = ThreadPoolExecutor(1)
        self._written: dict[int, int] = {}

    async def take(self, lines: bytes, identity: Identity, *, wait: bool) -> bytes:
        """Returns the JSON account of the lines once they are durable.

        With `wait`, that is once lookups show them, and all that this server took before them.
        """
        await self._scorer.until(lambda _: True)
        if self._kafka:
            return await self._produce(self._kafka, lines, identity, wait)
        if self._scorer.progress and (topic := self._scorer.progress.topic):
            raise Refused(
                f"this data folder follows the Kafka topic {topic!r}, and takes events only through it; "
                "run `ripplerank serve --kafka HOST:PORT` on it first",
                409,
            )
        return await self._scorer.submit(lines)

    async def _produce(self, kafka: KafkaSettings, lines: bytes, identity: Identity, wait: bool) -> bytes:
        def send() -> "Receipt":
            from ripplerank_ingest.kafka.producer import Producer  # kafka-python takes a while to load.

            self._producer = self._producer or Producer(kafka, identity=identity)
            return self._producer.send_lines(lines)

        try:
            receipt = await asyncio.get_running_loop().run_in_executor(self._thread, send)
        except (BrokerUnreachable, NotDelivered, TopicUnusable) as error:
            raise Refused(str(error), 503) from None
        self._written |= receipt.offsets
        if wait:
            goal = list(self._written.items())
            await self._scorer.until(
                lambda now: all(now.offsets.get(part, 0) >= offset for part, offset in goal)
            )
        return msgspec.json.encode({"accepted": receipt.accepted, "rejected": receipt.rejected})
