"""Measures the rate of HTTP lookups beside an empty handler, and their latency under full ingest load."""

import asyncio
import contextlib
import itertools
import json
import random
import re
import socket
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter
from urllib.parse import quote, urlsplit

from ripplerank_ingest.events import encode_events
from ripplerank_server.client import Api

from .figures import Figure, Scale, seconds
from .harness import check_exact, command_seconds, generated, serving

_LOOKUPS_PER_S = 2000
_WRK_SCRIPT = """
local requests, at = {}, 0
function init(args)
    for path in io.lines(args[1]) do requests[#requests + 1] = wrk.format(nil, path) end
end
function request()
    at = at % #requests + 1
    return requests[at]
end
"""


def run(scale: Scale) -> Iterator[Figure]:
    web, data = generated(scale)
    # At 10M links there are fewer pages than this, and the others are unknown pages on known sites.
    count, length_s, rounds = (2000, 1, 1) if scale.is_tiny else (1_000_000, 10, 3)
    urls = [*web.urls[:count], *(f"{url}?page=2" for url in web.urls[: max(count - len(web.urls), 0)])]
    random.Random(scale.seed).shuffle(urls)
    paths = [f"/v1/rating?url={quote(url, safe='')}" for url in urls]
    (scale.scratch / "paths").write_text("\n".join(paths), encoding="ascii")
    (scale.scratch / "script.lua").write_text(_WRK_SCRIPT, encoding="ascii")

    with serving(data) as api, _empty_handler() as peer:
        api.changes()
        rates = [[_wrk(url, scale.scratch, length_s) for url in (peer, api.url)] for _ in range(rounds)]
        empty, ours = map(max, zip(*rates, strict=True))
        yield Figure("An empty aiohttp handler", empty, "requests/s")
        yield Figure("GET /v1/rating", ours, "requests/s")
        yield Figure("GET /v1/rating: against the empty handler", 100 * ours / empty, "%", at_least=75)

        bodies = [json.dumps({"urls": urls[at : at + 1000]}).encode() for at in range(0, len(urls), 1000)]
        taken = seconds(lambda: [b"".join(api.parts("/v1/ratings", body)) for body in bodies])
        yield Figure("POST /v1/ratings, one request at a time", len(urls) / taken, "URLs/s", at_least=150_000)

        for arguments in (["--help"], ["lookup", "--data", str(data), urls[0]]):
            taken = median(command_seconds(*arguments) for _ in range(1 if scale.is_tiny else 9))
            yield Figure(f"ripplerank {arguments[0]}", taken, "s", at_most=0.4)

        changes = [encode_events(web.changes(count // 40)) for _ in range(10 * length_s)]
        with _flooding(api, changes):
            delays = asyncio.run(_steady_lookups(api.url, paths[: _LOOKUPS_PER_S * length_s]))
        check_exact(api)
    name, cuts = f"{_LOOKUPS_PER_S:,} lookups/s while ingest is flat out", quantiles(delays, n=100)
    yield Figure(f"{name}: median", cuts[49] * 1000, "ms")
    yield Figure(f"{name}: 99th percentile", cuts[98] * 1000, "ms", at_most=10)


@contextlib.contextmanager
def _empty_handler() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", "bench.empty_handler", str(listener.fileno())]
        with subprocess.Popen(
            command, pass_fds=[listener.fileno()], cwd=Path(__file__).parents[1]
        ) as process:
            try:
                url = f"http://127.0.0.1:{listener.getsockname()[1]}"
                list(Api(url, None).parts("/v1/rating"))
                yield url
            finally:
                process.terminate()


def _wrk(url: str, folder: Path, length_s: int) -> float:
    command = ["wrk", "-t1", "-c32", f"-d{length_s}s", "--timeout=30s", "-sscript.lua", url, "--", "paths"]
    report = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
    rate = re.search(r"Requests/sec: +(\S+)", report)
    if not rate or "Non-2xx" in report or "Socket errors" in report:
        raise AssertionError(report)
    return float(rate[1])


@contextlib.contextmanager
def _flooding(api: Api, bodies: list[bytes]) -> Iterator[None]:
    """Two clients post events, so that the scorer always has a request waiting."""
    done = threading.Event()

    def post(own: list[bytes]) -> None:
        for body in itertools.takewhile(lambda _: not done.is_set(), itertools.cycle(own)):
            api.send(body)

    threads = [threading.Thread(target=post, args=[bodies[first::2]]) for first in (0, 1)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        done.set()
        for thread in threads:
            thread.join()


async def _steady_lookups(url: str, paths: list[str]) -> list[float]:
    """Requests leave on time whether or not earlier ones were answered, so that a stall counts in full."""
    address, delays = urlsplit(url), list[float]()

    async def client(own: list[str]) -> None:
        reader, writer = await asyncio.open_connection(address.hostname, address.port)
        sent = deque[float]()

        async def ask() -> None:
            due = perf_counter() + random.random() * gap_s
            for path in own:
                await asyncio.sleep(due - perf_counter())
                sent.append(perf_counter())
                writer.write(f"GET {path} HTTP/1.1\r\nHost: {address.netloc}\r\n\r\n".encode())
                due += gap_s

        asking = asyncio.create_task(ask())
        for _ in own:
            answer = await reader.readuntil(b"}")
            delays.append(perf_counter() - sent.popleft())
            if not answer.startswith(b"HTTP/1.1 200"):
                raise AssertionError(answer)
        await asking
        writer.close()

    clients = 20
    gap_s = clients / _LOOKUPS_PER_S
    await asyncio.gather(*(client(paths[first::clients]) for first in range(clients)))
    return delays
