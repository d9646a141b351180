"""What one new internal link would give its target, for every possible source at once.

Within a site, strengths are linear in what enters it. Write G[a, b] for the part of b's strength that reaches a,
over all paths. A link from u to t takes u's rate (its share over its strength) from r to r', and so dilutes u's
other links by k = 1 - r'/r. That changes one column of the system, so by the Sherman-Morrison formula t gains

    strength(u) × (r' G[t, t] - k G[t, u]) / (1 - r' G[u, t] + k (G[u, u] - 1))

One push backwards from t gives G[t, ·]. The terms of the divisor are small, and random walks measure them well
enough. Trying each link instead would ripple through the whole site for every strong source.

This leaves out strength that goes to another site and comes back.
"""

from typing import TYPE_CHECKING

from .lazy import Array, model, np
from .subject import Subject

if TYPE_CHECKING:
    from ...graph.read.nodes import Pages


# A residual of x misjudges a gain by at most 8x. 0.1 points is 1.5%.
_MIN_RESIDUAL = 3e-4
_MAX_RESIDUAL = 0.1
_DIVISOR_ERROR = 1e-3
_MAX_EFFORT = 100_000


class Gains:
    """`added` is 1 for a source that would get one more link, and 0 where an unfollowed one would be changed."""

    def __init__(self, target: Subject, sources: Pages, added: Array) -> None:
        self._graph = graph = target.graph
        self._sources = sources
        counts, strengths = sources.link_count, sources.strength
        rates, old_rates = (
            model.share_rate(links, False, graph.assumed_links)[0] for links in (counts + added, counts)
        )
        self._dilutions = 1 - rates / old_rates
        self._dividends, self._divisors = strengths * rates, np.ones(len(sources))
        if target.id >= 0 and sources:
            # The less that any link could add to the target, the less it matters how exactly that is known.
            residual = min(_MIN_RESIDUAL * (1 + target.strength / self._dividends.max()), _MAX_RESIDUAL)
            flow = graph.flow_to(target.id, target.site_pages, residual)
            self._dividends = strengths * (rates * flow[target.id] - self._dilutions * flow[sources.ids])
            self._divisors -= rates * graph.flow_from(target.id, sources, int(_effort(rates.max())) + 1000)

    def estimates(self) -> Array:
        """Good to a few percent, which is enough for ranking."""
        return self._dividends / self._divisors  # type: ignore[no-any-return]

    def of(self, places: Array) -> Array:
        dilutions = self._dilutions[places]
        returns = self._graph.flow_back(self._sources[places], _effort(dilutions))
        return self._dividends[places] / (self._divisors[places] + dilutions * returns)  # type: ignore[no-any-return]


def _effort(weights: Array) -> Array:
    """The walks that a term of the divisor needs."""
    return np.minimum((weights / _DIVISOR_ERROR) ** 2, _MAX_EFFORT)
