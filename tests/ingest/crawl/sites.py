"""Real web servers on loopback, whose pages a test can change between crawls."""

import os
import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

from aiohttp.abc import AbstractResolver


class Answer(NamedTuple):
    status: int = 200
    body: bytes = b""
    headers: dict | None = None
    delay: float = 0


ENDLESS_HTML = b"<div>" * 2_000_000
"""The parser would take an hour."""


class Request(NamedTuple):
    path: str
    headers: dict
    at: float


def page(*hrefs, head=""):
    links = "".join(f'<a href="{href}">{href}</a>' for href in hrefs)
    return Answer(body=f"<html><head>{head}</head><body>{links}</body></html>".encode())


def text(body):
    return Answer(
        body=body if isinstance(body, bytes) else body.encode(), headers={"Content-Type": "text/plain"}
    )


def redirect(location, status=301):
    return Answer(status, headers={"Location": location})


def sitemap(*urls, tag="url"):
    root = {"url": "urlset", "sitemap": "sitemapindex"}[tag]
    entries = "".join(f"<{tag}><loc>{url}</loc></{tag}>" for url in urls)
    return text(f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>')


def parser_processes(parent=None):
    """The ids of the parsing processes that this process, or another, has started."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_child = f"\nPPid:\t{parent or os.getpid()}\n" in (process / "status").read_text()
            if is_child and b"ripplerank_ingest.worker" in (process / "cmdline").read_bytes():
                found.append(int(process.name))
    return found


def in_turn(*answers):
    """Gives each answer once, and then stays with the last."""
    left = list(answers)
    return lambda request: left.pop(0) if len(left) > 1 else left[0]


class Site(ThreadingHTTPServer):
    """`routes` maps a path to an `Answer` or to a function of the request; `otherwise` answers the rest."""

    request_queue_size = 64

    def __init__(self, address):
        super().__init__((address, 0), _Handler)
        self.port = self.server_address[1]
        self.url = f"http://{address}:{self.port}"
        self.routes = {}
        self.otherwise = Answer(404)
        self.requests = []
        self.connections = 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def verify_request(self, request, client_address):
        self.connections += 1
        return True

    def handle_error(self, request, client_address):
        """Crawlers hang up on pages that are too slow or too large."""

    def close(self):
        self.shutdown()
        self.server_close()

    @property
    def visited(self):
        return [r.path for r in self.requests if r.path not in ("/robots.txt", "/sitemap.xml")]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # A TLS greeting may hold no line end, and would then be waited on for good.
        if self.rfile.peek(1)[:1] == b"\x16":
            self.wfile.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")
        else:
            super().handle()

    def do_GET(self):
        request = Request(self.path, dict(self.headers), time.monotonic())
        self.server.requests.append(request)
        answer = self.server.routes.get(self.path, self.server.otherwise)
        answer = answer(request) if callable(answer) else answer
        time.sleep(answer.delay)
        headers = {"Content-Type": "text/html", "Content-Length": len(answer.body)} | (answer.headers or {})
        self.send_response(answer.status)
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.close_connection = headers["Content-Length"] != len(answer.body)
        with suppress(ConnectionError):
            self.wfile.write(answer.body)

    def log_message(self, *args):
        pass


class Hosts(AbstractResolver):
    """A hosts file, so that a test asks no name server. An address may be given as a function."""

    def __init__(self, names):
        self.names = names

    async def resolve(self, host, port=0, family=socket.AF_INET):
        if host not in self.names:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        address = self.names[host]() if callable(self.names[host]) else self.names[host]
        return [
            {
                "hostname": host,
                "host": address,
                "port": port,
                "family": socket.AF_INET,
                "proto": 0,
                "flags": 0,
            }
        ]

    async def close(self):
        pass
