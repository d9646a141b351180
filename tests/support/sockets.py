"""Plain connections to a service, for what a polite HTTP client would not send or would tidy away."""

import contextlib
import json
import socket
import struct
from urllib.parse import urlsplit

TEXT, CLOSE, PING = 1, 8, 9


def connect(service, receive_buffer=None):
    link = socket.socket()
    link.settimeout(60)
    if receive_buffer:
        link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
    link.connect(("127.0.0.1", urlsplit(service.url).port))
    return link


def head(method, target, version="1.1", **headers):
    lines = [f"{name.replace('_', '-')}: {value}" for name, value in {"Host": "127.0.0.1", **headers}.items()]
    return "\r\n".join([f"{method} {target} HTTP/{version}", *lines, "", ""]).encode()


def read_status(stream):
    """Leaves the stream at the start of the body."""
    status = int(stream.readline().split()[1])
    while stream.readline().strip():
        pass
    return status


class Closed(Exception):
    def __init__(self, code):
        self.code = code


class WebSocket:
    """Reads only when asked to. `status` is the handshake's."""

    def __init__(self, service, target="/v1/watch", receive_buffer=None, **headers):
        self.link = connect(service, receive_buffer)
        upgrade = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": 13}
        self.link.sendall(head("GET", target, Sec_WebSocket_Key="A" * 22 + "==", **upgrade, **headers))
        self._stream = self.link.makefile("rb")
        self.status = read_status(self._stream)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stream.close()
        self.link.close()

    def send(self, message, kind=TEXT):
        payload = message if isinstance(message, bytes) else json.dumps(message).encode()
        size = len(payload)
        length = bytes([0x80 | size]) if size < 126 else struct.pack("!BQ", 0xFF, size)
        self.link.sendall(bytes([0x80 | kind]) + length + bytes(4) + payload)  # A mask of zeros.

    def receive(self):
        """The next message. Raises `Closed`, with no code if the connection was broken off."""
        with contextlib.suppress(ConnectionError):
            while start := self._stream.read(2):
                size = int.from_bytes(self._stream.read(2)) if start[1] == 126 else start[1]
                payload = self._stream.read(size)
                if start[0] & 15 == CLOSE:
                    raise Closed(int.from_bytes(payload[:2]))
                if start[0] & 15 == TEXT and len(payload) == size:
                    return json.loads(payload)
        raise Closed(None)
