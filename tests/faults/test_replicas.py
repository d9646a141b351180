"""Several data folders on one topic."""

import time
from itertools import islice

from tests.support import topics
from tests.support.disk import files_holding
from tests.support.local import forgotten, link
from tests.support.service import json_lines, run_cli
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


def test_a_site_is_forgotten_on_every_node_and_in_their_backups(tmp_path, broker):
    topic, name, anchor = broker.new_topic(3), "5be0c7a1943fd826e7b1", "e83d0a6c51f7b4920cd5"
    home = f"https://{name}.example/"
    own = [link(event["source"], home, anchor=anchor) for event in EVENTS[:99] if "source" in event]
    events = [*EVENTS[:500], *own, link(home, "https://site1.example/")]
    with node(tmp_path / "a", broker, topic) as first, node(tmp_path / "b", broker, topic) as second:
        first.send(events)
        broker.produce(topic, [json_lines([link(home, f"ftp://{name}.example/")])])
        assert first.cli("forget", home).returncode == 0
        with node(tmp_path / "c", broker, topic) as replaying:
            for service in first, second, replaying:
                await_topic(service, broker, topic)
                assert_intact(service, [*events, forgotten(home)])
                told = [
                    service.request("GET", path, site="site1.example")
                    for path in ("/v1/changes", "/v1/backup")
                ]
                told.append(service.request("GET", "/v1/rejects"))
                for secret in name, anchor:
                    assert [secret.encode() in answer.body for answer in told if answer.status == 200] == [
                        False
                    ] * 3
                    assert files_holding(service.data, secret) == []


def test_an_operator_can_leave_out_one_message(tmp_path, broker):
    topic = broker.new_topic(1)
    broker.produce(topic, [json_lines(EVENTS[first : first + 100]) for first in (0, 100, 200)] + [b"junk"])
    with node(tmp_path, broker, topic, "--skip-offset", "0:1", "--skip-offset", "1:2") as service:
        assert_intact(service, EVENTS[:100] + EVENTS[200:300])
        assert [reject["offset"] for reject in service.get("/v1/rejects")["rejects"]] == [3]
    assert "Left out offset 1 of partition 0" in service.log.read_text()
