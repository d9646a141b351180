import json
import os
import subprocess
import sys
import threading
from collections import defaultdict

import pytest
from kafka.admin import ConfigResource
from kafka.partitioner.default import murmur2

from ripplerank_ingest import Producer
from ripplerank_ingest.events import BadEvent, DomainBaseline, LinkAdded, encode_events
from ripplerank_ingest.kafka.settings import BrokerUnreachable, KafkaSettings, NotDelivered
from tests.support import topics
from tests.support.broker import free_ports
from tests.support.topics import catch_up, following, read


def link(number, domains=7):
    return LinkAdded(f"https://www.site{number % domains}.example/{number}", "https://target.example/")


def sources(values):
    return [json.loads(line)["source"] for value in values for line in value.splitlines()]


def test_importing_the_package_or_the_follower_loads_no_kafka():
    code = "import sys, ripplerank_ingest.kafka.follower; sys.exit('kafka' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_sending_needs_nothing_that_windows_lacks_nor_the_scorers_libraries(broker):
    topic = broker.new_topic()
    code = (
        "import sys\n"
        "sys.modules.update(dict.fromkeys(['fcntl', 'resource', 'uvloop', 'numba', 'rocksdict']))\n"
        "from ripplerank_ingest import Producer\n"
        f"with Producer({broker.servers!r}, {topic!r}) as producer:\n"
        "    producer.send({'type': 'page_deleted', 'url': 'https://a.example/'})\n"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    assert len(topics.messages(broker, topic)) == 1


def test_events_are_packed_in_their_total_order_into_a_new_topic_that_keeps_them(broker):
    topic, events = broker.new_topic(), [link(number) for number in range(20_000)]
    with Producer(broker.servers, topic) as producer:
        for event in events:
            producer.send(event)
    values = [message.value for message in topics.messages(broker, topic)]
    assert sources(values) == [event.source for event in events]
    assert len(values) < len(events) / 20
    with broker.admin() as admin:
        configs = admin.describe_configs([ConfigResource("TOPIC", topic)])["topic"][topic]
    assert configs["retention.ms"]["config_source"] == "DYNAMIC_TOPIC_CONFIG"


def test_on_several_partitions_each_domain_keeps_its_order_where_other_clients_would_put_it(broker):
    topic, events = broker.new_topic(4), [link(number) for number in range(3_000)]
    with Producer(broker.servers, topic) as producer:
        for event in events:
            producer.send(event)
    found = defaultdict(list)
    for message in topics.messages(broker, topic):
        assert message.partition == (murmur2(message.key) & 0x7FFFFFFF) % 4
        found[message.key] += sources([message.value])
    assert found == {b"site%d.example" % n: [event.source for event in events[n::7]] for n in range(7)}


def test_a_named_topic_is_used_with_a_list_of_brokers_and_with_settings(broker):
    topic = broker.new_topic()
    for number, servers in enumerate([[broker.servers] * 2, KafkaSettings(broker.servers, "another")]):
        with Producer(servers, topic) as producer:
            producer.send(link(number))
    values = [message.value for message in topics.messages(broker, topic)]
    assert sources(values) == [link(0).source, link(1).source]


def test_a_lone_event_leaves_without_a_flush(broker):
    topic = broker.new_topic(1)
    with following(broker, topic) as follower, Producer(broker.servers, topic) as producer:
        producer.send({"type": "page_deleted", "url": "https://a.example/"})
        assert read(follower, 1)[0] == [b'{"type":"page_deleted","url":"https://a.example/"}']


def test_a_program_that_forgets_to_close_loses_nothing(broker):
    topic = broker.new_topic(1)
    code = (
        "from ripplerank_ingest import Producer\n"
        f"producer = Producer({broker.servers!r}, {topic!r})\n"
        "producer.send({'type': 'page_deleted', 'url': 'https://a.example/1'})\n"
        "producer.flush()\n"
        "producer.send({'type': 'page_deleted', 'url': 'https://a.example/2'})\n"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    assert len(topics.messages(broker, topic)) == 2


def test_threads_may_share_a_producer(broker):
    topic = broker.new_topic(1)
    with Producer(broker.servers, topic) as producer:

        def send_share(first):
            for number in range(first, 4_000, 4):
                producer.send(link(number))

        threads = [threading.Thread(target=send_share, args=[first]) for first in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    found = sources(message.value for message in topics.messages(broker, topic))
    assert sorted(found) == sorted(link(number).source for number in range(4_000))


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ({"type": "link_added", "source": "https://a.example/"}, "target"),
        ({"type": "liked"}, "liked"),
        ({"type": "page_deleted", "url": object()}, "JSON"),
        ({"type": "page_deleted", "url": "https://a.example/\ud800"}, "JSON"),
        (LinkAdded("https://a.example/", "mailto:a@b.example"), "not a web page"),
        (DomainBaseline("a.example", 250), "100"),
        (LinkAdded("https://a.example/", "https://b.example/", anchor="x" * 2**25), "32 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_event_is_refused_with_its_cause_and_nothing_is_sent(event, cause):
    with Producer(f"127.0.0.1:{free_ports(1)[0]}") as producer, pytest.raises(BadEvent, match=cause):
        producer.send(event)


def test_lines_are_acknowledged_with_their_offsets_and_bad_ones_rejected_alone(broker):
    topic = broker.new_topic(1)
    bad_url = encode_events([LinkAdded("nonsense", "https://a.example/")])
    lines = encode_events([link(0)]) + bad_url + b"\n{broken\r\n" + encode_events([link(1)])
    with Producer(broker.servers, topic) as producer:
        receipt = producer.send_lines(lines)
    assert (receipt.accepted, [reject.line for reject in receipt.rejected]) == (2, [2, 4])
    with following(broker, topic) as follower:
        values, fetch = catch_up(follower)
    assert sources(values) == [link(0).source, link(1).source]
    assert receipt.offsets == fetch.position.offsets


def test_an_event_too_large_for_an_existing_topic_names_the_setting(broker):
    topic = broker.new_topic(max_message_bytes=10_000)
    producer = Producer(broker.servers, topic)
    producer.send(LinkAdded("https://a.example/", "https://b.example/", anchor=os.urandom(50_000).hex()))
    with pytest.raises(NotDelivered, match=r"last 1 of 1 events.*max\.message\.bytes"):
        producer.close()


def test_packing_never_makes_a_message_too_large_for_an_existing_topic(broker):
    topic = broker.new_topic(max_message_bytes=10_000)
    events = [
        LinkAdded(f"https://a.example/{os.urandom(100).hex()}", "https://b.example/") for _ in range(999)
    ]
    with Producer(broker.servers, topic) as producer:
        producer.send_lines(encode_events(events))
    assert sources(message.value for message in topics.messages(broker, topic)) == [e.source for e in events]


def test_a_compacted_topic_is_not_written_to(broker):
    topic = broker.new_topic(cleanup_policy="compact")
    with Producer(broker.servers, topic) as producer, pytest.raises(NotDelivered, match="compacted"):
        producer.send_lines(encode_events([link(0)]))


def test_without_a_broker_the_queue_stays_bounded_and_every_later_call_raises():
    producer = Producer(f"127.0.0.1:{free_ports(1)[0]}", patience_s=2)
    large = LinkAdded("https://a.example/", "https://b.example/", anchor="x" * 100_000)
    with pytest.raises(NotDelivered, match=r"last \d\d of \d\d events were not delivered: cannot reach"):
        for _ in range(1_000):
            producer.send(large)
    for call in producer.flush, producer.close:
        with pytest.raises(NotDelivered):
            call()


def test_in_an_outage_lines_are_refused_and_sent_events_wait_for_the_broker(mortal_broker):
    topic, lines = mortal_broker.new_topic(1), encode_events([link(0)])
    with (
        Producer(mortal_broker.servers, topic) as server,
        Producer(mortal_broker.servers, topic, patience_s=120) as patient,
    ):
        server.send_lines(lines)
        patient.send(link(1))
        patient.flush()
        mortal_broker.kill()
        patient.send(link(2))
        with pytest.raises(BrokerUnreachable):
            server.send_lines(encode_events([link(99)]))
        mortal_broker.start()
        patient.flush()
        server.send_lines(encode_events([link(3)]))
    found = sources(message.value for message in topics.messages(mortal_broker, topic))
    assert list(dict.fromkeys(found)) == [link(number).source for number in range(4)]
