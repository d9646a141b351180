"""Requests about one topic, made with kafka-python's connections and protocol classes.

Its ready-made clients block while they connect, report a wrong password or certificate as a timeout, and
inflate a compressed batch whole. The layer beneath them does none of that.
"""

from collections.abc import Coroutine, Mapping
from typing import Any
from uuid import UUID

import msgspec
from kafka import errors
from kafka.net.selector import NetworkSelector
from kafka.protocol.admin import CreateTopicsRequest, DescribeConfigsRequest
from kafka.protocol.consumer import OffsetCommitRequest
from kafka.protocol.metadata import FindCoordinatorRequest, MetadataRequest

from ..limits import MAX_MESSAGE_BYTES
from .connections import Connections
from .options import client_options
from .settings import BrokerUnreachable, KafkaSettings, TopicUnusable

MAX_BATCH_BYTES = MAX_MESSAGE_BYTES + 64 * 1024
"""The largest message, with room for its key and framing."""

_NEW_TOPIC = {
    "cleanup.policy": "delete",
    "retention.ms": "-1",
    "retention.bytes": "-1",
    "max.message.bytes": str(MAX_BATCH_BYTES),
}
_CONNECT_TIMEOUT_MS = 3_000
_REQUEST_TIMEOUT_MS = 15_000
_USUAL_MESSAGE_BYTES = 1024 * 1024
_TOPIC_RESOURCE = 2
_CLUSTER_DEFAULT = -1
# News of a topic takes a moment to reach every broker, so one "unknown" does not show that it is missing.
_PATIENCE_TRIES, _PATIENCE_STEP_S = 40, 0.05


class Topic(msgspec.Struct, frozen=True):
    id: UUID | None
    """None on brokers older than Kafka 2.8."""
    leaders: dict[int, int]
    """The broker that leads each partition."""
    max_message_bytes: int = _USUAL_MESSAGE_BYTES


class Cluster:
    """Connections for one thread. They make progress only inside `run` and `turn`.

    Coroutines raise kafka-python's errors, which `explain` puts into ours. After one, start a new `Cluster`.
    """

    def __init__(self, settings: KafkaSettings) -> None:
        options = client_options(settings)
        self.settings = settings
        self._loop = NetworkSelector(slow_task_threshold_secs=0)
        self._connections = Connections(
            self._loop,
            **options,
            request_timeout_ms=_REQUEST_TIMEOUT_MS,
            socket_connection_setup_timeout_ms=_CONNECT_TIMEOUT_MS,
            receive_message_max_bytes=2**31 - 1,
        )
        # The connection to a bootstrap address carries no fetches, so nothing on it waits behind one.
        self._contacts = [broker.node_id for broker in self._connections.cluster.bootstrap_brokers()]

    def start(self, work: Coroutine[Any, Any, Any]) -> Any:
        """Begin some work, and return kafka-python's future for it."""
        return self._connections.call_soon(work)

    def turn(self, timeout_s: float) -> None:
        """Wait until the network has news, at most this long, and act on it."""
        self._loop.poll(timeout_ms=max(timeout_s, 0) * 1000)
        self._loop.drain()

    def run[T](self, work: Coroutine[Any, Any, T], timeout_s: float) -> T:
        future = self.start(work)
        self._loop.poll(timeout_ms=timeout_s * 1000, future=future)
        if not future.succeeded():
            raise future.exception or errors.KafkaTimeoutError("no answer in time")
        result: T = future.value
        return result

    def close(self) -> None:
        self._connections.close()
        self._loop.close()

    def send(self, request: Any, broker: int | str | None = None) -> Any:
        """Send a request, by default to any broker, and return the future of its response."""
        return self._connections.send(request, self._contacts[0] if broker is None else broker)

    def sleep(self, seconds: float) -> Any:
        return self._loop.sleep(seconds)

    async def topic(self, *, create: bool) -> Topic:
        """Describe the topic, which must not be compacted. With `create`, a missing one is made first."""
        name = self.settings.topic
        for _ in range(_PATIENCE_TRIES):
            metadata = await self._metadata()
            (found,) = metadata.topics
            if found.error_code != errors.UnknownTopicOrPartitionError.errno:
                check(found.error_code)
                leaders = {partition.partition_index: partition.leader_id for partition in found.partitions}
                return Topic(found.topic_id, leaders, await self._check_configs())
            if create:
                await self._create(metadata.controller_id)
            await self.sleep(_PATIENCE_STEP_S)
        if create:
            raise errors.LeaderNotAvailableError
        raise TopicUnusable(
            f"the topic {name!r} that this data folder follows does not exist at {self.settings.servers}; "
            "check the address, or start with an empty data folder"
        )

    async def commit(self, offsets: Mapping[int, int]) -> None:
        """Show these offsets as the group's progress."""
        group = self.settings.group
        found = await self.send(FindCoordinatorRequest(key=group, key_type=0, max_version=3))
        coordinator = self._connections.cluster.add_coordinator(found, 0, group)
        topic = OffsetCommitRequest.OffsetCommitRequestTopic
        partitions = [
            topic.OffsetCommitRequestPartition(partition_index=partition, committed_offset=offset)
            for partition, offset in offsets.items()
        ]
        request = OffsetCommitRequest(
            group_id=group, topics=[topic(name=self.settings.topic, partitions=partitions)], max_version=8
        )
        for answer in (await self.send(request, coordinator)).topics[0].partitions:
            check(answer.error_code)

    async def _metadata(self) -> Any:
        while True:
            request = MetadataRequest(
                topics=[MetadataRequest.MetadataRequestTopic(name=self.settings.topic)],
                allow_auto_topic_creation=False,
            )
            try:
                metadata = await self.send(request)
            except errors.RetriableError:
                if len(self._contacts) == 1:
                    raise
                del self._contacts[0]
            else:
                self._connections.cluster.update_metadata(metadata)
                return metadata

    async def _create(self, controller: int) -> None:
        topic = CreateTopicsRequest.CreatableTopic(
            name=self.settings.topic,
            num_partitions=1,
            replication_factor=_CLUSTER_DEFAULT,
            configs=list(_NEW_TOPIC.items()),
        )
        request = CreateTopicsRequest(topics=[topic], timeout_ms=_REQUEST_TIMEOUT_MS)
        (answer,) = (await self.send(request, controller)).topics
        error = errors.for_code(answer.error_code)
        if issubclass(error, errors.RetriableError):
            raise error
        if error not in (errors.NoError, errors.TopicAlreadyExistsError):
            raise TopicUnusable(
                f"Kafka would not create the topic {self.settings.topic!r} "
                f"({answer.error_message or error.message}); create it with retention.ms=-1, or name another"
            )

    async def _check_configs(self) -> int:
        """Refuse a compacted topic, and return the size of the largest message that it takes.

        A user who may not see a topic's settings is told none, and learns of compaction from its holes.
        """
        request = DescribeConfigsRequest(
            resources=[(_TOPIC_RESOURCE, self.settings.topic, ["cleanup.policy", "max.message.bytes"])]
        )
        (answer,) = (await self.send(request)).results
        configs = {config.name: config.value for config in answer.configs}
        if "compact" in configs.get("cleanup.policy", ""):
            raise TopicUnusable(
                f"the topic {self.settings.topic!r} is compacted, which drops all but one message for each "
                "domain; set its cleanup.policy to delete, or name another topic"
            )
        return int(configs.get("max.message.bytes", _USUAL_MESSAGE_BYTES))


def check(error_code: int) -> None:
    if error_code:
        raise errors.for_code(error_code)


def explain(error: Exception, settings: KafkaSettings) -> BrokerUnreachable | TopicUnusable:
    """Tell an error that time may mend from one that a person must."""
    kafka, topic = f"Kafka at {settings.servers}", repr(settings.topic)
    cause = " ".join(str(error).replace("KafkaConnectionError: ", "").split())[:200]
    match error:
        case TopicUnusable():
            return error
        case errors.SaslAuthenticationFailedError():
            return TopicUnusable(f"{kafka} refused the login; check the SASL user name and password")
        case errors.UnsupportedSaslMechanismError() | errors.IllegalSaslStateError():
            return TopicUnusable(f"{kafka} does not offer this SASL mechanism; ask which one it takes")
        # The producer passes some of these on only as text.
        case _ if "AuthorizationFailed" in str(error):
            return TopicUnusable(
                f"{kafka} has not authorised this user for the topic {topic}; "
                "grant Read to follow it and Write to send to it"
            )
        case errors.InvalidTopicError():
            return TopicUnusable(f"{topic} is not a topic name; use letters, digits, '.', '_' and '-'")
        case _ if "CERTIFICATE_VERIFY_FAILED" in cause:
            return TopicUnusable(
                f"{kafka} has a certificate that is not trusted ({cause}); "
                "give the file of the authority that signed it, and use the host name that it was made for"
            )
        case _ if "ALERT_" in cause and "CERTIFICATE" in cause:
            return TopicUnusable(f"{kafka} wants a client certificate that it trusts; give one, with its key")
    return BrokerUnreachable(
        f"cannot reach {kafka} ({cause}); check that it runs there and speaks {settings.security_protocol}"
    )
