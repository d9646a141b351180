"""Pages side by side, and the domains that link to competitors alone."""

from typing import Annotated

import msgspec
import numpy as np

from ripplerank_ingest.identity import BadUrl, Page

from ..graph import reading
from ..graph.graph import Graph
from ..graph.scale import DAMPING, REACH_EXPONENT, strengths_of
from ..index import Index
from ..native.jit import Array
from ..view.layout import REDIRECT
from . import cells
from .params import report
from .scope import OfSite
from .table import MOST_ROWS, Answer, Columns, Paging, Table, answer

MOST_COMPETITORS = 100
_SORTABLE = (
    *("position", "ur", "dr", "baseline", "backlinks", "internal_links"),
    *("ref_domains", "site_ref_domains", "links", "would_pass"),
)


class Compare(Paging, kw_only=True):
    urls: Annotated[list[str], msgspec.Meta(max_length=MOST_ROWS)]


class Gap(OfSite, kw_only=True):
    competitors: Annotated[list[str], msgspec.Meta(min_length=1, max_length=MOST_COMPETITORS)]


@report
def compare(index: Index, params: Compare) -> Answer:
    pages, errors = dict[int, Page](), dict[int, str]()
    for at, url in enumerate(params.urls):
        try:
            pages[at] = index.identity.typed(url)
        except BadUrl as error:
            errors[at] = str(error)
    found = cells.as_columns(index.view.ratings([params.urls[at] for at in pages], list(pages.values())))
    found |= _prospects(index.graph, list(pages.values()))
    places = range(len(params.urls))
    columns: Columns = {"position": [at + 1 for at in places]}
    for name, values in found.items():
        columns[name] = list(map(dict(zip(pages, values, strict=True)).get, places))
    columns |= {"url": params.urls, "error": list(map(errors.get, places))}
    table = Table(
        len(places),
        {name: np.nan_to_num(np.array(columns[name], float), nan=-1).view for name in _SORTABLE},
        lambda places: {name: [values[at] for at in places.tolist()] for name, values in columns.items()},
        lambda: lambda places: np.ones(len(places), bool),
        rising=True,
    )
    return answer(table, params)


@report
def gap(index: Index, params: Gap) -> Answer:
    graph, own = index.graph, index.identity.domain(params.site)
    rivals = [name for name in dict.fromkeys(map(index.identity.domain, params.competitors)) if name != own]
    linking = [_referring_sites(graph, name) for name in rivals]
    counts = np.zeros(len(graph.sites) + 1, np.int32)  # The last row is where an unknown site's -1 lands.
    for sites in linking:
        counts[sites] += 1
    counts[_referring_sites(graph, own)] = counts[reading.find(graph.site_names, [own])] = 0
    sites = np.flatnonzero(counts)
    counts, tenths, votes = counts[sites], cells.shown_sites(graph)["rating"][sites], _votes(graph, sites)[1]

    def render(places: Array) -> Columns:
        part = sites[places]
        links = [(among.searchsorted(part, "right") > among.searchsorted(part)).tolist() for among in linking]
        return {
            **cells.site_columns(graph, part),
            "competitors": counts[places].tolist(),
            "links_to": [
                [name for name, linked in zip(rivals, row, strict=True) if linked]
                for row in zip(*links, strict=True)
            ],
            "would_pass": votes[places].tolist(),
        }

    keys = {"competitors": lambda: counts + tenths / 2000, "dr": lambda: tenths, "would_pass": lambda: votes}
    table = Table(len(sites), keys, render, cells.name_guard(graph.site_names, sites))
    return answer(table, params)


def _referring_sites(graph: Graph, name: str) -> Array:
    """In id order."""
    domain = reading.site_domain(graph, name)
    sources = reading.members(graph, "domains", "sources", [domain] if domain >= 0 else [])
    return np.sort(graph.domains["site"][sources])


def _votes(graph: Graph, sites: Array) -> tuple[Array, Array, Array]:
    """Each site's strength, its vote once it links to one more domain, and its reach. A site may be -1."""
    ids, domains = reading.domains_of_sites(graph, sites), graph["domains"].all
    known = ids >= 0
    floors = strengths_of(np.where(sites >= 0, graph["sites"].all["baseline"][sites], 0))
    strengths = np.maximum(floors, known * graph["domain_level.gauges"].all["strength"][ids])
    reaches = floors**REACH_EXPONENT
    divisors = np.maximum(
        known * domains["targets"]["live"][ids] + 1, graph.record["assumed_links"] * reaches
    )
    moved = known & (domains["moved_to"][ids] >= 0)
    return strengths, ~moved * DAMPING * strengths / divisors, reaches


def _prospects(graph: Graph, pages: list[Page]) -> Columns:
    """What a first link from each page's site to another would carry, if it stood on that page."""
    ids = reading.find(graph.page_names, [page.key for page in pages])
    caps, votes, reaches = _votes(graph, reading.find(graph.site_names, [page.domain for page in pages]))
    rows, known = graph["pages"].all.take(ids), ids >= 0
    bases = np.where([page.key == page.domain + "/" for page in pages], reaches, 1)
    counts = known * rows["links"]["length"]
    divisors = np.maximum(counts + 1, graph.record["assumed_links"])
    shares = DAMPING * np.where(known, cells.strengths(graph, ids), bases) / divisors
    is_live = ~known | (rows["status"] < REDIRECT)
    return {"links": counts.tolist(), "would_pass": (is_live * np.minimum(caps, votes + shares)).tolist()}
