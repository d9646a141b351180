"""What one new internal link would give its target, for every possible source at once.

Within a site, strengths are linear in what enters it. Write G[a, b] for the part of b's strength that reaches a,
over all paths. A link from u to t takes u's rate (its share over its strength) from r to r', and so dilutes u's
other links by k = 1 - r'/r. That changes one column of the system, so by the Sherman-Morrison formula t gains

    strength(u) × (r' G[t, t] - k G[t, u]) / (1 - r' G[u, t] + k (G[u, u] - 1))

One push backwards from t gives G[t, ·]. The terms of the divisor are small, and random walks measure them well
enough. Trying each link instead would ripple through the whole site for every strong source.

This leaves out strength that goes to another site and comes back.
"""

import numpy as np

from ..graph.graph import Graph
from ..graph.scale import DAMPING
from ..native.jit import Array
from ..view.layout import REDIRECT
from . import cells, walks
from .scope import Scope

# A residual of x misjudges a gain by at most 8x. 0.1 points is 1.5%.
_LEAST_RESIDUAL = 3e-4
_MOST_RESIDUAL = 0.1
_DIVISOR_ERROR = 1e-3
_MOST_EFFORT = 100_000


class Gains:
    """`added` is 1 for a source that would get one more link, and 0 where an unfollowed one would be changed."""

    def __init__(self, scope: Scope, sources: Array, added: Array) -> None:
        self._graph = graph = scope.graph
        self._sources = sources
        counts = cells.link_counts(graph, sources)
        rates = rates_of(graph, counts + added)
        self._dilutions = 1 - rates / rates_of(graph, counts)
        strengths = cells.strengths(graph, sources)
        self._dividends, self._divisors = strengths * rates, np.ones(len(sources))
        if scope.id >= 0 and len(sources):
            # The less that any link could add to the target, the less it matters how exactly that is known.
            least = _LEAST_RESIDUAL * (1 + scope.strength / self._dividends.max())
            reach = _reach(scope, min(least, _MOST_RESIDUAL))
            self._dividends = strengths * (rates * reach[scope.id] - self._dilutions * reach[sources])
            visits, count = np.zeros(len(graph.pages), np.int32), int(_effort(rates.max())) + 1000
            walks.count_visits(graph.state, scope.id, count, visits)
            self._divisors -= rates * visits[sources] / count

    def estimates(self) -> Array:
        """Good to a few percent, which is enough for ranking."""
        return self._dividends / self._divisors  # type: ignore[no-any-return]

    def of(self, places: Array) -> Array:
        dilutions, returns = self._dilutions[places], np.empty(len(places))
        walks.measure_returns(self._graph.state, self._sources[places], _effort(dilutions), returns)
        return self._dividends[places] / (self._divisors[places] + dilutions * returns)  # type: ignore[no-any-return]


def rates_of(graph: Graph, link_counts: Array) -> Array:
    return DAMPING / np.maximum(link_counts, graph.record["assumed_links"])  # type: ignore[no-any-return]


def _effort(weights: Array) -> Array:
    """The walks that a term of the divisor needs."""
    return np.minimum((weights / _DIVISOR_ERROR) ** 2, _MOST_EFFORT)


def _reach(scope: Scope, least: float) -> Array:
    graph, pages = scope.graph, scope.site_pages
    rates, reach, residuals = np.zeros((3, len(graph.pages)), np.float32)
    is_redirect = cells.field(graph, "status", pages) == REDIRECT
    rates[pages] = np.where(is_redirect, DAMPING, rates_of(graph, cells.link_counts(graph, pages)))
    graph.reserve_edits(0)
    queue = np.empty(1 << len(pages).bit_length(), np.int32)
    walks.push_backwards(graph.state, scope.id, rates, least, reach, residuals, queue)
    reach[pages] += residuals[pages]
    return reach
