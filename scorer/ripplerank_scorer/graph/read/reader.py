"""The one way in which reports and exports see the graph."""

from collections.abc import Callable, Sequence
from typing import Literal, cast

import numpy as np

from ripplerank_ingest.identity import Page

from ...model.formulas import share_rate, unlinked_page_tenths, unlinked_site_tenths
from ...native.columns import InMemory, State
from ...native.records import Array
from ...native.texts import unpack
from ..attributes import FOLLOWED, UNFOLLOWED, UNKNOWN
from ..graph import Graph
from ..layout import LinkRecord
from . import copying, inbound, walks
from .inbound import InboundLink
from .nodes import NamedPages, Pages, Sites, StillValid
from .scratch import Scratch

type LinkKind = Literal["external", "internal", "all"]


class GraphReader:
    """It changes nothing in the graph, and every result is a copy. Use it from the graph's thread."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._scratch = State(Scratch, lambda _: InMemory())
        self.assumed_links = int(graph.record["assumed_links"])

    @property
    def sizes(self) -> dict[str, int]:
        graph = self._graph
        return {
            "pages": int(graph.record["page_names"]["count"]),
            "domains": graph["domains"].used - graph["unused_domains"].used,
            "sites": int(graph.record["site_names"]["count"]),
            "links": int(graph.record["link_count"]),
        }

    @property
    def page_ids(self) -> range:
        """Like the other ranges of ids, it includes those that are unused."""
        return range(len(self._graph.pages))

    @property
    def site_ids(self) -> range:
        return range(len(self._graph.sites))

    def pages(self, ids: Array | Sequence[int]) -> Pages:
        return Pages(self._graph, ids)

    def sites(self, ids: Array | Sequence[int]) -> Sites:
        return Sites(self._graph, ids)

    def all_sites(self) -> Sites:
        return self.sites(np.flatnonzero(self._graph.site_names.entries.rows["length"]))

    def count_sites_above(self, tenths: int) -> int:
        return int((self._graph["shown_sites"].all["rating"][: 2 * len(self.site_ids) : 2] > tenths).sum())

    def sites_of(self, domains: Array | slice) -> Sites:
        return self.sites(self._graph.domains["site"][domains])

    def find(self, pages: Sequence[Page]) -> NamedPages:
        return NamedPages(self._graph, pages)

    def find_pages(self, keys: Sequence[str]) -> Pages:
        return self.pages(self._graph.page_names.find(keys))

    def find_sites(self, names: Sequence[str]) -> Sites:
        return self.sites(self._graph.site_names.find(names))

    def site_pages(self, name: str) -> Pages:
        """In id order."""
        return self.pages(np.sort(self._set_of(name, "pages")))

    def referring_sites(self, name: str) -> Sites:
        """In id order."""
        return self.sites(np.sort(self.sites_of(self._set_of(name, "sources")).ids))

    def links_from(self, pages: Pages) -> Array:
        """`LinkRecord` rows, page by page."""
        return copying.links_from(self._graph, pages.ids)

    def links_into(self, pages: Pages, kind: LinkKind, check: Callable[[int], object] = int) -> Array:
        """`InboundLink` rows, page by page. `check` is told their count first, and may raise."""
        internal, external = kind != "external", kind != "internal"
        counts = internal * pages.internal_links + external * pages.backlinks
        check(total := int(counts.sum()))
        links, sums = np.empty(total, InboundLink.dtype), np.zeros(len(self._graph.domains))
        inbound.list_inbound(*self._states, pages.ids[counts > 0], internal, external, sums, links)
        return links

    def details(self, links: Array) -> Array:
        """`InboundLink` rows as `LinkRecord` rows. The state is `ABSENT` for a link that has gone since."""
        found = np.zeros(len(links), LinkRecord.dtype)
        inbound.complete_links(*self._states, links, found, *np.empty((2, len(links)), np.int32))
        return found

    def watch_links(self, links: Array) -> StillValid:
        """For `InboundLink` rows."""
        sources, targets = self.pages(links["source"]).watch(), self.pages(links["target"]).watch()

        def still_valid(places: Array) -> Array:
            part = links.take(places)
            same = self.details(part)["state"] == np.where(part["followed"], FOLLOWED, UNFOLLOWED)
            return cast(Array, same & sources(places) & targets(places))

        return still_valid

    def labels(self, ids: Array) -> list[tuple[str | None, str | None]]:
        """The rel and anchor of each label."""
        packed = self._graph.labels.dump(ids.astype(np.int32))
        return [unpack(b"\x92" + text) for text in unpack(packed)]

    def anchor_hashes(self, labels: Array) -> Array:
        """They are equal for labels that differ only in their rel."""
        hashes = np.empty(len(labels), np.int64)
        copying.hash_anchors(self._graph.labels.part, labels.astype(np.int32), hashes)
        return hashes

    def watch_labels(self, ids: Array) -> StillValid:
        return self._graph.labels.watch(ids)

    def count_fitting(self, pages: Pages, max_bytes: int, *, with_links: bool) -> int:
        """How many of these pages, from the first on, make about this much text. It is at least one."""
        return copying.count_fitting(self._graph.state, pages.ids, with_links, max_bytes)

    def click_depths(self, home: int, site_size: int, pages: Pages) -> Array:
        """The clicks from a page to some others of its site, with infinity where there is no way."""
        clicks = np.zeros(len(self.page_ids), np.int32)
        if home >= 0:
            walks.count_clicks(self._graph.state, home, clicks, np.empty(site_size, np.int32))
        return np.where(clicks[pages.ids], clicks[pages.ids] - 1, np.inf)

    def flow_to(self, target: int, site: Pages, min_residual: float) -> Array:
        """By page id, the part of each of a site's pages' strength that reaches one of them, over all paths."""
        rates, flow, residuals = np.zeros((3, len(self.page_ids)), np.float32)
        rates[site.ids] = share_rate(site.link_count, site.has_status("redirect"), self.assumed_links)[0]
        queue = np.empty(1 << len(site).bit_length(), np.int32)
        walks.push_backwards(*self._states, target, rates, min_residual, flow, residuals, queue)
        flow[site.ids] += residuals[site.ids]
        return cast(Array, flow)

    def flow_from(self, start: int, pages: Pages, walk_count: int) -> Array:
        """The part of one page's strength that reaches each of these, as random walks measure it."""
        visits = np.zeros(len(self.page_ids), np.int32)
        walks.count_visits(self._graph.state, start, walk_count, visits)
        return np.divide(visits[pages.ids], walk_count)

    def flow_back(self, pages: Pages, efforts: Array) -> Array:
        """The part of each page's strength that comes back to it, with a standard error near `effort ** -0.5`."""
        returns = np.empty(len(pages))
        walks.measure_returns(self._graph.state, pages.ids, efforts, returns)
        return returns

    def tried_pages(self) -> tuple[Pages, Array, Array]:
        """During a trial, the pages whose UR may differ from what lookups show, with their tenths before and after."""
        graph = self._graph
        pages = self.pages(graph["dirty_pages"].rows.copy())
        shown = graph["shown_pages"].all[::2]
        before, new = shown["rating"][pages.ids], shown["status"][pages.ids] == UNKNOWN
        baselines = graph["shown_sites"].all[::2]["baseline"][pages[new].sites.ids]
        before[new] = unlinked_page_tenths(pages[new].is_home, baselines)
        return pages, before, pages.tenths

    def tried_sites(self) -> tuple[Sites, Array, Array]:
        sites = self.sites(self._graph["dirty_sites"].rows.copy())
        after = np.where(sites.domains >= 0, sites.settled_tenths, unlinked_site_tenths(sites.baseline))
        return sites, sites.tenths, after

    @property
    def _states(self) -> tuple[Array, Array]:
        """The graph, and scratch space that fits it. Room that is never written costs no memory."""
        for column in self._scratch.columns.values():
            column.reserve(max(len(self.page_ids), len(self._graph.domains)))
        return self._graph.state, self._scratch.state

    def _set_of(self, name: str, field: str) -> Array:
        domain, sets = int(self.find_sites([name]).domains[0]), self._graph["domains"].all[field]
        members = np.empty(sets["live"][domain] if domain >= 0 else 0, np.int32)
        if len(members):
            copying.copy_set(*self._states, sets, domain, members)
        return members
