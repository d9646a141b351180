"""From a real Kafka broker to durable and visible ratings: how many links a second, and how soon.

For a rate, the messages are written first, inside a transaction, which the service may not read into. The clock
runs from its commit until lookups show the last of them, so no producer competes for the cores.
"""

import asyncio
import contextlib
import gc
import os
import random
import time
from collections.abc import Iterable, Iterator, Sequence
from statistics import quantiles
from typing import Any

import aiohttp
from kafka import KafkaConsumer, TopicPartition

from ripplerank_ingest import events as ev
from ripplerank_ingest.kafka.producer import Producer
from ripplerank_server.client import Api
from tests.support.broker import Broker

from .figures import Figure, Scale, seconds
from .harness import check_exact, generated, serving
from .web import GeneratedWeb

_TOPIC = "links"
_PACKED_EVENTS = 1000
_EVENTS_PER_S = 10_000
_PROBE_EVERY = 50
_WATCHED = "https://watched.example/"
# The bare loop skips checksums and metrics, and its best run with any of these sizes counts.
_BARE_SIZES = ((500, 1 << 18), (5000, 1 << 20), (50_000, 1 << 22))


def run(scale: Scale) -> Iterator[Figure]:
    web, data = generated(scale)
    count = min(scale.links // 10, 1_000_000)
    known = [event for events in web.pages() for event in events[:: scale.links // count]]
    with (
        Broker(scale.scratch / "kafka") as broker,
        serving(data, "--kafka", broker.servers, "--topic", _TOPIC) as api,
        broker.plain_producer(
            transactional_id="bench", transaction_timeout_ms=900_000, batch_size=1 << 18, linger_ms=50
        ) as producer,
    ):
        api.send(ev.encode_events(web.changes(1000)), wait=True)
        producer.init_transactions()

        offsets = _hold_back(producer, _messages(web.changes(count)))
        bare = count / min(_read_bare(broker.servers, offsets, *sizes) for sizes in _BARE_SIZES)
        yield Figure("A bare kafka-python loop that only reads, one event a message", bare, "events/s")
        rate = count / _release(producer, offsets, api)
        yield Figure("One event a message: to durable and visible", rate, "events/s")
        yield Figure("One event a message: against the bare loop", rate / bare, "×", at_least=0.8)

        for name, messages, links in _packed_shapes(web, known, scale.seed, count):
            rate = links / _release(producer, _hold_back(producer, messages), api)
            yield Figure(f"{name}: to durable and visible", rate, "links/s")
            yield Figure(f"{name}: against the bare loop", rate / bare, "×", at_least=2)

        events = web.changes(_EVENTS_PER_S * (1 if scale.is_tiny else 30))
        gc.freeze()  # A collection in this process would count as the service's delay.
        os.sync()  # Nor should the disk still be busy with the topic's backlog.
        delays = quantiles(asyncio.run(_probe(broker.servers, api.url, events)), n=100, method="inclusive")
        _check(api)
        name = f"From send to a WebSocket update, at {_EVENTS_PER_S:,} events/s"
        yield Figure(f"{name}: median", delays[49] * 1000, "ms")
        yield Figure(f"{name}: 99th percentile", delays[98] * 1000, "ms", at_most=50)


def _messages(events: Sequence[ev.Event], each: int = 1) -> Iterator[bytes]:
    return (ev.encode_events(events[first : first + each]) for first in range(0, len(events), each))


def _packed_shapes(
    web: GeneratedWeb, known: list[ev.Event], seed: int, count: int
) -> Iterator[tuple[str, Iterable[bytes], int]]:
    """A name, messages that hold about `count` links, and just how many."""
    yield f"{_PACKED_EVENTS:,} events a message", _messages(web.changes(count), _PACKED_EVENTS), count

    chance, pages = random.Random(seed), [event for event in known if isinstance(event, ev.PageCrawled)]
    chance.shuffle(pages)
    links = [link for page in pages for link in page.links]
    for link in chance.sample(links, len(links) // 10):
        link.url = chance.choice(web.urls)
    yield "Snapshots of known pages, a tenth of links new", _messages(pages), len(links)

    new = GeneratedWeb(count, seed + 1)
    renamed = (text.replace(b".example", b".test") for events in new.pages() for text in _messages(events))
    yield "Snapshots of new sites' pages", renamed, len(new.sources)


def _hold_back(producer: Any, messages: Iterable[bytes]) -> range:
    """Write messages in a transaction that stays open, and return their offsets."""
    producer.begin_transaction()
    sent = [producer.send(_TOPIC, message, b"site.example") for message in messages]
    producer.flush()
    offsets = range(sent[0].get().offset, sent[-1].get().offset + 1)
    if len(offsets) != len(sent):
        raise AssertionError(f"{len(sent)} messages were sent, but the topic has {len(offsets)}")
    return offsets


def _read_bare(servers: str, offsets: range, records_a_poll: int, bytes_a_fetch: int) -> float:
    """Seconds to read the messages, once connected. This consumer does not wait for the commit."""
    consumer = KafkaConsumer(
        bootstrap_servers=servers,
        enable_auto_commit=False,
        check_crcs=False,
        metrics_enabled=False,
        max_poll_records=records_a_poll,
        max_partition_fetch_bytes=bytes_a_fetch,
    )
    partition = TopicPartition(_TOPIC, 0)

    def read() -> None:
        remaining = len(offsets)
        while remaining > 0:
            remaining -= len(consumer.poll(1000).get(partition, ()))

    with contextlib.closing(consumer):
        consumer.assign([partition])
        consumer.end_offsets([partition])
        consumer.seek(partition, offsets.start)
        return seconds(read)


def _release(producer: Any, offsets: range, api: Api) -> float:
    """Seconds from the commit until the messages are visible."""
    if _offset(api) > offsets.start:
        raise AssertionError("the service has read into an open transaction")
    started = time.perf_counter()
    producer.commit_transaction()
    while _offset(api) < offsets.stop:
        time.sleep(0.02)
    elapsed = time.perf_counter() - started
    _check(api)
    return elapsed


def _offset(api: Api) -> int:
    return int(api.get("/v1/status")["offsets"]["0"])


def _check(api: Api) -> None:
    if rejects := api.get("/v1/rejects")["rejects"]:
        raise AssertionError(f"events were rejected: {rejects[0]}")
    check_exact(api)


async def _probe(servers: str, url: str, events: list[ev.Event]) -> list[float]:
    """The delay of each probe among the events, from when it was due to be sent, so that a stall counts in full.

    Every probe is one more link to the watched page, whose `backlinks` thus says how many have arrived.
    """
    for at in range(0, len(events), _PROBE_EVERY):
        events[at] = ev.LinkAdded(f"https://probes.example/{at}", _WATCHED)
    delays: list[float] = []
    async with aiohttp.ClientSession() as session, session.ws_connect(f"{url}/v1/watch") as socket:
        await socket.send_json({"urls": [_WATCHED]})
        await socket.receive_json()
        with Producer(servers, _TOPIC) as producer:
            producer.send_lines(ev.encode_events([ev.PageDeleted("https://probes.example/")]))
            started = time.perf_counter()
            sending = asyncio.create_task(_send_on_time(producer, events, started))
            while len(delays) * _PROBE_EVERY < len(events):
                arrived = (await socket.receive_json(timeout=60))["backlinks"]
                now = time.perf_counter() - started
                delays += [now - n * _PROBE_EVERY / _EVENTS_PER_S for n in range(len(delays), arrived)]
            await sending
    return delays


async def _send_on_time(producer: Producer, events: list[ev.Event], started: float) -> None:
    for at, event in enumerate(events):
        while time.perf_counter() < started + at / _EVENTS_PER_S:
            await asyncio.sleep(0.001)
        producer.send(event)
        if at % _PROBE_EVERY == 0:
            await asyncio.sleep(0)  # A sender that is behind must not keep the watcher from reading.
