"""The links into some pages, with the strength that each carries.

It is worked out from the values that the sources last sent, so the parts add up to the very strength that is rated.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np

from ..errors import Refused
from ..graph import reading
from ..graph.graph import Graph
from ..graph.layout import FOLLOWED, LINK, UNFOLLOWED
from ..native.jit import Array
from ..store.traces import LEAST_SHARE
from ..view.layout import REDIRECT
from . import cells, loops
from .table import Columns, Guard

Kind = Literal["external", "internal", "all"]

# Each is somewhat under a second of work, for which ingest waits.
MOST_LINKS = 10_000_000
MOST_DETAILED_LINKS = 4_000_000


def links_into(graph: Graph, pages: Array, kind: Kind) -> Array:
    """INBOUND rows, page by page."""
    internal, external = kind != "external", kind != "internal"
    counts = internal * cells.internal_links(graph, pages) + external * cells.field(graph, "backlinks", pages)
    total = _within(MOST_LINKS, int(counts.sum()))
    links, sums = np.empty(total, loops.INBOUND), np.zeros(len(graph.domains))
    graph.reserve_edits(0)
    loops.links_into(graph.state, pages[counts > 0], internal, external, LEAST_SHARE, sums, links)
    return links


def details(graph: Graph, links: Array) -> Array:
    """The same links as LINK rows, with the state ABSENT for those that have gone since."""
    found = np.zeros(_within(MOST_DETAILED_LINKS, len(links)), LINK)
    loops.complete_links(graph.state, links, found, *np.empty((2, len(links)), np.int32))
    return found


def link_guard(graph: Graph, links: Array) -> Guard:
    def guard() -> Callable[[Array], Array]:
        sources, targets = (cells.name_guard(graph.page_names, links[end])() for end in ("source", "target"))

        def holds(places: Array) -> Array:
            part = links.take(places)
            same = details(graph, part)["state"] == np.where(part["followed"], FOLLOWED, UNFOLLOWED)
            return same & sources(places) & targets(places)  # type: ignore[no-any-return]

        return holds

    return guard


def link_keys(graph: Graph, links: Array) -> cells.Keys:
    return {
        "passes": lambda: links["passes"],
        "ur": lambda: cells.strengths(graph, links["source"]),
        "dr": lambda: graph.domains["rating"][links["domain"]],
        "first_seen": lambda: details(graph, links)["day"],
    }


def link_columns(graph: Graph, links: Array) -> Columns:
    sources, found = links["source"], details(graph, links)
    labels = reading.labels(graph, found["label"])
    return {
        "source": reading.urls(graph, sources),
        "ur": cells.ratings(cells.field(graph, "rating", sources)),
        "dr": cells.ratings(cells.domain_tenths(graph, sources)),
        "target": reading.urls(graph, links["target"]),
        "anchor": [anchor or None for _, anchor in labels],
        "rel": [rel or None for rel, _ in labels],
        "followed": links["followed"].tolist(),
        "internal": links["internal"].tolist(),
        "redirect": (cells.field(graph, "status", sources) == REDIRECT).tolist(),
        "first_seen": cells.days(found["day"]),
        "passes": links["passes"].tolist(),
    }


def _within(limit: int, count: int) -> int:
    if count > limit:
        raise Refused(
            f"that report would go through {count:,} links, and its limit is {limit:,}; "
            "ask about one page or one kind of link, or use `ripplerank export`",
            422,
        )
    return count
