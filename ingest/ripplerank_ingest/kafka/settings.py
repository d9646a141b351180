"""Where the topic is, how far it was read, and what can go wrong. Nothing here loads kafka-python."""

import msgspec

SECURITY_PROTOCOLS = ("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
SASL_MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")
NO_EPOCH = -1
"""In `Position.epochs`, for a partition from which nothing has been read."""


class KafkaSettings(msgspec.Struct, frozen=True):
    servers: str
    """`HOST:PORT` of one broker, or of several with commas between."""
    topic: str = "links"
    group: str = "ripplerank"
    """The consumer group under which progress is shown to lag tools. It is never read back."""
    security_protocol: str = "PLAINTEXT"
    sasl_mechanism: str | None = None
    sasl_username: str | None = None
    sasl_password: str | None = None
    ca_file: str | None = None
    cert_file: str | None = None
    key_file: str | None = None
    accept_gap: bool = False
    """Go on from what the topic still holds when events have been lost from it."""
    skip_offsets: tuple[tuple[int, int], ...] = ()
    """The partition and offset of each message that a follower must leave out."""

    def __repr__(self) -> str:
        # The password stays out of tracebacks and logs.
        return f"KafkaSettings(servers={self.servers!r}, topic={self.topic!r})"


class Position(msgspec.Struct):
    """How far a topic has been read. Store it whole."""

    topic: str
    topic_id: str | None
    offsets: dict[int, int]
    """The next offset to read in each partition."""
    epochs: dict[int, int] = {}
    """The leader epoch of the last message read in each. It reveals a log that was cut and regrew."""


class BrokerUnreachable(Exception):
    """Kafka cannot be reached just now. Trying again later may work."""


class TopicUnusable(Exception):
    """The topic cannot be used as it is, or with these settings. Someone has to act; the message says how."""


class NotDelivered(Exception):
    """The broker did not acknowledge some events. Sending them again, in order, is harmless."""
