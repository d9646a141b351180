"""A node that cannot keep up with its topic, for lack of time or of room. The topic holds what waits."""

from itertools import islice

from tests.support import topics
from tests.support.disk import fill, free
from tests.support.service import json_lines
from tests.support.streams import assert_intact, last_words, memory_mib, node, random_events

EVENTS = list(islice(random_events(1), 2000))


def test_a_backlog_stays_in_the_topic_not_in_memory(tmp_path, broker):
    topic = broker.new_topic()
    # 8 MB that are quick to apply, and that lead to the same index however often they are.
    padded = json_lines({**event, "unknown": "x" * 4000} for event in EVENTS)
    with node(tmp_path, broker, topic) as service:
        service.send(EVENTS)
        before = memory_mib(service.scorer_pid, "VmHWM")
        # All 480 MB become readable at once, when the transaction ends.
        topics.transact(broker, topic, ([padded] * 60, True), compression_type="zstd", max_request_size=2**27)
        service.send(EVENTS)
        assert memory_mib(service.scorer_pid, "VmHWM") - before < 200
        assert service.get("/v1/status")["offsets"]["0"] > 60
        assert_intact(service, EVENTS * 2)


def test_a_full_disk_stops_it_and_once_there_is_room_it_reads_on(tmp_path, broker, disk):
    topic = broker.new_topic()
    service = node(tmp_path, broker, topic)
    service.data = disk / "data"
    with service:
        service.send(EVENTS[:1000])
        fill(disk, 20)
        broker.produce(topic, [json_lines(EVENTS[1000:])])
        assert "free some space" in last_words(service)
        free(disk)
        service.start()
        assert_intact(service, EVENTS)
