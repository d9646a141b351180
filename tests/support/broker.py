"""A real Apache Kafka broker on loopback, started by deploy/kafka/run."""

import itertools
import os
import random
import socket
import subprocess
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition

from tests.support.needs import ROOT, program

_topic_numbers = itertools.count()


def free_ports(count):
    """From below the range that the system hands out, so that none is taken while a broker is down."""
    candidates = random.SystemRandom().sample(range(20_000, 32_000), 100)
    return list(itertools.islice(filter(_is_free, candidates), count))


def _is_free(port):
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


class Broker:
    """`with Broker(folder) as broker:` runs one. It keeps its ports and topics through `kill` and `start`."""

    def __init__(self, folder, settings=None, environment=None, cluster_id=None):
        self.folder = folder
        self.settings = settings or {}
        self.environment = os.environ | (environment or {})
        self.options = ["--cluster-id", cluster_id] if cluster_id else []
        self.port, self.controller_port = free_ports(2)
        self.servers = f"127.0.0.1:{self.port}"
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        if self.process:
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        command = [ROOT / "deploy/kafka/run", "--data", self.folder, "--port", str(self.port)]
        command += ["--controller-port", str(self.controller_port), *self.options]
        for name, value in self.settings.items():
            command += ["--set", f"{name}={value}"]
        log = self.folder / "broker.log"
        with log.open("w") as output:
            self.process = subprocess.Popen(command, stdout=output, stderr=output, env=self.environment)
        deadline = time.monotonic() + 240
        while "Kafka Server started" not in log.read_text():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"Kafka did not start:\n{log.read_text()[-4000:]}")
            time.sleep(0.05)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None

    @property
    def class_path(self):
        arguments = Path(f"/proc/{self.process.pid}/cmdline").read_text().split("\0")
        return arguments[arguments.index("-cp") + 1]

    def new_topic(self, partitions=None, **configs):
        """An unused topic name. Given partitions or settings (`cleanup_policy="compact"`), it is created."""
        topic = f"links-{next(_topic_numbers)}"
        if partitions or configs:
            self.create_topic(topic, partitions or 1, **configs)
        return topic

    def create_topic(self, topic, partitions=1, **configs):
        dotted = {name.replace("_", "."): str(value) for name, value in configs.items()}
        with self.admin() as admin:
            admin.create_topics(
                {topic: {"num_partitions": partitions, "configs": dotted}}, wait_for_metadata=True
            )

    def admin(self):
        return KafkaAdminClient(bootstrap_servers=self.servers)

    def end_offsets(self, topic):
        with closing(KafkaConsumer(bootstrap_servers=self.servers)) as consumer:
            partitions = [TopicPartition(topic, index) for index in consumer.partitions_for_topic(topic)]
            return {at.partition: offset for at, offset in consumer.end_offsets(partitions).items()}

    @contextmanager
    def plain_producer(self, **options):
        """kafka-python's own producer, as somebody else's program would use it."""
        with closing(KafkaProducer(bootstrap_servers=self.servers, **options)) as producer:
            yield producer

    def produce(self, topic, values, partition=None, **options):
        """Send each value as one message, and wait for all of them."""
        with self.plain_producer(**{"linger_ms": 20, "batch_size": 256 * 1024, **options}) as producer:
            futures = [producer.send(topic, value, key=b"key", partition=partition) for value in values]
            producer.flush()
            for future in futures:
                future.get()


def require_java():
    program("java")
    program("mvn")


def _run_broker(tmp_path_factory):
    require_java()
    with Broker(tmp_path_factory.mktemp("kafka"), {"log.cleaner.backoff.ms": 200}) as running:
        yield running


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    """The broker that tests share. Each takes its own topic."""
    yield from _run_broker(tmp_path_factory)


@pytest.fixture(scope="session")
def spare_broker(tmp_path_factory):
    yield from _run_broker(tmp_path_factory)


@pytest.fixture
def mortal_broker(spare_broker):
    """A second broker, running, which the test may kill and restart."""
    spare_broker.start()
    return spare_broker
