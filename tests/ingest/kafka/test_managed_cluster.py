"""Three brokers that behave like a managed cluster: they cap sizes, hide settings, lack zstd, and throttle."""

import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from kafka.admin import (
    ACL,
    ACLOperation,
    ACLPermissionType,
    ConfigResource,
    ResourcePattern,
    ResourceType,
)

from ripplerank_ingest import Producer
from ripplerank_ingest.events import LinkAdded, encode_events
from ripplerank_ingest.kafka.follower import Follower
from ripplerank_ingest.kafka.settings import KafkaSettings, NotDelivered, TopicUnusable
from tests.support.broker import Broker
from tests.support.needs import program
from tests.support.service import eventually
from tests.support.topics import catch_up, following, poll_until

QUICK_START = "-XX:TieredStopAtLevel=1"


def random_lines(count):
    """Events of about 500 bytes each."""
    sources = (f"https://a.example/{os.urandom(210).hex()}" for _ in range(count))
    return encode_events(LinkAdded(source, "https://b.example/") for source in sources)


def read_lines(follower, last):
    """Every line up to the last one of `last`."""
    values, _ = poll_until(follower, lambda fetch, _: fetch.lines.endswith(last.splitlines()[-1]))
    return b"\n".join(values).splitlines()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, broker):
    folder = tmp_path_factory.mktemp("managed")
    compiler = [program("javac"), f"-J{QUICK_START}", "-cp", broker.class_path, "-d", folder]
    subprocess.run([*compiler, *Path(__file__).parent.glob("*.java")], check=True)
    environment = {"CLASSPATH": str(folder), "JAVA_TOOL_OPTIONS": f"-DZstdNativePath={folder}/missing"}
    nodes = [
        Broker(folder / str(number), environment=environment, cluster_id="m" * 22) for number in range(3)
    ]
    for number, node in enumerate(nodes, 1):
        node.settings = {
            "node.id": number,
            "controller.quorum.voters": f"1@127.0.0.1:{nodes[0].controller_port}",
            "message.max.bytes": 100_000,
            "create.topic.policy.class.name": "ManagedPolicy",
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "allow.everyone.if.no.acl.found": "true",
            "quota.window.num": 2,
        }
        if number > 1:
            node.settings |= {"process.roles": "broker", "listeners": f"PLAINTEXT://{node.servers}"}
    with ExitStack() as running, ThreadPoolExecutor(3) as threads:
        for node in nodes:
            running.callback(node.kill)
        list(threads.map(Broker.start, nodes))
        with nodes[0].admin() as admin:
            eventually(lambda: sum(not b["is_fenced"] for b in admin.describe_cluster()["brokers"]) == 3)
        yield nodes


def test_with_a_size_cap_hidden_settings_and_no_zstd_events_get_through(cluster, caplog):
    node, topic, lines = cluster[0], cluster[0].new_topic(), random_lines(2_000)
    pattern = ResourcePattern(ResourceType.TOPIC, topic)
    rules = {ACLOperation.ALL: ACLPermissionType.ALLOW, ACLOperation.DESCRIBE_CONFIGS: ACLPermissionType.DENY}
    with node.admin() as admin, Producer(node.servers, topic) as producer:
        admin.create_acls([ACL("User:ANONYMOUS", "*", *rule, pattern) for rule in rules.items()])
        with following(node, topic) as follower:
            catch_up(follower)
            assert admin.describe_configs([ConfigResource("TOPIC", topic)])["topic"][topic] == {}
            producer.send_lines(lines)
            assert read_lines(follower, lines) == lines.splitlines()
        large = LinkAdded("https://a.example/", "https://b.example/", anchor="x" * 200_000)
        with pytest.raises(NotDelivered, match=r"raise its max\.message\.bytes"):
            producer.send_lines(encode_events([large]))
    assert caplog.text.count("sent uncompressed") == 1


def test_a_topic_that_the_cluster_will_not_create_names_the_setting(cluster):
    with following(cluster[0], "brief") as follower, pytest.raises(TopicUnusable, match="ms must be finite"):
        catch_up(follower)


def test_sending_and_following_go_on_when_the_only_named_broker_goes_away(cluster):
    named, topic = cluster[2], cluster[0].new_topic()
    with named.admin() as admin:
        admin.create_topics({topic: {"assignments": {0: [3, 1, 2]}}}, wait_for_metadata=True)
    before, after = random_lines(10), random_lines(10)
    settings = KafkaSettings(named.servers, topic)
    with Producer(settings) as producer, closing(Follower(settings, None)) as follower:
        producer.send_lines(before)
        assert read_lines(follower, before) == before.splitlines()
        named.kill()
        with ThreadPoolExecutor(1) as thread:
            sending = thread.submit(producer.send_lines, after)
            assert read_lines(follower, after) == after.splitlines()
            assert sending.result().accepted == 10


def test_a_quota_delays_sending_and_following_but_is_no_outage_and_repeats_nothing(cluster, caplog):
    """This test comes last, because the quota stays."""
    node, lines = cluster[0], random_lines(1_000)
    written, followed = node.new_topic(), node.new_topic()
    on_first_node = {"assignments": {0: [1]}, "configs": {"max.message.bytes": str(2**20)}}
    with node.admin() as admin:
        admin.create_topics({written: on_first_node, followed: on_first_node}, wait_for_metadata=True)
    node.produce(followed, lines.splitlines(), batch_size=16_384)
    rates = [str(len(lines) // seconds) for seconds in (7, 4)]
    subprocess.run(
        ["java", QUICK_START, "-cp", node.class_path, "SetQuota", node.servers, *rates], check=True
    )

    def seconds_to_send_twice():
        with Producer(node.servers, written) as producer:
            producer.send_lines(lines)
            started = time.monotonic()
            producer.send_lines(random_lines(1))
            return time.monotonic() - started

    with ThreadPoolExecutor(1) as thread, following(node, followed) as follower:
        sending = thread.submit(seconds_to_send_twice)
        values, fetch = poll_until(follower, lambda fetch, _: fetch.caught_up or not fetch.connected)
    assert (values, fetch.connected) == (lines.splitlines(), True)
    assert "FetchResponse throttled" in caplog.text
    assert sending.result() > 4
    assert node.end_offsets(written) == {0: 2}
