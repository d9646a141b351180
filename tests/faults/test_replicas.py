"""Several data folders on one topic."""

import time
from itertools import islice

from tests.support import topics
from tests.support.service import run_cli
from tests.support.streams import assert_intact, await_topic, node, random_events

EVENTS = list(islice(random_events(1), 6000))


def test_two_nodes_agree_and_one_goes_on_when_the_other_is_killed(tmp_path, broker):
    topic = broker.new_topic(3)
    with node(tmp_path / "a", broker, topic) as first, node(tmp_path / "b", broker, topic) as second:
        first.send(EVENTS[:2000])
        second.send(EVENTS[2000:4000])
        await_topic(first, broker, topic)
        for service in first, second:
            assert_intact(service, EVENTS[:4000])

        first.kill()
        second.send(EVENTS[4000:])
        assert_intact(second, EVENTS)
        first.start()
        assert_intact(first, EVENTS)


def test_after_partitions_are_added_a_running_node_and_one_that_replays_agree(tmp_path, broker):
    topic, sent = broker.new_topic(2), 0
    with node(tmp_path / "a", broker, topic) as running:
        for total in 3, 5:
            topics.add_partitions(broker, topic, total)
            while not broker.end_offsets(topic)[total - 1]:
                sent += 100
                running.send(EVENTS[sent - 100 : sent])
                time.sleep(0.1)
        running.send(EVENTS[sent:])
        assert_intact(running, EVENTS)
    with node(tmp_path / "b", broker, topic) as replaying:
        assert_intact(replaying, EVENTS)


def test_a_restored_backup_catches_up_from_its_own_offsets(tmp_path, broker):
    topic, backup = broker.new_topic(), tmp_path / "backup"
    with node(tmp_path / "a", broker, topic) as original:
        original.send(EVENTS[:3000])
        done = original.cli("backup", backup)
        assert done.returncode == 0, done.stderr
        topics.expire(broker, topic, broker.end_offsets(topic)[0])
        original.send(EVENTS[3000:])
    restored = node(tmp_path / "b", broker, topic)
    done = run_cli("restore", "--data", restored.data, backup)
    assert done.returncode == 0, done.stderr
    with restored:
        assert_intact(restored, EVENTS)
