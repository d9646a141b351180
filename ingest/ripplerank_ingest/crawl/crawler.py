"""Runs a crawl: follows links and sitemaps, checks the other pages that the index knows, and reports what is gone."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import UTC, datetime

import uvloop
from aiohttp import ThreadedResolver
from aiohttp.abc import AbstractResolver

from ..destination import Destination
from ..events import PageRedirected
from ..identity import BadUrl, Identity, Page
from ..outages.hold import MIN_PAGES, HeldEvents, count_known
from ..responses.interpret import PageEvent, PageResult, read_response
from ..responses.parsers import Parsers
from ..responses.response import PDF_TYPE, BadResponse, Response
from .conclusion import conclude
from .fetch import Fetcher, Unreachable
from .frontier import Frontier
from .guard import PrivateAddress
from .outbox import Outbox
from .robots import Disallowed, Robots
from .scope import CrawlScope, parse_seed
from .settings import CrawlSettings
from .sitemaps import Sitemaps
from .summary import CrawlSummary
from .visit import Visit

_INTERRUPTED_WAIT_SECONDS = 3
"""A second request for a page may hold up Ctrl-C for this long."""


def _known_domains(indexed: Collection[Page], destination: Destination) -> set[str]:
    """Return the domains with so many known pages that an outage can be detected."""
    urls = defaultdict(list)
    for page in indexed:
        urls[page.domain].append(page.url)
    return {domain for domain in urls if count_known(destination.pages, urls[domain]) >= MIN_PAGES}


class Crawl:
    """One crawl of the sites of some typed addresses. A bad address raises `BadUrl`, before any request."""

    def __init__(
        self,
        urls: Sequence[str],
        destination: Destination,
        identity: Identity,
        settings: CrawlSettings,
        on_progress: Callable[[CrawlSummary], None] = lambda summary: None,
    ) -> None:
        self._identity = identity
        self._settings = settings
        self._on_progress = on_progress
        self._seeds = [parse_seed(url, identity) for url in urls]
        self._scope = scope = CrawlScope(self._seeds, settings)
        known_urls = (url for domain in sorted(scope.domains) for url in destination.site_pages(domain))
        self._indexed = {page.key: page for page in map(identity.page, known_urls) if page in scope}
        held_domains = set() if settings.accept_loss else _known_domains(self._indexed.values(), destination)
        self._summary = summary = CrawlSummary()
        self._hold = HeldEvents(destination.pages, identity)
        self._outbox = Outbox(destination, identity, summary, self._hold, held_domains)
        self._frontier = Frontier(scope, settings)
        self._parsers = Parsers(settings.max_body_bytes)
        self._fetcher = Fetcher(self._seeds, settings, identity)
        self._robots = Robots(self._fetcher, identity, settings.obey_robots, summary.notes.append)
        self._sitemaps = Sitemaps(self._fetcher, self._robots, self._parsers, summary.notes.append)
        self._ending = False
        self._working_prefixes: dict[str, str] = {}
        self._hosts_with_sitemaps_read: set[str] = set()

    def run(self, resolver: AbstractResolver | None = None) -> CrawlSummary:
        """Crawl, and return once the events are visible. Raises whatever the destination raises.

        On the main thread, a first Ctrl-C ends the crawl as a limit does.
        """
        with self._parsers, self._hold:
            asyncio.run(self._run(resolver), loop_factory=uvloop.new_event_loop)
        return self._summary

    async def _run(self, resolver: AbstractResolver | None) -> None:
        """Cancelling this, as Ctrl-C does, stops the fetching but lets the events be delivered."""
        async with self._fetcher.open(resolver or ThreadedResolver()):
            interrupt = asyncio.get_running_loop().create_future()
            work = asyncio.create_task(self._run_until(interrupt))
            try:
                await asyncio.shield(work)
            except asyncio.CancelledError:
                interrupt.set_result(None)
                await work

    async def _run_until(self, interrupt: asyncio.Future[None]) -> None:
        summary, started = self._summary, time.monotonic()
        walk, delivery = asyncio.create_task(self._walk()), asyncio.create_task(self._outbox.run())
        done, _ = await asyncio.wait(
            (walk, delivery, interrupt),
            timeout=self._settings.max_seconds,
            return_when=asyncio.FIRST_COMPLETED,
        )
        if walk not in done:
            summary.stopped = "interrupted" if interrupt in done else "max_seconds"
        self._ending = True
        walk.cancel()
        self._outbox.close()
        await asyncio.wait([walk])
        await delivery
        if not walk.cancelled():
            walk.result()
        visits = self._frontier.visits
        await conclude(visits, self._seeds, self._outbox, summary)
        if self._frontier.overflowed:
            summary.stopped = summary.stopped or "max_pages"
        unvisited = self._indexed.keys() - visits.keys() if summary.stopped else set()
        summary.waiting += len(unvisited)
        unanswered = [
            page.url
            for key, page in self._indexed.items()
            if key in unvisited or (key in visits and visits[key].is_unanswered)
        ]
        loop = asyncio.get_running_loop()

        def ask_again(key: str) -> PageEvent | None:
            return asyncio.run_coroutine_threadsafe(self._ask_again(visits[key], interrupt), loop).result()

        await self._outbox.release(unanswered, ask_again)
        summary.seconds = time.monotonic() - started

    async def _ask_again(self, visit: Visit, interrupt: asyncio.Future[None]) -> PageEvent | None:
        async def ask() -> PageResult:
            return await self._read(await self._fetcher.page(visit.decisive_url))

        request = asyncio.create_task(ask())
        await asyncio.wait((request, interrupt), return_when=asyncio.FIRST_COMPLETED)
        try:
            return (await asyncio.wait_for(request, _INTERRUPTED_WAIT_SECONDS)).event
        except BadResponse, PrivateAddress, TimeoutError:
            return None

    async def _walk(self) -> None:
        for seed in self._seeds:
            for url in seed.variants:
                self._frontier.offer(self._identity.page(url), url, 0)
        await self._visit_all()
        if self._ending or not self._settings.max_depth:
            return

        # A page past the depth limit is checked only if an earlier crawl read it. Otherwise every crawl would
        # start where the last one stopped, and go further into a trap.
        visits = self._frontier.visits
        deep = [page for key, page in self._indexed.items() if key in visits and visits[key].skip == "depth"]
        for page, known in zip(deep, await self._outbox.known([page.url for page in deep]), strict=True):
            if known and (known.links or known.status != "live"):
                self._frontier.offer(page, page.url, self._settings.max_depth)
        for key, page in self._indexed.items():
            if key not in visits:
                self._frontier.offer(page, page.url, 1)
        await self._visit_all()

    async def _visit_all(self) -> None:
        """Visit the pages in the frontier, and those that they lead to."""
        self._tasks = asyncio.TaskGroup()
        async with self._tasks:
            self._dispatch()

    def _dispatch(self) -> None:
        if not self._ending:
            for visit in self._frontier.ready():
                self._tasks.create_task(self._visit(visit))
        self._summary.waiting = self._frontier.waiting
        self._on_progress(self._summary)

    async def _visit(self, visit: Visit) -> None:
        host = visit.page.host
        visit.prefer(self._likeliest_variants(visit))
        reached = None
        while visit.untried:
            url = visit.untried[0]
            try:
                await self._robots.check(url)
                if not self._admit(visit):
                    break
                await self._outbox.room()
                await self._try(visit, url)
                reached = url
                continue
            except Disallowed:
                visit.skip, reached = "robots", url
            except PrivateAddress:
                visit.skip = "private"
            except Unreachable as error:
                visit.failed(str(error), origin_is_up=False)
            except BadResponse as error:
                visit.failed(str(error), origin_is_up=True)
                reached = url
            visit.done_with(url)
        goes_further = self._settings.max_depth and not self._ending
        if reached and goes_further and host not in self._hosts_with_sitemaps_read:
            self._hosts_with_sitemaps_read.add(host)
            self._tasks.create_task(self._read_sitemaps(reached))
        self._frontier.finish(visit)
        self._dispatch()

    def _likeliest_variants(self, visit: Visit) -> Iterator[str]:
        """Yield the URL that the user named or that works on this host, and then the one that last worked."""
        if not visit.depth:
            yield visit.page.url
        elif prefix := self._working_prefixes.get(visit.page.host):
            yield prefix + visit.page.key
        if last_worked := self._indexed.get(visit.page.key):
            yield last_worked.url

    def _admit(self, visit: Visit) -> bool:
        """Count a page against the limit, unless that has been reached."""
        if not visit.requested:
            if self._summary.visited >= self._settings.max_pages:
                self._summary.stopped = self._summary.stopped or "max_pages"
                self._ending = True
                return False
            visit.requested = True
            self._summary.visited += 1
        return True

    async def _try(self, visit: Visit, url: str) -> None:
        response = await self._fetcher.page(url)
        result = await self._read(response, with_text=visit.page.domain in self._outbox.held_domains)
        variant = self._identity.page(url)
        visit.done_with(url)
        visit.read(url, variant, result)
        if result.event is None:
            return
        for found in result.found_urls:
            self._frontier.offer(found.page, found.url, visit.depth + 1, visit.page.key)
        event, is_named = result.event, not visit.depth
        if is_named and isinstance(event, PageRedirected) and result.found_urls[0].page not in self._scope:
            how = "redirects to" if result.kind == "redirect" else "names as its canonical address"
            self._summary.notes.append(f"{event.url} {how} {event.target}, which is outside the crawl.")
        if not visit.works:
            return
        self._working_prefixes.setdefault(variant.host, variant.prefix)
        if result.kind == "file" and response.media_type() == PDF_TYPE:
            visit.pdf = result
        else:
            self._outbox.put(visit, result)

    async def _read(self, response: Response, *, with_text: bool = False) -> PageResult:
        parsers, max_bytes = self._parsers, self._settings.max_body_bytes
        arguments = response, self._identity, parsers.isolated, datetime.now(UTC), max_bytes, with_text
        return await asyncio.wrap_future(parsers.submit(read_response, *arguments))

    async def _read_sitemaps(self, site_url: str) -> None:
        async for urls in self._sitemaps.pages(site_url):
            for url in urls:
                try:
                    page = self._identity.page(url)
                except BadUrl:
                    continue
                self._frontier.offer(page, page.url, 1)
            self._dispatch()
            if self._ending or self._frontier.overflowed:
                return
