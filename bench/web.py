"""Generates a web, and a stream of changes to it.

Site sizes follow a Pareto law from 10 to 50,000 pages, and links on a page a log-normal one, 14 on average.
Each page has four navigation links. 15% of links cross domains, to sites chosen by Zipf's law. 8% are
unfollowed, and 2% of pages redirect.
"""

from collections.abc import Iterator

import numpy as np

from ripplerank_ingest import events as ev
from ripplerank_scorer.native.records import Array

_WORDS = (
    *("news", "garden", "travel", "market", "studio", "review", "health", "design", "recipe", "coffee"),
    *("cycling", "winter", "guide", "stories", "weekly", "kitchen", "science", "family", "outdoor", "modern"),
    *("classic", "update", "photos", "rivers", "budget", "method", "history", "simple", "local", "open"),
)
_NAVIGATION = 4
_EXTERNAL, _UNFOLLOWED, _REDIRECTS, _NEW_PAGES = 0.18, 0.08, 0.02, 0.07
_CHUNK_PAGES = 2000


class GeneratedWeb:
    """`sources` and `targets` hold the links by page number, in the order of their sources."""

    def __init__(self, links: int, seed: int) -> None:
        self._seed = seed
        self._random = random = np.random.default_rng(seed)
        page_count = links // 14
        sizes = np.minimum(10 * (1 + random.pareto(1.15, page_count // 10 + 1)), 50_000).astype(np.int64)
        sizes = np.minimum(sizes, page_count // 4)
        self._starts = np.append(0, np.cumsum(sizes))
        self._starts = np.append(self._starts[self._starts < page_count - 10], page_count)
        self._sizes = np.diff(self._starts)
        self._site_of = np.repeat(np.arange(len(self._sizes), dtype=np.int32), self._sizes)
        # Large sites tend to be the popular ones.
        self._by_popularity = np.argsort(-self._sizes * random.lognormal(0, 1, len(self._sizes)))
        self._is_redirect = random.random(page_count) < _REDIRECTS
        self._is_redirect[self._starts[:-1]] = False
        self.sites = [
            f"{_WORDS[site % 30]}{_WORDS[site // 30 % 30]}{site}.example" for site in range(len(self._sizes))
        ]
        self.urls = [
            url for site, size in enumerate(self._sizes.tolist()) for url in self._addresses(site, size)
        ]
        parts = [
            self._links(first, min(first + 100_000, page_count)) for first in range(0, page_count, 100_000)
        ]
        self.sources, self.targets = (np.concatenate(ends) for ends in zip(*parts, strict=True))
        self._new_pages = 0

    def restart(self) -> None:
        """Begin the stream of changes anew."""
        self._random, self._new_pages = np.random.default_rng([self._seed, 1]), 0

    def baselines(self) -> list[ev.Event]:
        """Return baselines from 90 down for the most linked hundredth of the sites."""
        popular = self._by_popularity[: len(self.sites) // 100 + 1].tolist()
        return [
            ev.DomainBaseline(self.sites[site], round(90 - 15 * np.log10(1 + at).item(), 1))
            for at, site in enumerate(popular)
        ]

    def pages(self) -> Iterator[list[ev.Event]]:
        """Yield the whole web as page snapshots, in lists of about 28,000 links."""
        random = np.random.default_rng([self._seed, 2])
        edges = np.searchsorted(self.sources, np.arange(len(self.urls) + 1, dtype=np.int32))
        for first in range(0, len(self.urls), _CHUNK_PAGES):
            bounds = edges[first : first + _CHUNK_PAGES + 1]
            targets = self.targets[bounds[0] : bounds[-1]].tolist()
            links = [
                ev.Link(self.urls[target], rel, _anchor(target))
                for target, rel in zip(targets, _rels(random, len(targets)), strict=True)
            ]
            ends = (bounds - bounds[0]).tolist()
            yield [
                ev.PageRedirected(self.urls[page], links[start].url)
                if self._is_redirect[page] and end > start
                else ev.PageCrawled(self.urls[page], links[start:end])
                for page, start, end in zip(range(first, len(self.urls)), ends, ends[1:], strict=False)
            ]

    def changes(self, count: int) -> list[ev.Event]:
        """Return single-link events over the whole web: 80% additions, some to new pages, and 20% removals."""
        random = self._random
        sources = random.integers(0, len(self.urls), count)
        sources[self._is_redirect[sources]] = self._starts[self._site_of[sources[self._is_redirect[sources]]]]
        removed = random.integers(0, len(self.sources), count)
        draws = random.random(count).tolist()
        ends = sources, self._choose_targets(sources), self.sources[removed], self.targets[removed]
        events: list[ev.Event] = []
        for draw, rel, source, target, old_source, old_target in zip(
            draws, _rels(random, count), *(end.tolist() for end in ends), strict=True
        ):
            if draw < 0.2:
                events.append(ev.LinkRemoved(self.urls[old_source], self.urls[old_target]))
                continue
            url = self.urls[target]
            if draw > 1 - 0.8 * _NEW_PAGES:
                self._new_pages += 1
                url = f"{url.removesuffix('/')}/update-{self._new_pages}"
            events.append(ev.LinkAdded(self.urls[source], url, rel, _anchor(target)))
        return events

    def _addresses(self, site: int, size: int) -> Iterator[str]:
        home = f"https://{'www.' if site % 3 else ''}{self.sites[site]}/"
        yield home
        for page in range(1, size):
            words = (_WORDS[(site + page * step) % 30] for step in (1, 7, 11))
            yield "{}{}/{}-{}-{}".format(home, *words, page)

    def _links(self, first: int, end: int) -> tuple[Array, Array]:
        pages = np.arange(first, end)
        content = np.minimum(self._random.lognormal(2.26, 0.75, len(pages)), 2000).astype(np.int64)
        content_sources = np.repeat(pages, np.where(self._is_redirect[pages], 1, content))
        menus = np.repeat(pages[~self._is_redirect[pages]], _NAVIGATION)
        sources = np.append(content_sources, menus)
        menu_targets = self._starts[self._site_of[menus]] + np.arange(len(menus)) % _NAVIGATION
        targets = np.append(self._choose_targets(content_sources), menu_targets)
        pairs = np.unique((sources << 32 | targets)[sources != targets])
        return (pairs >> 32).astype(np.int32), pairs.astype(np.int32)

    def _choose_targets(self, sources: Array) -> Array:
        random, sites = self._random, self._site_of[sources]
        external = random.random(len(sources)) < _EXTERNAL
        ranks = ((len(self.sites) + 1) ** random.random(external.sum())).astype(np.int64) - 1
        sites[external] = self._by_popularity[ranks]
        # External links favour a site's first pages much more than internal links do.
        depth = random.random(len(sources)) ** np.where(external, 6, 1.5)
        return self._starts[sites] + (depth * self._sizes[sites]).astype(np.int64)  # type: ignore[no-any-return]


def _rels(random: np.random.Generator, count: int) -> list[str | None]:
    return ["nofollow" if draw < _UNFOLLOWED else None for draw in random.random(count).tolist()]


def _anchor(target: int) -> str:
    return f"{_WORDS[target % 30]} {_WORDS[target // 30 % 30]} {_WORDS[target // 900 % 30]}"
