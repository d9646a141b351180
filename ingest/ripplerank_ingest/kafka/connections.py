"""kafka-python's connections, with the one step replaced that reads from a socket.

Its own drops bytes that arrive together with a hang-up, and those say why a login was refused. It also reads
4 KB at a time, and beside a busy thread every read is a wait for the GIL.
"""

import socket
import ssl
from functools import partial
from typing import Any

from kafka.errors import KafkaConnectionError
from kafka.net.manager import KafkaConnectionManager

_READ_BYTES = 1024 * 1024


class Connections(KafkaConnectionManager):  # type: ignore[misc]
    async def _build_transport(self, *args: Any, **options: Any) -> Any:
        transport = await super()._build_transport(*args, **options)
        transport._sock_recv = partial(_receive, transport._sock, memoryview(bytearray(_READ_BYTES)))
        return transport


def _receive(connection: socket.socket, buffer: memoryview) -> tuple[bytes, Exception | None]:
    """All that has arrived. A hang-up behind it is met again by the next call."""
    chunks = []
    try:
        while size := connection.recv_into(buffer):
            chunks.append(bytes(buffer[:size]))
        error = KafkaConnectionError("it hung up")
    except BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError:
        error = None
    except OSError as cause:
        error = KafkaConnectionError(cause)
    return b"".join(chunks), None if chunks else error
