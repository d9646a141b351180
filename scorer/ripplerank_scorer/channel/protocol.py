"""What the server and the scorer say to each other, over one local socket.

A frame is a four-byte length and one MessagePack message. This module is light, so that the server's process
can start the scorer before it loads anything else.
"""

from typing import Any

import msgspec

from ripplerank_ingest.kafka.settings import KafkaSettings

LENGTH_BYTES = 4


class _Message(msgspec.Struct, tag=True, array_like=True):
    pass


class Start(_Message):
    data: str
    assumed_links: int | None = None
    kafka: KafkaSettings | None = None


class Submit(_Message):
    """JSON Lines to commit. Answered once they are durable and visible."""

    id: int
    lines: bytes


class Ask(_Message):
    """Run a query. If its answer is a stream, `More` fetches each further part and `Drop` ends it early."""

    id: int
    query: str
    params: dict[str, Any]


class More(_Message):
    id: int


class Drop(_Message):
    id: int


class Stop(_Message):
    pass


class ViewReady(_Message):
    folder: str
    suffix_list: str


class Heartbeat(_Message):
    """Sent about once a second by the commit loop itself, so that its silence shows a stall."""


class Progress(_Message):
    """Sent once the graph is loaded, after every commit, and when the broker or the room on disk comes or goes."""

    status: dict[str, int]
    """The index's size, and its counters."""
    caught_up: bool = True
    offsets: dict[int, int] = {}
    broker_connected: bool | None = None
    """None without Kafka."""
    topic: str | None = None
    """The topic that the data folder has followed, whether or not it does just now."""
    disk_full: str | None = None
    """Why messages from the topic are waiting, if they wait for room."""


class Answer(_Message):
    id: int
    body: bytes
    """JSON, or for a stream a part of whatever it streams."""
    more: bool = False


class Refusal(_Message):
    id: int
    status: int
    error: str


class Notice(_Message):
    """A line for the log, which the server alone writes."""

    logger: str
    level: int
    text: str


class Failure(_Message):
    """Why the scorer is about to exit."""

    text: str


ToScorer = Start | Submit | Ask | More | Drop | Stop
ToServer = ViewReady | Heartbeat | Progress | Answer | Refusal | Notice | Failure

decode_for_scorer = msgspec.msgpack.Decoder(ToScorer).decode
decode_for_server = msgspec.msgpack.Decoder(ToServer).decode
_encoder = msgspec.msgpack.Encoder()


def frame(message: ToScorer | ToServer) -> bytearray:
    framed = bytearray(LENGTH_BYTES)
    _encoder.encode_into(message, framed, LENGTH_BYTES)
    framed[:LENGTH_BYTES] = (len(framed) - LENGTH_BYTES).to_bytes(LENGTH_BYTES)
    return framed
