"""Times `POST /v1/events` from one client until durable and visible, including cases that could stall ingest."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from time import perf_counter

import aiohttp

from ripplerank_ingest import events as ev
from ripplerank_ingest.limits import MAX_LINKS_PER_PAGE
from ripplerank_server.client import Api

from .figures import Figure, Scale, seconds
from .harness import check_exact, generated, serving
from .web import GeneratedWeb


def run(scale: Scale) -> Iterator[Figure]:
    web, data = generated(scale)
    count = min(scale.links // 10, 1_000_000)
    with serving(data) as api:
        api.changes()
        delay = median(_post(api, [event]) for event in web.changes(count // 1000))
        yield Figure("One change a request", delay * 1000, "ms")
        for each in (count // 1000, count // 50, count // 8):
            taken = sum(_post(api, web.changes(each)) for _ in range(min(count // each, 200)))
            yield Figure(f"{each:,} changes a request", min(count, 200 * each) / taken, "links/s")
        new = GeneratedWeb(count, scale.seed + 1)
        bodies = [ev.encode_events(events).replace(b".example", b".test") for events in new.pages()]
        taken = seconds(lambda: [api.send(body) for body in bodies])
        yield Figure("Snapshots of new sites' pages, 2,000 a request", len(new.sources) / taken, "links/s")

        for name, events in _worst_cases(api, web, count // 10):
            yield Figure(name, _post(api, events) * 1000, "ms", at_most=1000)
        taken, notified = asyncio.run(_with_watchers(api, web, count // 1000))
        yield Figure(f"1,000 changes with {count // 1000:,} open watchers", taken * 1000, "ms", at_most=1000)
        yield Figure("One change, until all those watchers have heard of it", notified * 1000, "ms")
        check_exact(api)


def _post(api: Api, events: list[ev.Event]) -> float:
    body, started = ev.encode_events(events), perf_counter()
    if rejects := api.send(body, wait=True):
        raise AssertionError(f"events were rejected: {rejects[0]}")
    return perf_counter() - started


def _worst_cases(api: Api, web: GeneratedWeb, size: int) -> Iterator[tuple[str, list[ev.Event]]]:
    hub, site = web.urls[0], Counter(url.split("/")[2] for url in web.urls).most_common(1)[0][0]
    targets = web.urls[1 :: len(web.urls) // size][: min(size, MAX_LINKS_PER_PAGE) - 1]
    yield f"A page with {len(targets):,} links is crawled", [ev.PageCrawled(hub, list(map(ev.Link, targets)))]
    yield "That page gains one link", [ev.LinkAdded(hub, f"{hub}one-more")]

    pages = [url for url in web.urls if f"//{site}/" in url]
    footer = [(url, "https://agency.example/") for url in pages]
    yield f"A footer link is added to {len(pages):,} pages", [ev.LinkAdded(*link) for link in footer]
    yield "That footer link is removed", [ev.LinkRemoved(*link) for link in footer]
    yield "That site's baseline goes from 0 to 100", [ev.DomainBaseline(site, 100)]
    yield "That site's baseline is removed", [ev.DomainBaseline(site, 0)]

    hops = [f"https://chain.example/{hop}" for hop in range(size + 1)]
    api.send(ev.encode_events([ev.DomainBaseline("strong.example", 100)]))
    yield f"A chain of {size:,} redirects is made", [ev.PageRedirected(*hop) for hop in pairwise(hops)]
    yield "That chain gets a link from a DR 100 site", [ev.LinkAdded("https://strong.example/", hops[0])]
    yield "That chain is closed into a loop", [ev.PageRedirected(hops[-1], hops[0])]


async def _with_watchers(api: Api, web: GeneratedWeb, count: int) -> tuple[float, float]:
    """Open `count` sockets. Each watches one page that they all share, and ten of its own."""
    shared = "https://watched.example/"

    async def wait_for(socket: aiohttp.ClientWebSocketResponse, backlinks: int) -> None:
        while True:
            rating = await socket.receive_json(timeout=60)
            if rating["url"] == shared and rating["backlinks"] == backlinks:
                return

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        sockets = [await session.ws_connect(f"{api.url}/v1/watch") for _ in range(count)]
        for first, socket in enumerate(sockets):
            await socket.send_json({"urls": [*web.urls[10 * first : 10 * first + 10], shared]})
            await wait_for(socket, 0)
        started = perf_counter()
        await asyncio.to_thread(_post, api, [ev.LinkAdded(web.urls[0] + "new", shared)])
        await asyncio.gather(*(wait_for(socket, 1) for socket in sockets))
        notified = perf_counter() - started
        return max([await asyncio.to_thread(_post, api, web.changes(1000)) for _ in range(10)]), notified
