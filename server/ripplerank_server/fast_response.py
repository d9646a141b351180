"""Answers a lookup with HTTP headers that are formatted only once a second.

aiohttp takes longer to build a response's headers than the lookup itself takes.
"""

from email.utils import formatdate
from functools import lru_cache
from time import time
from typing import Any

import msgspec
from aiohttp import HttpVersion11, web

from .routing import JSON_HEADERS, json_response

_encode = msgspec.json.Encoder().encode


def fast_json_response(request: web.BaseRequest, value: Any) -> web.StreamResponse:
    if request.keep_alive and request.version == HttpVersion11 and request.method == "GET":
        return _PrebuiltResponse(_encode(value))
    return json_response(value)


class _PrebuiltResponse(web.StreamResponse):
    """Implements only what aiohttp needs from a handler's result, and skips the base class's setup."""

    status = 200
    keep_alive = True

    def __init__(self, body: bytes) -> None:
        self._bytes = b"%b%d\r\n\r\n%b" % (_head(int(time())), len(body), body)

    async def prepare(self, request: web.BaseRequest) -> None:
        await request.writer.write(self._bytes)

    async def write_eof(self, data: bytes = b"") -> None:
        pass


@lru_cache(maxsize=1)
def _head(second: int) -> bytes:
    headers = {**JSON_HEADERS, "Date": formatdate(second, usegmt=True), "Content-Length": ""}
    return "\r\n".join(["HTTP/1.1 200 OK", *map(": ".join, headers.items())]).encode()
