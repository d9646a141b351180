"""The links into some pages, with the strength that each carries.

It is worked out from the values that the sources last sent, so the parts add up to the very strength that is rated.
"""

from typing import Literal

import numpy as np

from ..errors import Refused
from ..graph import reading
from ..graph.graph import Graph
from ..graph.layout import LINK
from ..native.jit import Array
from ..store.traces import LEAST_SHARE
from ..view.layout import REDIRECT
from . import cells, loops
from .table import Columns

Kind = Literal["external", "internal", "all"]

MOST_LINKS = 20_000_000
"""About a second of work."""
_LONG_PAGE_LINKS = 2000


def links_into(graph: Graph, pages: Array, kind: Kind) -> Array:
    """INBOUND rows, page by page."""
    internal, external = kind != "external", kind != "internal"
    counts = internal * cells.internal_links(graph, pages) + external * cells.field(graph, "backlinks", pages)
    total = int(counts.sum())
    if total > MOST_LINKS:
        raise Refused(
            f"that report would go through {total:,} links, and the limit is {MOST_LINKS:,}; "
            "ask about one page, or use `ripplerank export`",
            422,
        )
    links, sums = np.empty(total, loops.INBOUND), np.zeros(len(graph.domains))
    graph.reserve_edits(0)
    loops.links_into(graph.state, pages[counts > 0], internal, external, LEAST_SHARE, sums, links)
    return links


def details(graph: Graph, links: Array) -> Array:
    """The same links as LINK rows, with the state ABSENT for those that have gone since."""
    found = np.zeros(len(links), LINK)
    found["source"], found["target"] = links["source"], links["target"]
    # Finding a link means searching its page, which must not be done for each link of a sitemap.
    long = cells.link_counts(graph, found["source"]) > _LONG_PAGE_LINKS
    pages = np.unique(found["source"][long])
    if len(pages) == long.sum():
        loops.complete_links(graph.state, found)
        return found
    on_short, on_long, listed = found[~long], found[long], reading.links_from(graph, pages)
    loops.complete_links(graph.state, on_short)
    order = _ends(listed).argsort()
    near = listed[order[_ends(listed)[order].searchsorted(_ends(on_long)).clip(max=len(order) - 1)]]
    found[~long], found[long] = on_short, np.where(_ends(near) == _ends(on_long), near, on_long)
    return found


def stamps(graph: Graph, links: Array) -> Array:
    sources, targets = (cells.name_stamps(graph.page_names, links[end]) for end in ("source", "target"))
    return sources + 3 * targets + details(graph, links)["state"]  # type: ignore[no-any-return]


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


def _ends(links: Array) -> Array:
    return links["source"].astype(np.int64) << 32 | links["target"]  # type: ignore[no-any-return]
