"""Keeps the pages that a crawl has found, and decides the order in which it visits them."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from ..identity import Page
from .scope import CrawlScope
from .settings import CrawlSettings
from .visit import Visit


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
        self._queues: defaultdict[str, list[tuple[int, int, Visit]]] = defaultdict(list)
        self._running: defaultdict[str, dict[Visit, int]] = defaultdict(dict)
        """These are each host's visits that are under way, with the depth at which they started."""
        self._changed_hosts: set[str] = set()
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
        elif visit.untried and (nearer or not visit.waiting) and visit not in self._running[page.host]:
            self.waiting += not visit.waiting
            visit.waiting, visit.skip = True, None
            heapq.heappush(self._queues[page.host], (visit.depth, next(self._order), visit))
            self._changed_hosts.add(page.host)

    def ready(self) -> Iterator[Visit]:
        """Yield the visits that may start now. The caller must pass each one to `finish`."""
        while self._changed_hosts:
            host = self._changed_hosts.pop()
            queue, running = self._queues[host], self._running[host]
            while queue and len(running) < self._settings.connections:
                depth, _, visit = queue[0]
                # Running further ahead of a slow page could miss a shorter path, and the depth limit would
                # then cut a different set of pages each time.
                if running and depth > min(running.values()) + 1:
                    break
                heapq.heappop(queue)
                if visit.waiting:
                    visit.waiting = False
                    self.waiting -= 1
                    running[visit] = depth
                    yield visit

    def finish(self, visit: Visit) -> None:
        del self._running[visit.page.host][visit]
        self._changed_hosts.add(visit.page.host)
