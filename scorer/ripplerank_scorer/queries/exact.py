"""The ratings by another method: plain iteration of the formulas from nothing, over flat lists of links.

It restates the formulas and uses none of the push kernel's bookkeeping, so it can check both the model and the kernel.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..model.formulas import DAMPING, REACH_EXPONENT
from ..model.scale import POINTS_PER_DECADE
from ..native.jit import kernel
from ..native.records import Array

# What is left then misjudges each node's own 1 by a hundred-thousandth, or under a thousandth of a point.
_ABSOLUTE, _RELATIVE = 1e-5, 1e-9


@dataclass(frozen=True)
class Web:
    """Followed links by their ends, and an entry for each page or domain in the other arrays."""

    sources: Array
    targets: Array
    link_counts: Array
    """Unfollowed links included."""
    domains: Array
    is_home: Array
    is_redirect: Array
    baselines: Array
    assumed_links: int


def solve(web: Web) -> tuple[Array, Array]:
    """The ratings of the pages, and of the domains, before rounding."""
    page_count, domain_count = len(web.domains), len(web.baselines)
    external = web.domains[web.sources] != web.domains[web.targets]
    inner = web.sources[~external], web.targets[~external]
    senders, receivers = web.sources[external], web.targets[external]
    owners, referred, referral_of_link = _distinct(web.domains[senders], receivers)
    voters, voted, _ = _distinct(owners, web.domains[referred])

    floors: Array = 10 ** (web.baselines.astype(float) / POINTS_PER_DECADE)
    reaches = floors**REACH_EXPONENT
    moves = web.is_home[senders] & web.is_redirect[senders]
    moved = web.domains[senders[moves]], web.domains[receivers[moves]]
    rates = DAMPING / np.maximum(np.bincount(voters, minlength=domain_count), web.assumed_links * reaches)
    rates[moved[0]] = 0

    def domains_step(strengths: Array) -> Array:
        sums = _carry(voters, voted, rates * strengths, np.ones(domain_count))
        return np.maximum(floors, _carry(*moved, DAMPING * (strengths - 1), sums))

    domain_strengths = _fixed_point(domains_step, floors)
    votes, caps = (rates * domain_strengths)[owners], domain_strengths[owners]
    bases = np.ones(page_count)
    bases[web.is_home] = reaches[web.domains[web.is_home]]
    divisors = np.where(web.is_redirect, 1, np.maximum(web.link_counts, web.assumed_links))

    def pages_step(strengths: Array) -> Array:
        shares = DAMPING * (strengths - web.is_redirect) / divisors
        referrals = np.minimum(caps, _carry(senders, referral_of_link, shares, votes.copy()))
        return _carry(*inner, shares, bases + np.bincount(referred, referrals, page_count))

    return _ratings(_fixed_point(pages_step, bases)), _ratings(domain_strengths)


def _ratings(strengths: Array) -> Array:
    ratings: Array = np.clip(POINTS_PER_DECADE * np.log10(np.maximum(strengths, 1)), 0, 100)
    return ratings


def _distinct(left: Array, right: Array) -> tuple[Array, Array, Array]:
    """The distinct pairs, and which of them each given pair is."""
    pairs, places = np.unique(left.astype(np.int64) << 32 | right, return_inverse=True)
    return (pairs >> 32).astype(np.int32), pairs.astype(np.int32), places.astype(np.int32)


def _fixed_point(step: Callable[[Array], Array], strengths: Array) -> Array:
    while True:
        before, strengths = strengths, step(strengths)
        if (abs(strengths - before) <= _ABSOLUTE + _RELATIVE * strengths).all():
            return strengths


def _carry(sources: Array, targets: Array, values: Array, sums: Array) -> Array:
    _add_along(sources, targets, values, sums)
    return sums


@kernel
def _add_along(sources: Array, targets: Array, values: Array, sums: Array) -> None:
    for link in range(len(sources)):
        sums[targets[link]] += values[sources[link]]
