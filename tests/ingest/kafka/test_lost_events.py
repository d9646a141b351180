"""Every way in which a topic can lose events stops the follower, before and while it runs."""

import os

import pytest

from ripplerank_ingest.kafka.settings import TopicUnusable
from tests.support import topics
from tests.support.topics import catch_up, following, poll_until, read

OLD, NEW = [b"old-%d" % number for number in range(5)], [b"new-%d" % number for number in range(10)]


def refuses(follower, message):
    """The follower stops with this message, having handed out nothing."""
    with pytest.raises(TopicUnusable, match=message) as refusal:
        poll_until(follower, lambda _, values: values)
    assert "\n" not in str(refusal.value)


def read_old(broker):
    topic = broker.new_topic(1)
    broker.produce(topic, OLD)
    with following(broker, topic) as follower:
        return topic, catch_up(follower)[1].position


def test_offsets_lost_to_retention_are_refused_until_accepted(broker, caplog):
    topic, position = read_old(broker)
    broker.produce(topic, NEW)
    topics.expire(broker, topic, 8)
    with following(broker, topic, position) as follower:
        refuses(follower, "unread offsets 5 to 7; pass --accept-gap")
    with following(broker, topic, position, accept_gap=True) as follower:
        assert catch_up(follower)[0] == NEW[3:]
    assert "unread offsets 5 to 7" in caplog.text


def test_retention_of_only_what_was_read_is_no_gap(broker):
    topic, position = read_old(broker)
    broker.produce(topic, NEW)
    topics.expire(broker, topic, 5)
    with following(broker, topic, position) as follower:
        assert catch_up(follower)[0] == NEW


def test_a_new_node_refuses_a_topic_whose_start_has_expired(broker):
    topic, _ = read_old(broker)
    topics.expire(broker, topic, 2)
    with following(broker, topic) as follower:
        refuses(follower, "unread offsets 0 to 1")


def test_retention_that_overtakes_a_running_follower_is_refused(broker):
    topic, position = read_old(broker)
    with following(broker, topic, position) as follower:
        catch_up(follower)
        broker.produce(topic, NEW)
        topics.expire(broker, topic, 8)
        refuses(follower, "unread offsets 5 to 7")


def test_a_recreated_topic_is_refused_though_it_has_grown_past_the_position(broker):
    topic, position = read_old(broker)
    with following(broker, topic, position) as running:
        catch_up(running)
        topics.recreate(broker, topic)
        broker.produce(topic, NEW)
        refuses(running, "deleted and created again")
    with following(broker, topic, position) as follower:
        refuses(follower, "deleted and created again")
    with following(broker, topic, position, accept_gap=True) as follower:
        assert catch_up(follower)[0] == NEW


def test_a_deleted_topic_is_refused_and_not_created_again(broker):
    topic = broker.new_topic()
    with following(broker, topic) as follower:
        catch_up(follower)
        topics.delete(broker, topic)
        refuses(follower, "does not exist")
    with broker.admin() as admin:
        assert topic not in admin.list_topics()


def test_a_position_in_another_topic_is_refused(broker):
    topic, position = read_old(broker)
    with following(broker, broker.new_topic(1), position) as follower:
        refuses(follower, f"follows the topic '{topic}'")


@pytest.mark.parametrize("policy", ["compact", "delete,compact"])
def test_a_compacted_topic_is_refused_whatever_is_accepted(broker, policy):
    topic = broker.new_topic(cleanup_policy=policy)
    broker.produce(topic, OLD)
    with following(broker, topic, accept_gap=True) as follower:
        refuses(follower, "is compacted.*cleanup.policy to delete")


def test_a_topic_made_compacted_while_running_is_refused(broker):
    topic = broker.new_topic(1)
    with following(broker, topic) as follower:
        catch_up(follower)
        topics.configure(broker, topic, "cleanup.policy", "compact")
        refuses(follower, "is compacted")


def test_a_topic_that_once_was_compacted_is_known_by_its_holes(broker):
    topic = broker.new_topic(cleanup_policy="compact", segment_ms=1, min_cleanable_dirty_ratio=0)
    broker.produce(topic, OLD)
    while not any(broker.folder.glob(f"log/{topic}-0/*.deleted")):
        broker.produce(topic, NEW)
    topics.configure(broker, topic, "cleanup.policy", "delete")
    with following(broker, topic) as follower, pytest.raises(TopicUnusable, match="compacted"):
        catch_up(follower)


def test_a_log_that_lost_its_tail_in_a_crash_is_refused_even_once_it_has_regrown(mortal_broker):
    cut, regrown = {}, {}
    for case in cut, regrown:
        case["topic"], _ = read_old(mortal_broker)
        (case["file"],) = mortal_broker.folder.glob(f"log/{case['topic']}-0/*.log")
        case["size"] = case["file"].stat().st_size
        mortal_broker.produce(case["topic"], [b"lost"] * 3)
        with following(mortal_broker, case["topic"]) as follower:
            case["position"] = catch_up(follower)[1].position
    intact, intact_position = read_old(mortal_broker)
    mortal_broker.kill()
    for case in cut, regrown:
        os.truncate(case["file"], case["size"])
    mortal_broker.start()
    mortal_broker.produce(regrown["topic"], NEW)
    for case in cut, regrown:
        with following(mortal_broker, case["topic"], case["position"]) as follower:
            refuses(follower, "cut back to offset 5, though it had been read up to 8")
    with following(mortal_broker, regrown["topic"], regrown["position"], accept_gap=True) as follower:
        assert read(follower, len(NEW))[0] == NEW
    mortal_broker.produce(intact, NEW)
    with following(mortal_broker, intact, intact_position) as follower:
        assert catch_up(follower)[0] == NEW


def test_a_name_that_kafka_forbids_is_refused(broker):
    with following(broker, "my links") as follower:
        refuses(follower, "not a topic name")
