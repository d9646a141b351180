import os
import time
from types import SimpleNamespace

import msgspec
import pytest
from kafka.admin import ConfigResource

from ripplerank_ingest.kafka.settings import Position, TopicUnusable
from ripplerank_ingest.limits import MAX_MESSAGE_BYTES
from tests.support import topics
from tests.support.broker import free_ports
from tests.support.topics import catch_up, following, poll_until, read

NUMBERS = [b"%0200d" % number for number in range(500)]


def test_a_missing_topic_is_created_with_one_partition_and_unlimited_retention(broker):
    topic = broker.new_topic()
    with following(broker, topic) as follower:
        assert catch_up(follower)[1].position.offsets == {0: 0}
    with broker.admin() as admin:
        configs = admin.describe_configs([ConfigResource("TOPIC", topic)])["topic"][topic]
    assert configs["retention.ms"]["value"] == configs["retention.bytes"]["value"] == "-1"
    assert int(configs["max.message.bytes"]["value"]) > MAX_MESSAGE_BYTES


@pytest.mark.parametrize("codec", topics.CODECS)
def test_every_codec_is_read(broker, codec):
    topic = broker.new_topic(1)
    broker.produce(topic, NUMBERS, compression_type=codec)
    with following(broker, topic) as follower:
        values, fetch = read(follower, 500)
    assert (values, fetch.lag, fetch.position.offsets) == (NUMBERS, 0, {0: 500})
    assert fetch.oldest_timestamp_s == pytest.approx(time.time(), abs=120)


def test_a_stored_position_resumes_in_the_middle_of_a_batch(broker):
    topic = broker.new_topic(1)
    broker.produce(topic, NUMBERS)
    with following(broker, topic) as follower:
        stored = msgspec.json.decode(msgspec.json.encode(catch_up(follower)[1].position), type=Position)
    stored.offsets[0] = 123
    with following(broker, topic, stored) as follower:
        assert catch_up(follower)[0] == NUMBERS[123:]


def test_tombstones_are_left_out_and_origins_stay_right(broker):
    topic, origins = broker.new_topic(2), []
    broker.produce(topic, [None, b"a\n", b"", b"b\nc", None], partition=1)

    def is_done(fetch, _):
        origins.extend(fetch.origins(range(1, len(fetch.lines.splitlines()) + 1)))
        return fetch.caught_up

    with following(broker, topic) as follower:
        values, fetch = poll_until(follower, is_done)
    assert values == [b"a", b"b\nc"]
    assert origins == [(1, 1, 1), (1, 3, 1), (1, 3, 2)]
    assert fetch.position.offsets == {0: 0, 1: 5}


def test_aborted_transactions_are_left_out_and_the_position_passes_them(broker):
    topic = broker.new_topic(1)
    topics.transact(broker, topic, ([b"no", b"no"], False), ([b"yes"], True), ([b"no"], False))
    with following(broker, topic) as follower:
        values, fetch = poll_until(follower, lambda fetch, _: fetch.position.offsets == {0: 7})
    assert (values, fetch.lag) == ([b"yes"], 0)
    fetch.position.offsets[0] = 1
    with following(broker, topic, fetch.position) as follower:
        assert catch_up(follower)[0] == [b"yes"]


def test_the_markers_between_transactions_are_not_taken_for_compaction(broker):
    topic = broker.new_topic(1)
    topics.transact(broker, topic, *(([value], True) for value in NUMBERS[:9]), compression_type="lz4")
    with following(broker, topic) as follower:
        assert catch_up(follower)[0] == NUMBERS[:9]


def test_an_open_transaction_holds_back_what_follows_it(broker):
    topic = broker.new_topic(1)
    with broker.plain_producer(transactional_id=topic) as producer, following(broker, topic) as follower:
        producer.init_transactions()
        producer.begin_transaction()
        producer.send(topic, b"inside").get()
        broker.produce(topic, [b"outside"])
        assert catch_up(follower)[0] == []
        producer.commit_transaction()
        assert read(follower, 2)[0] == [b"inside", b"outside"]


def test_partitions_added_while_running_are_read_from_their_start(broker):
    topic = broker.new_topic(1)
    with following(broker, topic) as follower:
        catch_up(follower)
        topics.add_partitions(broker, topic, 3)
        broker.produce(topic, [b"new"], partition=2)
        values, fetch = read(follower, 1)
    assert (values, fetch.position.offsets) == ([b"new"], {0: 0, 1: 0, 2: 1})


def test_a_backlog_is_read_by_time_across_partitions_a_few_megabytes_at_once(broker):
    topic = broker.new_topic(3)
    values = [os.urandom(100_000).hex().encode() for _ in range(60)]
    with broker.plain_producer() as producer:
        for number, value in enumerate(values):
            partition = 2 if number < 45 else number % 2
            producer.send(topic, value, partition=partition, timestamp_ms=10**12 + number).get()
    sizes = []
    with following(broker, topic) as follower:
        found, _ = poll_until(follower, lambda fetch, _: sizes.append(len(fetch.sizes)) or fetch.caught_up)
    assert [values.index(value) for value in found] == list(range(60))
    assert max(sizes) * 200_000 < 5 * 2**20


def test_a_message_above_the_limit_is_listed_and_does_not_stall_the_partition(broker):
    topic = broker.new_topic(1)
    values = [b"before", bytes(MAX_MESSAGE_BYTES + 1), b"after"]
    broker.produce(topic, values, compression_type="zstd", max_request_size=2**27)
    oversized = []
    with following(broker, topic) as follower:
        found, _ = poll_until(follower, lambda fetch, _: oversized.extend(fetch.rejected) or fetch.caught_up)
    assert found == [b"before", b"after"]
    assert oversized == [(0, range(1, 2), "the message is larger than the limit of 32 MiB")]


def test_a_damaged_batch_is_refused(broker):
    topic = broker.new_topic(1)
    broker.produce(topic, [b"intact"])
    (segment,) = broker.folder.glob(f"log/{topic}-0/*.log")
    with segment.open("r+b") as file:
        file.seek(segment.read_bytes().index(b"intact"))
        file.write(b"broken")
    with following(broker, topic) as follower, pytest.raises(TopicUnusable, match=r"damaged.*crc"):
        catch_up(follower)


def test_a_message_at_the_limit_that_does_not_compress_gets_through(broker):
    topic, largest = broker.new_topic(), os.urandom(MAX_MESSAGE_BYTES - 1) + b"}"
    with following(broker, topic) as follower:
        catch_up(follower)
        broker.produce(topic, [largest], max_request_size=2**27)
        assert (read(follower, 1)[0] == [largest]) is True


def test_one_dead_address_among_several_is_passed_over(broker):
    topic = broker.new_topic(1)
    both = SimpleNamespace(servers=f"127.0.0.1:{free_ports(1)[0]},{broker.servers}")
    for _ in range(5):
        with following(both, topic) as follower:
            assert catch_up(follower)[1].connected


def test_an_outage_gives_empty_fetches_one_warning_and_then_the_rest(mortal_broker, caplog):
    topic = mortal_broker.new_topic(1)
    mortal_broker.produce(topic, NUMBERS[:100])
    with following(mortal_broker, topic) as follower:
        catch_up(follower)
        mortal_broker.kill()
        values, fetch = poll_until(follower, lambda *_: "cannot reach Kafka" in caplog.text)
        assert (values, fetch.connected, fetch.caught_up) == ([], False, True)
        assert not follower.poll(1.5).connected
        mortal_broker.start()
        mortal_broker.produce(topic, NUMBERS[100:])
        assert read(follower, 400)[0] == NUMBERS[100:]
    assert caplog.text.count("cannot reach Kafka") == 1
