"""The consumer's process: its memory cap, its death, and what it hands over."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from kafka import KafkaConsumer, TopicPartition, codec
from kafka.record import default_records

from ripplerank_ingest.kafka.follower import Follower
from ripplerank_ingest.kafka.settings import KafkaSettings
from tests.support.service import eventually
from tests.support.topics import catch_up, poll_until, read

MIB = 2**20
CAP = 160 * MIB


def following(broker, topic, max_memory_bytes=CAP, **settings):
    return closing(Follower(KafkaSettings(broker.servers, topic, **settings), None, max_memory_bytes))


def consumer_pid(parent):
    children = Path(f"/proc/{parent}/task/{parent}/children").read_text().split()
    (pid,) = [
        pid for pid in children if b"ripplerank_ingest.worker" in Path(f"/proc/{pid}/cmdline").read_bytes()
    ]
    return int(pid)


def has_ended(pid):
    try:
        return "(zombie)" in Path(f"/proc/{pid}/status").read_text()
    except FileNotFoundError, ProcessLookupError:
        return True


def send_batch(broker, topic, values, compression="zstd", partition=0):
    options = {"batch_size": 2**30, "max_request_size": 2**30, "linger_ms": 20_000}
    broker.produce(topic, values, partition, compression_type=compression, **options)


def read_all(follower):
    """The values, and the partition and offset of each rejected message."""
    rejected = []

    def is_done(fetch, _):
        rejected.extend((partition, offset) for partition, offsets, _ in fetch.rejected for offset in offsets)
        return fetch.caught_up

    return poll_until(follower, is_done, timeout_s=120)[0], rejected


def test_batches_past_the_memory_cap_are_rejected_and_all_around_them_is_read(broker, monkeypatch, caplog):
    # This is snappy without Java's framing, as librdkafka writes it. Its decoder aborts without memory.
    monkeypatch.setattr(default_records, "snappy_encode", lambda data: codec.snappy_encode(data, False))
    topic = broker.new_topic(2, max_message_bytes=32 * MIB)
    send_batch(broker, topic, [b"first", b"second"], "snappy")
    send_batch(broker, topic, [bytes(CAP)], "snappy")
    send_batch(broker, topic, [b"between"])
    send_batch(broker, topic, [bytes(CAP), *[b"in the same batch"] * 4])
    send_batch(broker, topic, [b"beside"], partition=1)
    send_batch(broker, topic, [b"last"])
    with following(broker, topic) as follower:
        values, rejected = read_all(follower)
    assert values == [b"first", b"second", b"between", b"beside", b"last"]
    assert rejected == [(0, offset) for offset in (2, 4, 5, 6, 7, 8)]
    assert "Rejected offsets 4 to 8 of partition 0" in caplog.text


def test_batches_that_fit_only_one_at_a_time_are_all_read(broker):
    topic, value = broker.new_topic(3), bytes(22 * MIB)
    for partition in range(3):
        send_batch(broker, topic, [value], partition=partition)
    with following(broker, topic) as follower:
        values, rejected = read_all(follower)
    assert (list(map(len, values)), rejected) == ([len(value)] * 3, [])


def test_a_killed_consumer_is_replaced_and_no_message_is_lost_or_repeated(broker, caplog):
    topic, sent = broker.new_topic(1), [b"%d" % number for number in range(10_000)]
    broker.produce(topic, sent)
    with following(broker, topic, skip_offsets=((0, 9_999),)) as follower:
        values = []
        for _ in range(2):
            values += read(follower, 100)[0]
            os.kill(consumer_pid(os.getpid()), signal.SIGKILL)
            values += poll_until(follower, lambda fetch, _: not fetch.connected)[0]
        rest, rejected = read_all(follower)
    assert (values + rest, rejected) == (sent[:-1], [])
    assert caplog.text.count("process was killed") == 2
    assert "Left out offset 9999 of partition 0" in caplog.text


def test_the_consumer_shows_no_password_and_ends_when_its_parent_is_killed():
    code = (
        "from ripplerank_ingest.kafka.follower import Follower, KafkaSettings\n"
        "login = dict(security_protocol='SASL_PLAINTEXT', sasl_username='alice', sasl_password=input())\n"
        "follower = Follower(KafkaSettings('127.0.0.1:%d' % int(input()), **login), None)\n"
        "follower.poll(0)\n"
    )
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE) as parent,
    ):
        parent.stdin.write(b"correct-horse\n%d\n" % silent.getsockname()[1])
        parent.stdin.flush()
        with silent.accept()[0]:
            pid = consumer_pid(parent.pid)
            shown = b"".join(Path(f"/proc/{pid}/{name}").read_bytes() for name in ("cmdline", "environ"))
            parent.kill()
            # The consumer is still waiting for this broker's first answer, and would go on for seconds.
            eventually(lambda: has_ended(pid), timeout=2)
    assert b"correct-horse" not in shown


def test_reported_positions_show_in_the_group_while_running_and_at_the_end(broker):
    topic = broker.new_topic(1)
    key = TopicPartition(topic, 0)
    broker.produce(topic, [b"one"])
    with KafkaConsumer(bootstrap_servers=broker.servers, group_id=topic) as lag_tool:
        with following(broker, topic, group=topic) as follower:
            follower.report(catch_up(follower)[1].position)
            poll_until(follower, lambda *_: lag_tool.committed(key) == 1)
            broker.produce(topic, [b"two"])
            follower.report(read(follower, 1)[1].position)
        assert lag_tool.committed(key) == 2
