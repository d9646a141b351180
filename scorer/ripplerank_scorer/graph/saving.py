"""Copying out what must outlast the process, for the store and for the note of a clean stop."""

from typing import NamedTuple

import numpy as np

from ..native.records import Array, field_names
from .attributes import PageAttributes, SiteAttributes
from .graph import Graph
from .layout import UNSAVED, PageSent
from .read.copying import links_from
from .read.nodes import Sites


class Saved(NamedTuple):
    """The whole state of some names, sites, pages and links. Sites and pages come as columns by name."""

    names: list[Array]
    """Ids, for each of the graph's tables of names."""
    sites: dict[str, Array]
    pages: dict[str, Array]
    links: Array


def take_unsaved(graph: Graph) -> Saved:
    """All that has changed since the last commit."""
    names = [table.unsaved.rows.copy() for table in graph.tables]
    for table in graph.tables:
        table.unsaved.used = 0
    sites, pages = graph["dirty_sites"].rows, graph["dirty_pages"].rows
    sites = sites[graph.sites["flags"][sites] & UNSAVED != 0]
    pages = pages[graph.pages["flags"][pages] & UNSAVED != 0]
    return Saved(names, _sites(graph, sites), _pages(graph, pages), graph["changes"].rows["after"])


def copy_block(graph: Graph, first: int, beyond: int) -> Saved:
    """All about the ids in a range, and the links on those pages."""
    ids = [np.arange(first, min(beyond, table.entries.used), dtype=np.int32) for table in graph.tables]
    return Saved(ids, _sites(graph, ids[1]), _pages(graph, ids[0]), links_from(graph, ids[0]))


def sent_values(graph: Graph) -> tuple[bytes, bytes]:
    """What each page, and each domain, last sent."""
    ids = np.flatnonzero(graph.pages["share"])
    pages = np.empty(len(ids), PageSent.dtype)
    pages["page"], pages["share"] = ids, graph.pages["share"][ids]
    return pages.tobytes(), graph.domains["sent"][graph.domains["site"] >= 0].tobytes()


def _sites(graph: Graph, ids: Array) -> dict[str, Array]:
    rows = graph.sites.take(ids)
    ratings = Sites(graph, ids).settled_tenths if len(ids) else ids
    return {"id": ids, "rating": ratings, **{name: rows[name] for name in field_names(SiteAttributes)}}


def _pages(graph: Graph, ids: Array) -> dict[str, Array]:
    rows = graph.pages.take(ids)
    sites = graph["domains"].all["site"][rows["domain"]]
    attributes = {name: rows[name] for name in field_names(PageAttributes)}
    return {"id": ids, "site": sites, "rating": rows["rating"], **attributes}
