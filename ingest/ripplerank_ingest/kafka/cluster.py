"""A connection to the cluster, for questions about one topic."""

import re
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import msgspec
from kafka import KafkaAdminClient, KafkaConsumer, OffsetSpec, TopicPartition, errors
from kafka.admin import ConfigResource

from ..limits import MAX_MESSAGE_BYTES
from .failures import check_connection
from .options import client_options
from .settings import KafkaSettings, TopicUnusable

MAX_BATCH_BYTES = MAX_MESSAGE_BYTES + 64 * 1024
"""The largest message, with room for its key and framing."""

_NEW_TOPIC = {"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"}
# Managed clusters cap the message size, so these are tried in turn. None leaves it to the cluster's default.
_MESSAGE_BYTES_CHOICES = (MAX_BATCH_BYTES, 8 * 1024 * 1024, None)
_DEFAULT_MESSAGE_BYTES = 1024 * 1024
_RETRY_FOR_S, _RETRY_EVERY_S = 2.0, 0.02


class Topic(msgspec.Struct, frozen=True):
    id: str | None
    """None on brokers older than Kafka 2.8."""
    epochs: dict[int, int]
    """The epoch of each partition's leader. It rises whenever the leader changes or restarts."""


class Cluster:
    """Every call blocks. Each raises `TopicUnusable`, or an error for `failures.explain`."""

    def __init__(self, settings: KafkaSettings, brokers: str = "") -> None:
        """`brokers` is that of an earlier `Cluster`. With it, the brokers in the settings may be down."""
        self.settings = settings
        known = ",".join(filter(None, (settings.servers, brokers)))
        self._version = check_connection(settings, known)
        # With the request of Kafka 2.8 to 3.6, `describe_cluster` raises KeyError. The older one always works.
        with KafkaAdminClient(**client_options(settings, known), api_version=(2, 7)) as admin:
            self.brokers = ",".join(map(_address, _retry(admin.describe_cluster)["brokers"]))
        self.options = client_options(settings, self.brokers)
        self._admin = KafkaAdminClient(**self.options, request_timeout_ms=5_000)

    def close(self) -> None:
        self._admin.close()

    def topic(self, *, create: bool = False) -> Topic:
        """Describe the topic. With `create`, a missing one is made first."""
        name = self.settings.topic

        def describe() -> Topic:
            (found,) = self._admin.describe_topics([name])
            error = errors.for_code(found["error_code"])
            if error is errors.InvalidTopicError:
                raise TopicUnusable(f"{name!r} is not a topic name; use letters, digits, '.', '_' and '-'")
            if error is errors.UnknownTopicOrPartitionError and create:
                self._create()
                raise errors.LeaderNotAvailableError
            if error is not errors.NoError:
                raise error
            epochs = {part["partition_index"]: part.get("leader_epoch", -1) for part in found["partitions"]}
            return Topic(found.get("topic_id"), epochs)

        try:
            return _retry(describe)
        except errors.UnknownTopicOrPartitionError:
            raise TopicUnusable(
                f"the topic {name!r} that this data folder follows does not exist at {self.settings.servers}; "
                "check the address, or start with an empty data folder"
            ) from None

    def check_configs(self) -> int:
        """Refuse a compacted topic, and return the size of the largest message that it takes.

        If the cluster does not show a topic's settings, they are taken to be Kafka's defaults.
        """
        name, configs = self.settings.topic, {}
        wanted = ConfigResource("TOPIC", name, ["cleanup.policy", "max.message.bytes"])
        with suppress(errors.UnsupportedVersionError, errors.AuthorizationError):
            answer = _retry(lambda: self._admin.describe_configs([wanted], config_filter="all"))
            configs = {key: config["value"] for key, config in answer["topic"][name].items()}
        if "compact" in configs.get("cleanup.policy", ""):
            raise TopicUnusable(
                f"the topic {name!r} is compacted, which drops all but one message for each "
                "domain; set its cleanup.policy to delete, or name another topic"
            )
        return int(configs.get("max.message.bytes", _DEFAULT_MESSAGE_BYTES))

    def offsets(self, partitions: Iterable[int], which: OffsetSpec) -> dict[int, int]:
        """Where each partition starts, or where its committed messages end."""
        wanted = {TopicPartition(self.settings.topic, index): which for index in partitions}
        found = _retry(lambda: self._admin.list_partition_offsets(wanted, "read_committed"))
        return {key.partition: answer.offset for key, answer in found.items()}

    def consumer(self, offsets: dict[int, int], **options: Any) -> KafkaConsumer:
        """A consumer of committed messages that reads these partitions, from these offsets."""
        consumer = KafkaConsumer(
            **self.options,
            **options,
            # Given the version, it connects after `subscribe`, and need not wait to ask for metadata again.
            api_version=self._version,
            auto_offset_reset="none",
            isolation_level="read_committed",
            receive_message_max_bytes=2**31 - 1,
            retry_backoff_ms=10,
            metrics_enabled=False,
        )

        def seek() -> None:
            assigned = consumer.assignment()
            if not offsets.keys() <= {key.partition for key in assigned}:
                raise errors.StaleMetadata("the consumer has not found the topic's partitions")
            for key in assigned:
                consumer.seek(key, offsets.get(key.partition, 0))
            consumer.pause(*(key for key in assigned if key.partition not in offsets))

        try:
            # The library ignores `allow_auto_create_topics`, so a consumer that asks for the topic by name
            # creates it again when it is deleted. With a pattern and no group, it gets every partition.
            consumer.subscribe(pattern=f"^{re.escape(self.settings.topic)}$")
            _retry(seek)
        except errors.KafkaError:
            consumer.close()
            raise
        return consumer

    def _create(self) -> None:
        name = self.settings.topic
        for size in _MESSAGE_BYTES_CHOICES:
            configs = _NEW_TOPIC | ({"max.message.bytes": str(size)} if size else {})
            wanted = {name: {"num_partitions": 1, "configs": configs}}
            (answer,) = self._admin.create_topics(wanted, raise_errors=False)["topics"]
            error = errors.for_code(answer["error_code"])
            if issubclass(error, errors.NoError | errors.TopicAlreadyExistsError | errors.RetriableError):
                return
        raise TopicUnusable(
            f"Kafka would not create the topic {name!r} ({answer['error_message'] or error.message}); "
            "create it with retention.ms=-1, or name another"
        )


def _retry[T](request: Callable[[], T]) -> T:
    """Outlast a short throttle, a dead broker among live ones, or news that has yet to reach every broker."""
    deadline = time.monotonic() + _RETRY_FOR_S
    while time.monotonic() < deadline:
        with suppress(errors.RetriableError):
            return request()
        time.sleep(_RETRY_EVERY_S)
    return request()


def _address(broker: dict[str, Any]) -> str:
    return ("[{host}]:{port}" if ":" in broker["host"] else "{host}:{port}").format_map(broker)
