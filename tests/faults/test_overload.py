"""Producers outrun the scorer, and a watcher stops reading: memory stays bounded."""

import asyncio
import contextlib
import os
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import count, islice

import aiohttp

from tests.support.service import Service, json_lines
from tests.support.streams import assert_intact, memory_mib, metric, node, random_events

EVENTS = list(islice(random_events(1), 2000))
PADDED = json_lines({**event, "unknown": "x" * 4000} for event in EVENTS)
"""8 MB that are quick to apply, and that lead to the same index however often they are."""


@contextlib.contextmanager
def paused(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def test_posts_that_outrun_the_scorer_get_429_while_lookups_go_on(tmp_path):
    with Service(tmp_path) as service, ThreadPoolExecutor(60) as clients:
        service.send(EVENTS)
        before = memory_mib(service.process.pid)
        with paused(service.scorer_pid):
            posts = [clients.submit(service.request, "POST", "/v1/events", PADDED) for _ in range(60)]
            refused = [post.result() for post in islice(as_completed(posts, timeout=120), 40)]
            assert {(answer.status, "Retry-After" in answer.headers) for answer in refused} == {(429, True)}
            service.assert_exact(EVENTS)
            assert memory_mib(service.process.pid) - before < 400
        assert {post.result().status for post in posts} == {200, 429}
        assert service.request("POST", "/v1/events", PADDED).status == 200
        assert_intact(service, EVENTS * 2)


def test_a_backlog_stays_in_the_topic_not_in_memory(tmp_path, broker):
    topic = broker.new_topic()
    with node(tmp_path, broker, topic) as service:
        service.send(EVENTS)
        before = memory_mib(service.scorer_pid, "VmHWM")
        with paused(service.scorer_pid):
            broker.produce(topic, [PADDED] * 60, compression_type="zstd", max_request_size=2**27)
        service.send(EVENTS)
        assert memory_mib(service.scorer_pid, "VmHWM") - before < 200
        assert_intact(service, EVENTS * 2)


def test_a_watcher_that_stops_reading_is_dropped_and_holds_up_nobody(tmp_path):
    urls = [f"https://watched.example/{number}/{'x' * 900}" for number in range(1000)]

    def small_socket(address):
        narrow = socket.socket(*address[:3])
        narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        return narrow

    def change_until_dropped(service):
        before, deadline = memory_mib(service.process.pid), time.monotonic() + 120
        for number in count():
            rating = 10 + number % 2 * 40
            service.send([{"type": "domain_baseline", "domain": "watched.example", "rating": rating}])
            assert service.rating(urls[0])["dr"] == rating
            assert memory_mib(service.process.pid) - before < 50
            assert time.monotonic() < deadline
            if metric(service, "ripplerank_watchers") == 0:
                return
            time.sleep(0.1)

    async def watch_and_stall(service):
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(socket_factory=small_socket)) as session:
            watcher = await session.ws_connect(f"{service.url}/v1/watch")
            await watcher.send_json({"urls": urls})
            await watcher.receive_json()
            change_until_dropped(service)  # It blocks the event loop, so that nothing reads.

    with Service(tmp_path) as service:
        asyncio.run(watch_and_stall(service))
