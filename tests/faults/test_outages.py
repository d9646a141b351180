"""The broker is down at start, and is killed in mid-stream."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from ripplerank_ingest import Producer
from tests.support.sample import metric
from tests.support.service import eventually, json_lines
from tests.support.streams import assert_intact, await_topic, node, random_events


def is_connected(service):
    return service.get("/v1/status")["broker_connected"]


def test_with_the_broker_down_at_start_lookups_are_answered_and_ingest_begins_when_it_can(
    tmp_path, mortal_broker
):
    events = list(islice(random_events(1), 2000))
    with node(tmp_path, mortal_broker, mortal_broker.new_topic()) as service:
        service.send(events[:1000])
        service.stop()
        mortal_broker.kill()
        service.log.unlink()

        service.start(wait="loaded")
        service.assert_exact(events[:1000])
        answer = service.request("POST", "/v1/events", json_lines(events[1000:]))
        assert (answer.status, "cannot reach Kafka" in answer.json()["error"]) == (503, True)
        assert [service.request("GET", path).status for path in ("/healthz", "/readyz")] == [200, 503]
        eventually(lambda: "cannot reach Kafka" in service.log.read_text())

        mortal_broker.start()
        eventually(lambda: service.request("GET", "/readyz").status == 200)
        service.send(events[1000:])
        assert_intact(service, events)
    log = service.log.read_text()
    assert (log.count(f"cannot reach Kafka at {mortal_broker.servers}"), "Traceback" in log) == (1, False)


def test_a_broker_killed_in_mid_stream_costs_no_event_and_no_lookup(tmp_path, mortal_broker):
    topic, events = mortal_broker.new_topic(), list(islice(random_events(2), 20_000))
    killed = threading.Event()

    def produce():
        with Producer(mortal_broker.servers, topic, patience_s=200) as producer:
            for number, event in enumerate(events):
                producer.send(event)
                if number == 15_000:
                    killed.wait(120)
                if number % 20 == 0:
                    time.sleep(0.002)

    with node(tmp_path, mortal_broker, topic) as service, ThreadPoolExecutor(9) as threads:
        service.send(events[:1])
        producing = threads.submit(produce)
        eventually(lambda: service.get("/v1/status")["links"] > 500)
        mortal_broker.kill()
        killed.set()
        eventually(lambda: not is_connected(service))

        posts = [
            threads.submit(service.request, "POST", "/v1/events", json_lines(events[:1])) for _ in range(8)
        ]
        assert service.rating("https://site1.example/")["known"]
        assert [post.result().status for post in posts] == [503] * 8
        assert service.request("GET", "/readyz").status == 200
        assert metric(service, "ripplerank_kafka_connected") == 0
        assert not producing.done()

        mortal_broker.start()
        producing.result()
        await_topic(service, mortal_broker, topic)
        assert_intact(service, events)
        assert metric(service, "ripplerank_kafka_connected") == 1
