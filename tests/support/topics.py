"""Reading and damaging topics, for the tests of the follower and of the whole service."""

import time
from contextlib import closing
from itertools import accumulate, pairwise

from kafka import KafkaConsumer, TopicPartition
from kafka.admin import ConfigResource

from ripplerank_ingest.kafka.fetch import Fetch
from ripplerank_ingest.kafka.reader import Reader
from ripplerank_ingest.kafka.settings import KafkaSettings, Position

CODECS = [None, "gzip", "snappy", "lz4", "zstd"]


def reader(settings, position=None):
    """What the consumer process runs. It starts sooner in the test's own process."""
    return closing(Reader(settings, Fetch(position or Position(settings.topic, None, {}))))


def following(broker, topic, position=None, **settings):
    return reader(KafkaSettings(broker.servers, topic, **settings), position)


def values_of(fetch):
    starts = accumulate((size + 1 for size in fetch.sizes), initial=0)
    return [fetch.lines[start : end - 1] for start, end in pairwise(starts)]


def poll_until(follower, done, timeout_s=30):
    """Poll until `done(fetch, values so far)`. Returns those values and the last fetch."""
    values, deadline = [], time.monotonic() + timeout_s
    while time.monotonic() < deadline:
        fetch = follower.poll(0.2)
        values += values_of(fetch)
        if done(fetch, values):
            return values, fetch
    raise TimeoutError(f"gave up after {len(values)} values, at {fetch.position}")


def read(follower, count):
    return poll_until(follower, lambda _, values: len(values) >= count)


def catch_up(follower):
    return poll_until(follower, lambda fetch, _: fetch.caught_up)


def messages(broker, topic):
    """All that the topic holds, as kafka-python's own consumer reads it."""
    with closing(KafkaConsumer(bootstrap_servers=broker.servers)) as consumer:
        partitions = [TopicPartition(topic, index) for index in consumer.partitions_for_topic(topic)]
        consumer.assign(partitions)
        consumer.seek_to_beginning()
        total, found = sum(consumer.end_offsets(partitions).values()), []
        while len(found) < total:
            for records in consumer.poll(1000).values():
                found += records
        return found


def expire(broker, topic, offset):
    """Drop the messages before an offset, as retention would."""
    with broker.admin() as admin:
        admin.delete_records({TopicPartition(topic, 0): offset})


def delete(broker, topic):
    with broker.admin() as admin:
        admin.delete_topics([topic])


def recreate(broker, topic):
    delete(broker, topic)
    broker.create_topic(topic)


def configure(broker, topic, name, value):
    with broker.admin() as admin:
        admin.alter_configs([ConfigResource("TOPIC", topic, {name: value})])


def add_partitions(broker, topic, total):
    with broker.admin() as admin:
        admin.create_partitions({topic: total})
        while len(admin.describe_topics([topic])[0]["partitions"]) < total:
            time.sleep(0.05)


def transact(broker, topic, *transactions, **options):
    """Send each `(values, committed)` as one transaction."""
    with broker.plain_producer(transactional_id=topic, **options) as producer:
        producer.init_transactions()
        for values, committed in transactions:
            producer.begin_transaction()
            for value in values:
                producer.send(topic, value)
            producer.flush()
            producer.commit_transaction() if committed else producer.abort_transaction()
