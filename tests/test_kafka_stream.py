"""From a real topic to ratings over HTTP and WebSocket."""

import asyncio
import gzip
import json
import os
import random
import threading
from itertools import islice

import aiohttp
import pytest

from ripplerank_ingest import Producer
from ripplerank_ingest.limits import MAX_MESSAGE_BYTES
from tests.support import topics
from tests.support.needs import shared
from tests.support.sample import metric
from tests.support.secure_broker import PASSWORD
from tests.support.service import Service, eventually, json_lines
from tests.support.streams import assert_intact, node, random_events

SITES = os.environ.get("SOAK_SITES", "git")
"""A pattern of names in docs-sites. `make soak` takes them all."""


def one_a_message(events):
    return [json.dumps(event).encode() for event in events]


@pytest.fixture(scope="module")
def real_links():
    """Every link of some real sites as a `link_added`, and then a fifth of them as a `link_removed`."""
    added = []
    for path in sorted(shared("data/docs-sites").glob(f"{SITES}.jsonl.gz")):
        with gzip.open(path) as lines:
            for page in map(json.loads, lines):
                for link in page["links"]:
                    target = link.pop("url")
                    added.append({"type": "link_added", "source": page["url"], "target": target, **link})
    removed = random.Random(1).sample(added, len(added) // 5)
    return added + [{"type": "link_removed", "source": e["source"], "target": e["target"]} for e in removed]


@pytest.mark.timeout(1800)
def test_real_links_one_a_message_give_exact_ratings_despite_a_kill_in_mid_stream(
    tmp_path, broker, real_links
):
    topic, messages = broker.new_topic(), one_a_message(real_links)
    half = len(messages) // 2
    with node(tmp_path, broker, topic) as service:
        sending = threading.Thread(target=broker.produce, args=[topic, messages[:half]])
        sending.start()
        applied = eventually(
            lambda: (offset := service.get("/v1/status")["offsets"]["0"]) > half // 2 and offset, timeout=600
        )
        service.kill()
        sending.join()
        broker.produce(topic, messages[half:])
        service.start()
        assert_intact(service, real_links)
        read_again = sum(
            metric(service, f'ripplerank_events_total{{outcome="{outcome}",type="link_{kind}"}}')
            for outcome in ("accepted", "rejected")
            for kind in ("added", "removed")
        )
        assert len(messages) - half <= read_again <= len(messages) - applied


@pytest.mark.timeout(1800)
def test_the_same_links_give_exact_ratings_without_kafka(tmp_path, real_links):
    requests = range(0, len(real_links), 1000)
    with Service(tmp_path) as service:
        for first in requests:
            service.post("/v1/events", json_lines(real_links[first : first + 1000]))
            if first == requests[len(requests) // 2]:
                service.kill()
                service.start()
        assert_intact(service, real_links)


def test_a_watcher_sees_a_rating_rise_with_a_link_and_fall_without_it(tmp_path, broker):
    topic, link = broker.new_topic(), {"source": "https://a.example/", "target": "https://b.example/"}

    async def watch(url, producer):
        async with aiohttp.ClientSession() as session, session.ws_connect(f"{url}/v1/watch") as socket:
            await socket.send_json({"urls": [link["target"]]})
            seen = [await socket.receive_json(timeout=30)]
            for kind in "link_added", "link_removed":
                producer.send({"type": kind, **link})
                seen.append(await socket.receive_json(timeout=30))
            return [(rating["ur"], rating["dr"]) for rating in seen]

    with node(tmp_path, broker, topic) as service, Producer(broker.servers, topic) as producer:
        assert asyncio.run(watch(service.url, producer)) == [(0, 0), (1.0, 0.5), (0, 0)]


def test_bad_messages_are_listed_by_offset_and_the_rest_counts(tmp_path, broker):
    topic, good = broker.new_topic(1), list(islice(random_events(1), 3))
    bad_url = {"type": "page_deleted", "url": "ftp://a.example/"}
    values = [b"\xff\xfe", None, json_lines([good[0], bad_url, good[1]]), bytes(MAX_MESSAGE_BYTES + 1), b"{"]
    broker.produce(topic, [*values, json_lines(good[2:])], compression_type="zstd", max_request_size=2**27)
    with node(tmp_path, broker, topic) as service:
        assert_intact(service, good)
        rejects = {reject["offset"]: reject for reject in service.get("/v1/rejects")["rejects"]}
        assert {offset: reject["line"] for offset, reject in rejects.items()} == {0: 1, 2: 2, 3: None, 4: 1}
        assert "not a web page" in rejects[2]["error"]
        assert "32 MiB" in rejects[3]["error"]
        assert metric(service, 'ripplerank_events_total{outcome="rejected",type="malformed"}') == 3


def test_every_codec_counts_and_aborted_transactions_and_tombstones_do_not(tmp_path, broker):
    topic, stream, events = broker.new_topic(), random_events(2), []
    with node(tmp_path, broker, topic) as service:
        for codec in topics.CODECS:
            events += islice(stream, 300)
            broker.produce(topic, [*one_a_message(events[-300:]), None], compression_type=codec)
        committed, aborted = list(islice(stream, 100)), list(islice(stream, 200))
        topics.transact(broker, topic, (one_a_message(committed), True), (one_a_message(aborted), False))
        eventually(lambda: service.get("/v1/status")["offsets"] == {"0": 5 * 301 + 101 + 201})
        assert_intact(service, events + committed)
        assert service.get("/v1/rejects") == {"rejects": []}
        assert service.get("/v1/status")["lag"] == 0


def test_posted_events_go_through_the_topic(tmp_path, broker):
    topic, events = broker.new_topic(), list(islice(random_events(3), 500))
    with node(tmp_path, broker, topic) as service:
        answer = service.post("/v1/events", json_lines(events) + b"nonsense\n", wait="true")
        assert (answer["accepted"], [reject["line"] for reject in answer["rejected"]]) == (500, [501])
        assert_intact(service, events)
    assert sum(len(message.value.splitlines()) for message in topics.messages(broker, topic)) == 500


def test_serve_logs_in_over_tls_and_keeps_the_password_to_itself(tmp_path, secure_broker, monkeypatch):
    settings = secure_broker.client_settings("SASL_SSL", secure_broker.new_topic())
    monkeypatch.setenv("RIPPLERANK_KAFKA_SASL_PASSWORD", PASSWORD)
    options = ["--kafka-security-protocol", "SASL_SSL", "--kafka-ca-file", settings.ca_file]
    options += ["--kafka-sasl-mechanism", "SCRAM-SHA-512", "--kafka-sasl-username", "alice"]
    events = list(islice(random_events(4), 200))
    with node(tmp_path, settings, settings.topic, *options) as service:
        service.send(events)
        assert_intact(service, events)
    assert not [
        path for path in tmp_path.rglob("*") if path.is_file() and PASSWORD.encode() in path.read_bytes()
    ]
