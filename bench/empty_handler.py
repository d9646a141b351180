"""The peer for lookups: an aiohttp application that does nothing, on the listening socket that it inherits."""

import socket
import sys

import uvloop
from aiohttp import web


async def nothing(request: web.Request) -> web.Response:
    return web.Response()


if __name__ == "__main__":
    app = web.Application()
    app.router.add_get("/v1/rating", nothing)
    listener = socket.socket(fileno=int(sys.argv[1]))
    web.run_app(app, sock=listener, access_log=None, print=None, loop=uvloop.new_event_loop())
