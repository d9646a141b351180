"""Some pages or sites, read column by column. The id -1 stands for one that the index lacks, and reads as 0."""

from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from operator import getitem
from typing import Any, Literal, Self

import numpy as np

from ripplerank_ingest.identity import Page

from ...model.formulas import base_of, domain_strength, floor_of, reach_of, unlinked_page_tenths, vote_rate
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

    _kind: Literal["page", "site"]

    def __init__(self, graph: Graph, ids: Array | Sequence[int]) -> None:
        self._graph = graph
        self._names = graph.page_names if self._kind == "page" else graph.site_names
        self.ids = np.ascontiguousarray(ids, np.int32)

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, which: Array | slice) -> Self:
        return type(self)(self._graph, self.ids[which])

    @property
    def names(self) -> list[str]:
        """A page's name is its key."""
        return self._names.texts(self.ids)

    def attribute(self, name: str) -> list[Any]:
        """The values of a declared attribute, as events gave them."""
        values: list[Any] = _Field(f"{self._kind}s", name).__get__(self).tolist()
        return [as_given(value) if type(value) is float else value for value in values]

    def has_attribute(self, name: str) -> Array:
        return _Field(f"{self._kind}s", name).__get__(self).astype(bool)

    def watch(self) -> StillValid:
        return self._names.watch(self.ids)


class _Field:
    """Reads a field of one of the graph's columns, for some pages or sites or for their domains."""

    def __init__(self, column: str, *path: str, missing: int = 0) -> None:
        self._column, self._path, self._missing = column, path, missing

    def __get__(self, nodes: Any, _: object = None) -> Array:
        ids = nodes.domains if self._column.startswith("domain") else nodes.ids
        values = reduce(getitem, self._path, nodes._graph[self._column].all)
        found: Array = (values[::2] if self._column.startswith("shown") else values)[ids]
        if len(ids) and ids.min() < 0:
            found[ids < 0] = self._missing
        return found


class Sites(_Nodes):
    _kind = "site"
    baseline = _Field("sites", "baseline")
    tenths = _Field("shown_sites", "rating")
    ref_domains = _Field("shown_sites", "ref_domains")
    settled_tenths = _Field("domains", "rating")
    """During a commit or a trial, this is ahead of `tenths`."""
    linked_domains = _Field("domains", "targets", "live")
    page_count = _Field("domains", "pages", "live")
    earned_strength = _Field("domain_level.totals", "strength", missing=1)
    moved_to = _Field("domains", "moved_to", missing=-1)
    vote = _Field("domains", "sent", "vote")
    handover = _Field("domains", "sent", "handover")

    @cached_property
    def domains(self) -> Array:
        """The id that each site has while it has pages, or -1."""
        domains = np.empty(len(self), np.int32)
        copying.domains_of_sites(self._graph.state, self.ids, domains)
        return domains

    @property
    def strength(self) -> Array:
        return np.asarray(domain_strength(floor_of(self.baseline), self.earned_strength))

    @property
    def next_vote(self) -> Array:
        """Each one's vote once it links to one more domain."""
        assumed_links = int(self._graph.record["assumed_links"])
        rates = vote_rate(self.linked_domains + 1, reach_of(self.baseline), self.moved_to >= 0, assumed_links)
        return np.multiply(rates, self.strength)


class Pages(_Nodes):
    _kind = "page"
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
    domains = _Field("pages", "domain")
    redirect_targets = _Field("shown_pages", "redirects_to", missing=-1)
    _status, _flags, _prefix = _Field("pages", "status"), _Field("pages", "flags"), _Field("pages", "prefix")
    _site = _Field("domains", "site")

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
        return (self._flags & HOME).astype(bool)

    @property
    def sites(self) -> Sites:
        return Sites(self._graph, self._site)

    @property
    def urls(self) -> list[str]:
        return self._urls(self.names)

    @property
    def urls_or_none(self) -> list[str | None]:
        urls = iter(self[self.ids >= 0].urls)
        return [next(urls) if id >= 0 else None for id in self.ids.tolist()]

    @property
    def identities(self) -> list[Page]:
        keys = self.names
        return list(map(Page, keys, self.sites.names, self._urls(keys), strict=True))

    def have_prefix(self, prefix: str) -> Array:
        """Whether each key starts with this, or for a prefix that starts with a slash, whether its path does."""
        matches = np.empty(len(self), bool)
        copying.match_prefix(self._graph.page_names.part, self.ids, prefix.encode(), matches)
        return matches

    def _urls(self, keys: list[str]) -> list[str]:
        return [PREFIXES[length] + key for length, key in zip(self._prefix.tolist(), keys, strict=True)]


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
