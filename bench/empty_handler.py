"""Lookups are compared with this aiohttp application, which does nothing. It inherits its listening socket."""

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
