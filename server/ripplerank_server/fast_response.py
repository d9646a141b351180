"""The answer to a lookup, with a head that is made once a second.

Working out a response's headers takes aiohttp longer than the lookup itself takes us.
"""

from email.utils import formatdate
from functools import lru_cache
from time import time
from typing import Any

import msgspec
from aiohttp import HttpVersion11, web

from .routing import JSON_HEADERS, json_response

_encode = msgspec.json.Encoder().encode


def quick_json_response(request: web.BaseRequest, value: Any) -> web.StreamResponse:
    if request.keep_alive and request.version == HttpVersion11 and request.method == "GET":
        return _Written(_encode(value))
    return json_response(value)


class _Written(web.StreamResponse):
    """It has only what aiohttp asks of a handler's result, so it leaves the rest of its class unset."""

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
