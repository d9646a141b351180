"""A topic that has lost events stops the service, with the way out."""

from itertools import islice

from ripplerank_ingest import Producer
from tests.support import topics
from tests.support.service import Service, json_lines
from tests.support.streams import assert_intact, last_words, node, random_events, refusal

EVENTS = list(islice(random_events(1), 900))
FIRST, SECOND, THIRD = EVENTS[:300], EVENTS[300:600], EVENTS[600:]


def test_a_gap_left_by_retention_stops_it_until_the_gap_is_accepted(tmp_path, broker):
    topic = broker.new_topic()
    with node(tmp_path, broker, topic) as service, Producer(broker.servers, topic) as producer:
        service.send(FIRST)
        service.stop()
        topics.expire(broker, topic, producer.send_lines(json_lines(SECOND)).offsets[0])
        producer.send_lines(json_lines(THIRD))
        assert "no longer holds the unread offsets 1 to 1; pass --accept-gap" in refusal(service)
    with node(tmp_path, broker, topic, "--accept-gap") as service:
        assert_intact(service, FIRST + THIRD)
        assert "as --accept-gap allows" in service.log.read_text()
    with node(tmp_path, broker, topic) as service:
        service.assert_exact(FIRST + THIRD)


def test_a_topic_recreated_while_it_runs_stops_it_with_its_index_unharmed_and_read_only(tmp_path, broker):
    topic = broker.new_topic()
    with node(tmp_path, broker, topic) as service:
        service.send(FIRST)
        topics.recreate(broker, topic)
        broker.produce(topic, [json_lines(SECOND), json_lines(THIRD)])
        assert "deleted and created again" in last_words(service)
    with Service(tmp_path) as without_kafka:
        assert without_kafka.request("POST", "/v1/events", json_lines(SECOND)).status == 409
        assert_intact(without_kafka, FIRST)


def test_a_compacted_topic_stops_it_until_compaction_is_switched_off(tmp_path, broker):
    topic = broker.new_topic()
    with node(tmp_path, broker, topic) as service:
        service.send(FIRST)
        topics.configure(broker, topic, "cleanup.policy", "compact")
        assert "set its cleanup.policy to delete" in last_words(service)
        topics.configure(broker, topic, "cleanup.policy", "delete")
        service.start()
        service.send(SECOND)
        assert_intact(service, FIRST + SECOND)
