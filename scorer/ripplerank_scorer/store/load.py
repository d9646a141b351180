"""Rebuilding the graph from the store."""

from collections.abc import Iterator

import numpy as np

from ..disk import check_room
from ..errors import CannotRun
from ..graph import restore
from ..graph.graph import Graph
from ..graph.layout import DETAIL
from ..native.jit import Array
from . import keys
from .facts import ID, LINK_FACT, PAGE_FACT, SITE_FACT, Facts, decode_facts, unshuffle
from .journal import Head
from .rocks import Rocks

_SPARE_BYTES = 1 << 20


def load_graph(graph: Graph, rocks: Rocks, head: Head, *, has_names: bool) -> None:
    """Load nodes, then links. Nothing is sent along the links yet.

    `has_names` says that the graph's mapped files already hold this commit's names and baselines.
    """
    sites, pages = np.zeros(0, SITE_FACT), np.zeros(0, PAGE_FACT)
    for facts, _ in _all_facts(rocks, head):
        if not has_names:
            for table, (ids, texts) in zip(graph.tables, facts.names, strict=True):
                table.load(unshuffle(ids, ID), texts)
        sites = _overwrite(sites, unshuffle(facts.sites, SITE_FACT), graph.site_names.entries.used)
        pages = _overwrite(pages, unshuffle(facts.pages, PAGE_FACT), graph.page_names.entries.used)
    sites, pages = sites[: graph.site_names.entries.used], pages[: graph.page_names.entries.used]

    graph.reserve_sites(0, 0)
    graph.reserve_labels(0, 0)
    graph.reserve_page_ids(graph.page_names.reserve(0, 0), keep=0)
    graph.reserve_domains(min(len(sites), len(pages)))
    if not has_names:
        for table in graph.tables:
            table.finish_loading()
        graph.sites["baseline"] = sites["baseline"]
        restore.note_all_sites(graph.state)
    restore.adopt_pages(graph.state, pages, sites["rating"].copy())
    del sites, pages

    for facts, is_block in _all_facts(rocks, head):
        links = unshuffle(facts.links, LINK_FACT)
        # The links' details go to a mapped file with holes, where a full disk would kill the process.
        check_room(graph.folder, _SPARE_BYTES + 4 * DETAIL.itemsize * len(links))
        graph.reserve_edits(len(links))
        restore.restore_links(graph.state, links, is_block)


def _all_facts(rocks: Rocks, head: Head) -> Iterator[tuple[Facts, bool]]:
    for _, value in rocks.scan(keys.BLOCKS):
        yield decode_facts(value), True
    expected = max(head.journal_from, 1)
    for key, value in rocks.scan(keys.JOURNAL, keys.journal(expected)):
        if key != keys.journal(expected):
            break
        expected += 1
        yield decode_facts(value), False
    if expected != head.commit + 1:
        raise CannotRun(f"the store is damaged: it lacks commit {expected}; restore a backup")


def _overwrite(table: Array, rows: Array, ids: int) -> Array:
    if ids > len(table):
        table = np.concatenate([table, np.zeros(ids, table.dtype)])
    table.view(f"V{table.itemsize}")[rows["id"]] = rows.view(f"V{table.itemsize}")
    return table
