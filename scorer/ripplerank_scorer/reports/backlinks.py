"""Where a rating comes from: by link, by domain and by anchor."""

import numpy as np

from ..graph import reading
from ..index import Index
from ..native.jit import Array
from . import cells, inbound, loops
from .params import report
from .scope import PageOrSite, Scope
from .table import Answer, Columns, Table, answer


class OfKind(PageOrSite, kw_only=True):
    kind: inbound.Kind = "external"


@report
def backlinks(index: Index, params: OfKind) -> Answer:
    graph, scope = index.graph, Scope.of(index, url=params.url, site=params.site)
    links = inbound.links_into(graph, scope.pages, params.kind)
    table = Table(
        len(links),
        inbound.link_keys(graph, links),
        lambda places: inbound.link_columns(graph, links.take(places)),
        inbound.link_guard(graph, links),
        scope.summary | ({} if scope.is_site else {"base": scope.base, "strength": scope.strength}),
    )
    return answer(table, params)


@report
def domains(index: Index, params: PageOrSite) -> Answer:
    graph, scope = index.graph, Scope.of(index, url=params.url, site=params.site)
    links = inbound.links_into(graph, scope.pages, "external")
    counts = np.bincount(links["domain"][links["followed"]])
    ids = np.flatnonzero(counts)
    counts, sites = counts[ids], graph.domains["site"][ids]
    if scope.is_site:
        sent, moved_here = graph.domains["sent"], graph.domains["moved_to"][ids] == scope.domain
        passes = sent["vote"][ids] + sent["handover"][ids] * moved_here
        earned = float(graph["domain_level.gauges"].all["strength"][scope.domain]) if len(ids) else 1.0
        strength = max(earned, scope.floor)
        parts = {"base": 1.0, "internal": 0.0, "top_up": strength - earned, "strength": strength}
    else:
        passes = np.bincount(links["domain"], links["passes"])[ids]
        internal = float(inbound.links_into(graph, scope.pages, "internal")["passes"].sum())
        parts = {"base": scope.base, "internal": internal, "top_up": 0.0, "strength": scope.strength}

    def render(places: Array) -> Columns:
        columns = cells.site_columns(graph, sites[places])
        return {**columns, "links": counts[places].tolist(), "passes": passes[places].tolist()}

    keys = {"passes": lambda: passes, "dr": lambda: graph.domains["rating"][ids], "links": lambda: counts}
    table = Table(len(ids), keys, render, cells.name_guard(graph.site_names, sites), scope.summary | parts)
    return answer(table, params)


@report
def anchors(index: Index, params: OfKind) -> Answer:
    graph, scope = index.graph, Scope.of(index, url=params.url, site=params.site)
    links = inbound.links_into(graph, scope.pages, params.kind)
    labels, groups = _group_by_anchor(index, inbound.details(graph, links)["label"])
    pairs = groups << 32
    pairs |= links["domain"]
    pairs.sort()
    repeated = pairs[1:][pairs[1:] == pairs[:-1]] >> 32
    counts = np.bincount(groups)
    numbers = {
        "links": counts,
        "followed": counts - np.bincount(groups[~links["followed"]], minlength=len(labels)),
        "domains": counts - np.bincount(repeated, minlength=len(labels)),
        "passes": np.bincount(groups, links["passes"]),
    }

    def render(places: Array) -> Columns:
        texts = [anchor or None for _, anchor in reading.labels(graph, labels[places])]
        return {"anchor": texts, **{name: values[places].tolist() for name, values in numbers.items()}}

    keys = {name: values.view for name, values in numbers.items()}
    table = Table(len(labels), keys, render, cells.name_guard(graph.labels, labels), scope.summary)
    return answer(table, params)


def _group_by_anchor(index: Index, labels: Array) -> tuple[Array, Array]:
    """One label for each distinct anchor, and the place of each given label's anchor among those."""
    labels = labels.astype(np.intp)
    group_of = np.bincount(labels)
    used = reading.as_ids(np.flatnonzero(group_of))
    hashes = np.empty(len(used), np.int64)
    loops.hash_anchors(index.graph.labels.part, used, hashes)
    distinct, group_of[used] = np.unique(hashes, return_inverse=True)
    examples = np.empty(len(distinct), np.int32)
    examples[group_of[used]] = used
    return examples, group_of[labels]
