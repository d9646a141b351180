"""What one new internal link would give its target, for every possible source at once.

Within a site, strengths are linear in what enters it. Write G[a, b] for the part of b's strength that reaches a,
over all paths. A link from u to t takes u's rate (its share over its strength) from r to r', and so dilutes u's
other links by k = 1 - r'/r. That changes one column of the system, so by the Sherman-Morrison formula t gains

    strength(u) × (r' G[t, t] - k G[t, u]) / (1 - r' G[u, t] + k (G[u, u] - 1))

One push backwards from t gives G[t, ·]. The terms of the divisor are small, and random walks measure them well
enough. Trying each link instead would ripple through the whole site for every strong source.

This leaves out strength that goes to another site and comes back. Where that can happen, cheap links are tried.
"""

import contextlib

from ripplerank_ingest.events import LinkAdded

from ...errors import Refused
from .paging import DEFAULT_ROWS
from .source import Array, Pages, model, np
from .subject import Subject

# A residual of x misjudges a gain by at most 8x. 0.1 points is 1.5%.
_MIN_RESIDUAL = 3e-4
_MAX_RESIDUAL = 0.1
_DIVISOR_ERROR = 1e-3
_MAX_EFFORT = 100_000
_TRIAL_WORK = 50_000
_WORK_PER_SHARE = 2000
_WORK_PER_LINK = 20
# A share that is a smaller part of the target's strength cannot move it by 0.05 points, whichever way it goes.
_MIN_TRIED_PART = 1e-3


class Gains:
    """`added` is 1 for a source that would get one more link, and 0 where an unfollowed one would be changed."""

    def __init__(self, target: Subject, sources: Pages, added: Array) -> None:
        self._index, self._target, self._sources, graph = target.index, target.typed, sources, target.graph
        self._has_detours = target.site.linked_domains[0] and target.site.ref_domains[0]
        self.strength = target.strength
        counts, strengths = sources.link_count, sources.strength
        rates = model.share_rate(counts + added, False, graph.assumed_links)[0]
        self._dilutions = 1 - rates / model.share_rate(counts, False, graph.assumed_links)[0]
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
        sources, dilutions = self._sources[places], self._dilutions[places]
        returns = self._index.reader.flow_back(sources, _effort(dilutions))
        gains: Array = self._dividends[places] / (self._divisors[places] + dilutions * returns)
        if self._has_detours:
            self._try_cheap_links(sources, gains)
        return gains

    def _try_cheap_links(self, sources: Pages, gains: Array) -> None:
        """Put what really happens in place of the gains that are cheap to try.

        Detours matter in a small, tightly linked web, which is where trials are cheap. A share that is costly to try
        is a large one, and a referral's cap keeps that from travelling.
        """
        index, graph, target, urls = self._index, self._index.reader, self._target, sources.urls
        before = graph.find([target]).strength[0]
        shares = model.share_of(sources.strength, sources.link_count, False, graph.assumed_links)
        work = np.minimum(_WORK_PER_SHARE * shares, _WORK_PER_LINK * graph.sizes["links"])
        cheap = np.flatnonzero((work <= _TRIAL_WORK) & (shares > _MIN_TRIED_PART * before))
        for at in cheap[:DEFAULT_ROWS].tolist():
            with contextlib.suppress(Refused), index.trial([LinkAdded(urls[at], target.url)], _TRIAL_WORK):
                gains[at] = graph.find_pages([target.key]).strength[0] - before


def _effort(weights: Array) -> Array:
    """The walks that a term of the divisor needs."""
    return np.minimum((weights / _DIVISOR_ERROR) ** 2, _MAX_EFFORT)
