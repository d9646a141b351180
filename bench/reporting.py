"""Times the reports over HTTP, on an index with one page and one site that are far larger than the rest.

A tenth of the links lead to the famous page, each from a page of its own. The large site has a page for every
50 links of the index. At 10M links that is a million backlinks and 200,000 pages.
"""

import functools
import itertools
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles
from typing import Any

import numpy as np

from ripplerank_ingest import events as ev
from ripplerank_scorer.index import Index
from ripplerank_server.client import Api

from .figures import Figure, Scale, seconds
from .harness import build_index, check_exact, serving
from .web import GeneratedWeb

SITE = "large.example"
FAMOUS = f"https://{SITE}/"
_CONTENT_LINKS, _MENU_LINKS = 10, 4
_BATCH = 2000
_PAGE_MS, _WHAT_IF_MS, _STALL_MS = 200, 100, 1000

Request = tuple[str, Any, dict[str, Any]]
"""A request is a path, a body or None, and the query."""


class Scenario:
    """This is the generated web, plus the large site and the famous page's backlinks."""

    def __init__(self, scale: Scale) -> None:
        self._random = np.random.default_rng(scale.seed)
        self.backlinks, size = scale.links // 10, scale.links // 50
        self.urls = [FAMOUS, *(f"{FAMOUS}section-{page % 20}/article-{page}" for page in range(1, size))]
        self.web = GeneratedWeb(
            scale.links - self.backlinks - size * (_CONTENT_LINKS + _MENU_LINKS), scale.seed
        )

    def batches(self) -> Iterator[list[ev.Event]]:
        yield from self.web.pages()
        for events in (self._site(), self._backlinks()):
            while batch := list(itertools.islice(events, _BATCH)):
                yield batch
        lost = range(0, self.backlinks, 20)
        yield [ev.LinkRemoved(self._linking_page(number), self.urls[1]) for number in lost]

    def requests(self) -> dict[str, Request]:
        page, site, weak = {"url": FAMOUS}, {"site": SITE}, self.urls[-1]
        queries: dict[str, tuple[str, dict[str, Any]]] = {
            "Overview of the page": ("overview", page),
            "Overview of the site": ("overview", site),
            "Top pages": ("top", site),
            "Top pages under a path, by depth": ("top", {**site, "path": "/section-7/", "sort": "depth"}),
            "Top sites": ("sites", {}),
            "Backlinks of the page": ("backlinks", page),
            "Backlinks of the page, by first seen": ("backlinks", {**page, "sort": "first_seen"}),
            "Backlinks of the site": ("backlinks", site),
            "Internal links of the page": ("backlinks", {**page, "kind": "internal"}),
            "Referring domains of the page": ("domains", page),
            "Referring domains of the site": ("domains", site),
            "Anchors of the page": ("anchors", page),
            "Anchors of the site": ("anchors", site),
            "Changes of the page": ("changes", page),
            "Changes of the site": ("changes", site),
            "Broken backlinks": ("broken", site),
            "Broken internal links": ("broken-links", site),
            "Redirects": ("redirects", site),
            "Opportunities for a weak page": ("opportunities", {"url": weak}),
            "Opportunities for a much-linked page": ("opportunities", {"url": self.urls[_MENU_LINKS]}),
        }
        rivals = {"site": self.web.sites[-1], "competitors": [SITE, *self.web.sites[:9]]}
        return {
            **{name: (f"/v1/{report}", None, query) for name, (report, query) in queries.items()},
            "Compare 1,000 pages": ("/v1/compare", {"urls": self.web.urls[:1000]}, {}),
            "Link gap against 10 sites": ("/v1/gap", rivals, {}),
        }

    def _site(self) -> Iterator[ev.Event]:
        urls = self.urls
        draws = self._random.random((len(urls), _CONTENT_LINKS)) ** 1.5
        for page, targets in enumerate((draws * len(urls)).astype(int)):
            if page % 100 == 50:
                yield ev.PageDeleted(urls[page])
            elif page % 100 in (48, 49):
                yield ev.PageRedirected(urls[page], urls[page + 1])
            else:
                links = [ev.Link(urls[at], None, f"Article {at}") for at in (*range(_MENU_LINKS), *targets)]
                if page % 3 == 0:
                    links[-2] = ev.Link(urls[_MENU_LINKS])
                if page % 10 == 0:
                    links[-1] = ev.Link(self.web.urls[page])
                yield ev.PageCrawled(urls[page], links)

    def _backlinks(self) -> Iterator[ev.Event]:
        for number in self._random.permutation(self.backlinks).tolist():
            rel = "nofollow" if number % 12 == 0 else None
            yield ev.LinkAdded(self._linking_page(number), FAMOUS, rel, f"Anchor {int(number**0.75)}")
            if number % 20 == 0:
                yield ev.LinkAdded(self._linking_page(number), self.urls[1])

    def _linking_page(self, number: int) -> str:
        """Half of the backlinks come from pages of the generated web, as far as it has enough of them."""
        if number % 2 and number // 2 < len(self.web.urls):
            return self.web.urls[number // 2]
        return f"https://blog{number % (self.backlinks // 20)}.example/post/{number}"


def run(scale: Scale) -> Iterator[Figure]:
    scenario, data = Scenario(scale), scale.scratch / "data"
    index = build_index(data, scenario.batches())
    yield Figure("Links in the index", index.reader.sizes["links"], "links")
    yield from _history(index, scenario.web, rounds=3 if scale.is_tiny else 40)
    index.close()
    with serving(data) as api:
        api.changes()
        yield from _first_pages(api, scenario, rounds=1 if scale.is_tiny else 5)
        yield from _what_ifs(api, scenario, rounds=3 if scale.is_tiny else 30)
        yield from _exports(api)
        yield from _under_load(api, scenario)
        check_exact(api)


def _history(index: Index, web: GeneratedWeb, rounds: int) -> Iterator[Figure]:
    """History costs ingest nothing but at the first event of a day, so the index's clock is moved on."""

    def commit(events: list[ev.Event]) -> None:
        index.apply(events)
        index.commit()

    def commits() -> float:
        return sum([seconds(functools.partial(commit, web.changes(1000))) for _ in range(rounds)])

    def begin_day(number: int) -> None:
        index.clock = lambda: time.time() + number * ev.SECONDS_PER_DAY
        index.apply([])

    begin_day(1)
    index.history.wait()
    usual = commits()
    pause = seconds(lambda: begin_day(2))
    yield Figure("History: the pause in ingest, once a day", 1000 * pause, "ms", at_most=_STALL_MS)
    slower = commits() - usual
    yield Figure("History: ingest time lost while the day is stored", 1000 * max(slower, 0), "ms")


def _first_pages(api: Api, scenario: Scenario, rounds: int) -> Iterator[Figure]:
    """Each call follows a commit. The very first call counts like any other."""
    for name, request in scenario.requests().items():
        times = []
        for _ in range(rounds):
            _commit(api, scenario)
            times.append(seconds(functools.partial(_ask, api, request)))
        yield Figure(f"{name}: first page, slowest of {rounds}", 1000 * max(times), "ms", at_most=_PAGE_MS)


def _what_ifs(api: Api, scenario: Scenario, rounds: int) -> Iterator[Figure]:
    urls = scenario.urls
    changes: dict[str, Callable[[int], list[ev.Event]]] = {
        "a link within the large site": lambda at: [ev.LinkAdded(urls[-1 - at], urls[-101 - at])],
        "a redirect within the large site": lambda at: [ev.PageRedirected(urls[-1 - at], urls[-101 - at])],
        "10 changes across the web": lambda _: scenario.web.changes(10),
    }
    for name, events in changes.items():
        times = []
        for at in range(rounds):
            _commit(api, scenario)
            times.append(seconds(functools.partial(api.post, "/v1/what-if", {"events": events(at)})))
        yield Figure(f"What if, {name}: median", 1000 * median(times), "ms", at_most=_WHAT_IF_MS)
        yield Figure(f"What if, {name}: slowest of {rounds}", 1000 * max(times), "ms")
    whole = seconds(lambda: _ask(api, _whole_site_what_if(scenario)))
    yield Figure("What if, a link from the famous page, which moves its whole site", 1000 * whole, "ms")


def _exports(api: Api) -> Iterator[Figure]:
    total = api.get("/v1/backlinks", url=FAMOUS)["total"]
    for form, header in (("jsonl", 0), ("csv", 1)):
        started = time.perf_counter()
        parts = api.parts("/v1/backlinks", url=FAMOUS, format=form)
        lines = next(parts).count(b"\n")
        first = time.perf_counter() - started
        lines += sum(part.count(b"\n") for part in parts)
        rate = total / (time.perf_counter() - started)
        if lines != total + header:
            raise AssertionError(f"expected {total} rows, but got {lines} lines")
        yield Figure(f"Export of the page's backlinks as {form}: first bytes", 1000 * first, "ms")
        yield Figure(f"Export of the page's backlinks as {form}", rate, "rows/s")


def _under_load(api: Api, scenario: Scenario) -> Iterator[Figure]:
    """One client asks for every report and an export in turn, while two others look up and send."""
    requests = [*scenario.requests().values(), _whole_site_what_if(scenario)]
    urls, done = itertools.cycle(scenario.web.urls), threading.Event()

    def look_up() -> None:
        api.get("/v1/rating", url=next(urls))

    def repeat(work: Callable[[], object]) -> list[float]:
        times = [seconds(work), seconds(work)]
        while not done.wait(0.005):
            times.append(seconds(work))
        return times

    idle = [seconds(look_up) for _ in range(500)]
    with ThreadPoolExecutor() as pool:
        lookups, commits = (
            pool.submit(repeat, look_up),
            pool.submit(repeat, lambda: _commit(api, scenario, 1)),
        )
        try:
            for request in requests:
                _ask(api, request)
            for _ in api.parts("/v1/backlinks", site=SITE, format="csv"):
                pass
        finally:
            done.set()
    for when, times in (("idle", idle), ("while reports run", lookups.result())):
        yield Figure(f"Lookup on a new connection, {when}: median", 1000 * median(times), "ms")
        slow = quantiles(times, n=100, method="inclusive")[-1]
        yield Figure(f"Lookup on a new connection, {when}: 99th percentile", 1000 * slow, "ms")
    longest = 1000 * max(commits.result())
    yield Figure("An event until visible, while reports run: slowest", longest, "ms", at_most=_STALL_MS)


def _whole_site_what_if(scenario: Scenario) -> Request:
    return "/v1/what-if", {"events": [ev.LinkAdded(FAMOUS, scenario.urls[-1])]}, {}


def _commit(api: Api, scenario: Scenario, count: int = 100) -> None:
    api.send(ev.encode_events(scenario.web.changes(count)), wait=True)


def _ask(api: Api, request: Request) -> None:
    path, body, query = request
    answer = api.get(path, **query) if body is None else api.post(path, body)
    if not (answer.get("rows") or answer.get("known") or answer.get("moved_pages")):
        raise AssertionError(f"{path} {query} had nothing to show")
