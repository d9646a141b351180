"""Where posted events go: straight to the commit loop, or to the topic that the data folder follows."""

import asyncio
import contextlib
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import msgspec

from ripplerank_ingest.identity import Identity
from ripplerank_ingest.kafka.settings import BrokerUnreachable, KafkaSettings, NotDelivered, TopicUnusable
from ripplerank_scorer.channel.client import Scorer
from ripplerank_scorer.errors import Refused

if TYPE_CHECKING:
    from ripplerank_ingest.kafka.producer import Producer, WriteReceipt

_OUTAGE_S = 5


class Intake:
    def __init__(self, scorer: Scorer, kafka: KafkaSettings | None) -> None:
        self._scorer = scorer
        self._kafka = kafka
        self._producer: Producer | None = None
        self._thread = ThreadPoolExecutor(1)
        self._written: dict[int, int] = {}
        self._outage: BrokerUnreachable | None = None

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
        known_outage = self._outage

        def send() -> WriteReceipt:
            from ripplerank_ingest.kafka.producer import Producer  # kafka-python takes a while to load.

            # Requests that queued behind a failing one share its answer, and do not each wait as long again.
            if self._outage is not known_outage:
                raise BrokerUnreachable(str(self._outage))
            self._producer = self._producer or Producer(kafka, identity=identity)
            try:
                return self._producer.send_lines(lines)
            except BrokerUnreachable as error:
                self._outage = BrokerUnreachable(str(error))  # A copy, whose traceback holds no body.
                raise

        try:
            receipt = await asyncio.get_running_loop().run_in_executor(self._thread, send)
        except (BrokerUnreachable, NotDelivered, TopicUnusable) as error:
            raise Refused(str(error), 503) from None
        self._written |= receipt.offsets
        if wait:
            await self._until_applied(dict(self._written))
        return msgspec.json.encode({"accepted": receipt.accepted, "rejected": receipt.rejected})

    async def _until_applied(self, offsets: dict[int, int]) -> None:
        """A backlog is waited out, however long. An outage or a full disk is not."""
        while True:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_OUTAGE_S):
                    return await self._scorer.until(
                        lambda now: all(now.offsets.get(part, 0) >= end for part, end in offsets.items())
                    )
            if self._scorer.progress and (cause := self._scorer.progress.disk_full):
                raise Refused(f"the events are in the topic, but cannot be applied yet, as {cause}", 507)
            if not (self._scorer.progress and self._scorer.progress.broker_connected):
                raise Refused(
                    "the events are in the topic, but Kafka went away before they could be read back; "
                    "they will show when it returns, and sending them again is harmless",
                    503,
                )
