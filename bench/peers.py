"""Times igraph and NetworKit computing plain PageRank from scratch, on the same page graph."""

import igraph
import networkit
import numpy as np

from ripplerank_scorer.model.formulas import DAMPING
from ripplerank_scorer.model.scale import POINTS_PER_DECADE
from ripplerank_scorer.native.records import Array

from .figures import seconds

# Our ratings are within 0.05 points before they are rounded, so a peer's must be too, and need be no closer.
_MAX_ERROR_POINTS = 0.05


def recompute_seconds(sources: Array, targets: Array, pages: int) -> dict[str, float]:
    """Return each library's best of three runs, on every core, with the graph already built."""
    graph = igraph.Graph(n=pages, edges=np.column_stack([sources, targets]), directed=True)
    exact = np.array(graph.pagerank(damping=DAMPING))
    times = {"igraph": min(seconds(lambda: graph.pagerank(damping=DAMPING)) for _ in range(3))}

    network = networkit.Graph(pages, directed=True)
    network.addEdges((sources.astype(np.uint64), targets.astype(np.uint64)))
    for tolerance in np.logspace(-4, -12, 17):
        ranking = networkit.centrality.PageRank(network, DAMPING, tolerance)
        ranks = np.array(ranking.run().scores())
        if POINTS_PER_DECADE * abs(np.log10(ranks / ranks.sum() / exact)).max() <= _MAX_ERROR_POINTS:
            times["NetworKit"] = min(seconds(ranking.run) for _ in range(3))
            break
    return times
