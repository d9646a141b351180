"""What a report is about: a page or a site, and where a site's pages lie."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ripplerank_ingest.identity import Identity, Page

from ..errors import Refused
from ..graph import reading
from ..graph.layout import HOME
from ..graph.scale import REACH_EXPONENT, strengths_of
from ..index import Index
from ..native.jit import Array
from ..view.layout import REDIRECT
from . import cells, loops
from .table import Paging

_INDEX_FILES = ("", "index.html", "index.htm", "index.php")


class PageOrSite(Paging, kw_only=True):
    url: str | None = None
    site: str | None = None


class OfSite(Paging, kw_only=True):
    site: str


@dataclass
class Scope:
    """Its ids hold until the next commit. They are -1 for what the index lacks."""

    index: Index
    typed: Page
    is_site: bool

    @classmethod
    def of(cls, index: Index, *, url: str | None = None, site: str | None = None) -> Scope:
        if (url is None) == (site is None):
            raise Refused("name one page with `url`, or one site with `site`")
        return cls(index, index.identity.typed(url or site or ""), url is None)

    def __post_init__(self) -> None:
        self.graph = graph = self.index.graph
        self.id = int(reading.find(graph.page_names, [self.typed.key])[0])
        self.site = int(reading.find(graph.site_names, [self.typed.domain])[0])
        self.domain = int(reading.domains_of_sites(graph, [self.site])[0])

    @cached_property
    def site_pages(self) -> Array:
        return reading.site_pages(self.graph, self.domain)

    @property
    def pages(self) -> Array:
        """The pages in scope."""
        return self.site_pages if self.is_site else reading.as_ids([self.id] if self.id >= 0 else [])

    @cached_property
    def page(self) -> Page:
        """The page itself, or the one that stands for the site."""
        id = self.home if self.is_site else self.id
        return self.index.identity.page(reading.urls(self.graph, [id])[0]) if id >= 0 else self.typed

    @property
    def summary(self) -> dict[str, Any]:
        """Tells a table that is empty from an address that was mistyped."""
        return {"domain": self.typed.domain, "known": (self.site if self.is_site else self.id) >= 0}

    @property
    def floor(self) -> float:
        return float(strengths_of(self.graph.sites["baseline"][[self.site]])[0]) if self.site >= 0 else 1.0

    @property
    def base(self) -> float:
        return float(self.floor**REACH_EXPONENT) if self.typed.key == self.typed.domain + "/" else 1.0

    @property
    def strength(self) -> float:
        return float(cells.strengths(self.graph, self.pages)[0]) if self.id >= 0 else self.base

    @cached_property
    def home(self) -> int:
        """Where depth is counted from. A crawl of one folder or port has no links on the domain's home page."""
        graph, pages = self.graph, self.site_pages
        if self.is_site and self.id >= 0 and graph.pages["links"]["length"][self.id]:
            return self.id
        linking = pages[cells.link_counts(graph, pages) > 0]
        if not len(linking):
            linking = pages[cells.field(graph, "flags", pages) & HOME != 0]
        if not len(linking):
            return -1
        shortest = int(linking[graph.page_names.entries.all["length"][linking].argmin()])
        folder = reading.texts(graph.page_names, [shortest])[0].rpartition("/")[0]
        indexes = reading.find(graph.page_names, [f"{folder}/{name}" for name in _INDEX_FILES])
        return next((id for id in indexes.tolist() if id in linking), shortest)

    @property
    def home_url(self) -> str | None:
        return reading.urls(self.graph, [self.home])[0] if self.home >= 0 else None

    def depths(self, pages: Array) -> Array:
        """The clicks from home to some of the site's pages, with infinity where there is no way."""
        clicks = np.zeros(len(self.graph.pages), np.int32)
        if self.home >= 0:
            loops.count_clicks(self.graph.state, self.home, clicks, np.empty_like(self.site_pages))
        return np.where(clicks[pages], clicks[pages] - 1, np.inf)

    def are_orphans(self, pages: Array) -> Array:
        live = cells.field(self.graph, "status", pages) < REDIRECT
        return live & (cells.internal_links(self.graph, pages) == 0) & (pages != self.home)  # type: ignore[no-any-return]

    def under(self, path: str, pages: Array) -> Array:
        """Those of some pages that lie under a prefix, as people type it."""
        if not (path := path.strip()):
            return pages
        matches = np.empty(len(pages), bool)
        prefix = _prefix(self.index.identity, path, self.typed.domain)
        loops.match_prefix(self.graph.page_names.part, pages, prefix.encode(), matches)
        return pages[matches]


def shown_depths(depths: Array) -> list[int | None]:
    return [int(depth) if depth < np.inf else None for depth in depths.tolist()]


def _prefix(identity: Identity, path: str, domain: str) -> str:
    """The start of a key, or of a key's path, spelled as keys are."""
    if "://" in path or domain in path.partition("/")[0].lower():
        return identity.typed(path).key
    return identity.page(f"https://{domain}/{path.removeprefix('/')}").key.removeprefix(domain)
