"""Rebuilding the graph from the store."""

from collections.abc import Iterator

import numpy as np

from ..disk.room import check_room
from ..errors import CannotRun
from ..graph import restore
from ..graph.attributes import DECLARED_FOR_PAGES, DECLARED_FOR_SITES
from ..graph.graph import Graph
from ..native.records import Array
from . import keys
from .facts import ID, LINK_ROW, Facts, decode_facts, unshuffle
from .journal import Head
from .rocks import Rocks

_SPARE_BYTES = 1 << 20
_DISK_BYTES_PER_LINK = 24


def load_graph(graph: Graph, rocks: Rocks, head: Head, *, has_names: bool) -> None:
    """Load nodes, then links. Nothing is sent along the links yet.

    `has_names` says that the graph's mapped files already hold this commit's names and sites.
    """
    _load_nodes(graph, rocks, head, has_names)
    for facts, is_block in _all_facts(rocks, head):
        links = unshuffle(facts.links, LINK_ROW)
        # The links' details go to a mapped file with holes, where a full disk would kill the process.
        check_room(graph.folder, _SPARE_BYTES + _DISK_BYTES_PER_LINK * len(links))
        restore.restore_links(graph, links, all_new=is_block)


def _load_nodes(graph: Graph, rocks: Rocks, head: Head, has_names: bool) -> None:
    nothing = Facts([], b"", b"", b"")
    sites, pages = nothing.site_columns(), nothing.page_columns()
    for facts, _ in _all_facts(rocks, head):
        if unknown := (facts.site_extras.keys() - DECLARED_FOR_SITES) | (
            facts.page_extras.keys() - DECLARED_FOR_PAGES
        ):
            raise CannotRun(
                f"the store holds `{min(unknown)}`, which this version would lose; upgrade Ripplerank"
            )
        if not has_names:
            for table, (ids, texts) in zip(graph.tables, facts.names, strict=True):
                table.load(unshuffle(ids, ID), texts)
        _overwrite(sites, facts.site_columns(), graph.site_names.entries.used)
        _overwrite(pages, facts.page_columns(), graph.page_names.entries.used)
    for table in () if has_names else graph.tables:
        table.finish_loading()
    for columns, table in ((sites, graph.site_names), (pages, graph.page_names)):
        columns.update({name: values[: table.entries.used] for name, values in columns.items()})
    restore.adopt_nodes(graph, sites, pages, has_sites=has_names)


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


def _overwrite(table: dict[str, Array], facts: dict[str, Array], id_count: int) -> None:
    """Put some facts into a table that has a row for each id. A column that the facts lack is 0 for them."""
    ids = facts["id"].astype(np.intp)
    for name in (table.keys() | facts.keys()) - {"id"}:
        column = table[name] if name in table else facts[name][:0]
        if id_count > len(column):
            column = table[name] = np.concatenate([column, np.zeros(id_count, column.dtype)])
        column[ids] = facts.get(name, 0)
