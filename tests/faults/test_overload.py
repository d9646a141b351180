"""A node that cannot keep up with its topic, for lack of time or of room. The topic holds what waits."""

from itertools import islice

from tests.support import topics
from tests.support.disk import fill, free
from tests.support.service import eventually, json_lines
from tests.support.streams import assert_intact, await_topic, memory_mib, node, random_events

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


def test_a_full_disk_pauses_ingest_through_a_restart_and_once_there_is_room_it_reads_on(
    tmp_path, broker, disk
):
    topic = broker.new_topic()
    service = node(tmp_path, broker, topic)
    service.data = disk / "data"

    def assert_paused():
        eventually(lambda: b"disk is full" in service.request("GET", "/readyz").body)
        assert service.get("/v1/status")["lag"] > 0
        assert_intact(service, EVENTS[:1000])

    with service:
        service.send(EVENTS[:1000])
        fill(disk, 0)
        broker.produce(topic, [json_lines(EVENTS[1000:1500])])
        assert_paused()
        assert service.stop() == 0
        fill(disk, 0)
        service.start(wait="loaded")
        assert_paused()
        broker.produce(topic, [json_lines(EVENTS[1500:])])
        free(disk)
        await_topic(service, broker, topic)
        assert service.request("GET", "/readyz").status == 200
        assert_intact(service, EVENTS)
