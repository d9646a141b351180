"""Keeps the pages that a crawl has found, and decides the order in which it visits them."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count

from ..identity import Page
from .scope import CrawlScope
from .settings import CrawlSettings
from .visit import Visit


class _HostQueue:
    def __init__(self) -> None:
        self.heap: list[tuple[int, int, Visit]] = []
        self.running_at_depth: Counter[int] = Counter()


class Frontier:
    """Hands out each host's pages nearest first. A page is handed out again if it gets a new URL variant."""

    def __init__(self, scope: CrawlScope, settings: CrawlSettings) -> None:
        self.visits: dict[str, Visit] = {}
        self.waiting = 0
        self.overflowed = False
        """More pages were found than the crawl could ever visit, and the rest were dropped."""
        self._scope = scope
        self._settings = settings
        self._capacity = 250_000 + 10 * settings.max_pages
        self._queues: defaultdict[str, _HostQueue] = defaultdict(_HostQueue)
        self._changed_hosts: set[str] = set()
        self._running: dict[Visit, int] = {}
        self._order = count()

    def offer(self, page: Page, url: str, depth: int, found_on: str | None = None) -> None:
        """Add a page at one of its addresses. A page that the user named has depth 0, and is never excluded."""
        visit = self.visits.get(page.key)
        if visit is None:
            if page not in self._scope:
                return
            if len(self.visits) >= self._capacity:
                self.overflowed = True
                return
            visit = self.visits[page.key] = Visit(page, depth, found_on or page.key)
            if depth and self._scope.excludes(page):
                visit.skip = "excluded"
        if visit.works or visit.skip == "excluded":
            return
        visit.add(page.url)
        visit.add(url)
        nearer = depth < visit.depth
        visit.depth = min(depth, visit.depth)
        if visit.depth > self._settings.max_depth:
            visit.skip = "depth"
        elif visit.untried and visit not in self._running and (nearer or not visit.waiting):
            self.waiting += not visit.waiting
            visit.waiting, visit.skip = True, None
            heapq.heappush(self._queues[page.host].heap, (visit.depth, next(self._order), visit))
            self._changed_hosts.add(page.host)

    def ready(self) -> Iterator[Visit]:
        """Yield the visits that may start now. The caller must pass each one to `finish`."""
        while self._changed_hosts:
            queue = self._queues[self._changed_hosts.pop()]
            while queue.heap and queue.running_at_depth.total() < self._settings.connections:
                depth, _, visit = queue.heap[0]
                # Running further ahead of a slow page could miss a shorter path, and the depth limit would
                # then cut a different set of pages each time.
                if queue.running_at_depth and depth > min(queue.running_at_depth) + 1:
                    break
                heapq.heappop(queue.heap)
                if visit.waiting:
                    visit.waiting = False
                    self.waiting -= 1
                    self._running[visit] = depth
                    queue.running_at_depth[depth] += 1
                    yield visit

    def finish(self, visit: Visit) -> None:
        host = visit.page.host
        self._queues[host].running_at_depth -= Counter([self._running.pop(visit)])
        self._changed_hosts.add(host)
