"""Some pages or sites, read column by column. The id -1 stands for one that the index lacks, and reads as 0."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Literal, Self, cast

import numpy as np

from ripplerank_ingest.identity import Page

from ...model.formulas import base_of, domain_strength, floor_of, reach_of, unlinked_page_tenths, vote_rate
from ...native.names import NameTable
from ...native.records import Array
from ..attributes import CRAWLED, PREFIXES, STATUS_WORDS, UNKNOWN, as_given
from ..graph import Graph
from ..layout import HOME
from . import copying

type PageStatus = Literal["live", "crawled", "redirect", "gone"]
type StillValid = Callable[[Array], Array]
"""Given places in an array of ids, it tells whether each id stands for the same thing as it did at first."""


class _Nodes:
    """Each column is a copy, made when it is asked for. The ids hold until the next commit."""

    _column: str

    def __init__(self, graph: Graph, ids: Array | Sequence[int]) -> None:
        self._graph = graph
        self.ids = np.ascontiguousarray(ids, np.int32)

    def __len__(self) -> int:
        return len(self.ids)

    def has_attribute(self, name: str) -> Array:
        return np.not_equal(self._read(self._column, name), 0)

    def __getitem__(self, which: Array | slice) -> Self:
        return type(self)(self._graph, self.ids[which])

    def attribute(self, name: str) -> list[Any]:
        """The values of a declared attribute, as events gave them."""
        values: list[Any] = self._read(self._column, name).tolist()
        return [as_given(value) if type(value) is float else value for value in values]

    def _read(self, column: str, *path: str, at: Array | None = None) -> Array:
        values, ids = self._graph[column].all, self.ids if at is None else at
        for field in path:
            values = values[field]
        found: Array = values[::2][ids] if column.startswith("shown") else values[ids]
        if len(ids) and ids.min() < 0:
            found[ids < 0] = 0
        return found


class _Field:
    def __init__(self, *path: str) -> None:
        self._path = path

    def __get__(self, nodes: _Nodes, _: type) -> Array:
        return nodes._read(*self._path)


class _DomainField(_Field):
    """It is 0 for a site without pages."""

    def __get__(self, nodes: Any, _: type) -> Array:
        return cast(Sites, nodes)._read(*self._path, at=nodes.domains)


class Sites(_Nodes):
    _column = "sites"
    baseline = _Field("sites", "baseline")
    tenths = _Field("shown_sites", "rating")
    ref_domains = _Field("shown_sites", "ref_domains")
    settled_tenths = _DomainField("domains", "rating")
    """During a commit or a trial, this is ahead of `tenths`."""
    linked_domains = _DomainField("domains", "targets", "live")
    page_count = _DomainField("domains", "pages", "live")

    @cached_property
    def domains(self) -> Array:
        """The id that each site has while it has pages, or -1."""
        domains = np.empty(len(self), np.int32)
        copying.domains_of_sites(self._graph.state, self.ids, domains)
        return domains

    @property
    def names(self) -> list[str]:
        return self._graph.site_names.texts(self.ids)

    @property
    def earned_strength(self) -> Array:
        """The strength before its floor."""
        earned = self._read("domain_level.totals", "strength", at=self.domains)
        return np.where(self.domains >= 0, earned, 1.0)

    @property
    def strength(self) -> Array:
        return np.asarray(domain_strength(floor_of(self.baseline), self.earned_strength))

    @property
    def moved_to(self) -> Array:
        """The domain that each has moved to, or -1."""
        return np.where(self.domains >= 0, self._read("domains", "moved_to", at=self.domains), -1)

    @property
    def next_vote(self) -> Array:
        """Each one's vote once it links to one more domain."""
        assumed_links = int(self._graph.record["assumed_links"])
        rates = vote_rate(self.linked_domains + 1, reach_of(self.baseline), self.moved_to >= 0, assumed_links)
        return np.multiply(rates, self.strength)

    def passed_to(self, domain: int) -> Array:
        """What each adds to the strength of a domain that it links to."""
        vote, handover = (
            self._read("domains", "sent", name, at=self.domains) for name in ("vote", "handover")
        )
        return np.where(self.moved_to == domain, vote + handover, vote)

    def watch(self) -> StillValid:
        return watch_names(self._graph.site_names, self.ids)


class Pages(_Nodes):
    _column = "pages"
    tenths = _Field("pages", "rating")
    """During a commit or a trial, this is ahead of `shown_tenths`."""
    shown_tenths = _Field("shown_pages", "rating")
    strength = _Field("page_level.totals", "strength")
    link_count = _Field("pages", "links", "length")
    """The links on the page."""
    inbound_count = _Field("pages", "sources", "live")
    backlinks = _Field("pages", "backlinks")
    ref_domains = _Field("pages", "ref_domains")
    key_length = _Field("page_names.entries", "length")
    _status = _Field("pages", "status")

    @property
    def internal_links(self) -> Array:
        return np.subtract(self.inbound_count, self.backlinks)

    def has_status(self, *words: PageStatus) -> Array:
        """Whether each has one of these. A page is "live" unless it is "gone" or a "redirect"."""
        wanted = [STATUS_WORDS[status] in words for status in range(len(STATUS_WORDS))]
        wanted[CRAWLED] |= "crawled" in words
        return np.take(wanted, self._status)

    @property
    def status_words(self) -> list[Literal["live", "redirect", "gone"]]:
        return [STATUS_WORDS[status] for status in self._status.tolist()]

    @property
    def exist(self) -> Array:
        """An id that was kept across a commit may have been freed."""
        return np.not_equal(self._status, UNKNOWN)

    @property
    def is_home(self) -> Array:
        return (self._read("pages", "flags") & HOME).astype(bool)

    @property
    def domains(self) -> Array:
        return self._read("pages", "domain")

    @property
    def sites(self) -> Sites:
        return Sites(self._graph, self._read("domains", "site", at=self.domains))

    @property
    def redirect_targets(self) -> Array:
        """-1 for a page that is no redirect."""
        return self._read("shown_pages", "redirects_to")

    @property
    def keys(self) -> list[str]:
        return self._graph.page_names.texts(self.ids)

    @property
    def urls(self) -> list[str]:
        return self._urls(self.keys)

    @property
    def urls_or_none(self) -> list[str | None]:
        urls = iter(self[self.ids >= 0].urls)
        return [next(urls) if id >= 0 else None for id in self.ids.tolist()]

    @property
    def identities(self) -> list[Page]:
        keys = self.keys
        return list(map(Page, keys, self.sites.names, self._urls(keys), strict=True))

    def have_prefix(self, prefix: str) -> Array:
        """Whether each key starts with this, or for a prefix that starts with a slash, whether its path does."""
        matches = np.empty(len(self), bool)
        copying.match_prefix(self._graph.page_names.part, self.ids, prefix.encode(), matches)
        return matches

    def watch(self) -> StillValid:
        return watch_names(self._graph.page_names, self.ids)

    def _urls(self, keys: list[str]) -> list[str]:
        prefixes = self._read("pages", "prefix").tolist()
        return [PREFIXES[length] + key for length, key in zip(prefixes, keys, strict=True)]


class NamedPages:
    """Pages by their identity. One that the index lacks has its base as its strength, as in a lookup."""

    def __init__(self, graph: Graph, pages: Sequence[Page]) -> None:
        self.pages = Pages(graph, graph.page_names.find([page.key for page in pages]))
        self.sites = Sites(graph, graph.site_names.find([page.domain for page in pages]))
        self._is_home = np.array([page.is_home for page in pages], bool)

    @property
    def base(self) -> Array:
        return np.asarray(base_of(self._is_home, reach_of(self.sites.baseline)))

    @property
    def strength(self) -> Array:
        return np.where(self.pages.ids >= 0, self.pages.strength, self.base)

    @property
    def tenths(self) -> Array:
        unlinked = unlinked_page_tenths(self._is_home, self.sites.baseline)
        return np.where(self.pages.ids >= 0, self.pages.tenths, unlinked)


def watch_names(table: NameTable, ids: Array) -> StillValid:
    """An id may be freed, and given to another name."""
    seed, then = int(table.part["seed"][0]), np.zeros(table.entries.used, np.int64)
    then[ids] = 1
    distinct = np.flatnonzero(then).astype(np.int32)
    then[distinct] = table.hashes(distinct, seed)
    return lambda places: table.hashes(ids[places], seed) == then[ids[places]]
