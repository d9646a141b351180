"""How strength enters a node, and what the node passes on."""

import numpy as np

from ..native.jit import choose, formula
from .scale import Numbers, strength_of, to_tenths

DAMPING = 0.85
REACH_EXPONENT = 2 / 3


@formula
def floor_of(baseline: Numbers) -> Numbers:
    """The least strength of a domain. No baseline is a baseline of 0."""
    return strength_of(baseline)


@formula
def reach_of(baseline: Numbers) -> Numbers:
    """Stands for the links to and from a large site that the index has not seen."""
    return floor_of(baseline) ** REACH_EXPONENT


@formula
def base_of(is_home: Numbers, reach: Numbers) -> Numbers:
    """The strength of a page that nothing links to."""
    return choose(is_home, reach, 1.0)


@formula
def unlinked_page_tenths(is_home: Numbers, baseline: Numbers) -> Numbers:
    """The UR of a page that has only its base, as any page has that the index lacks."""
    return to_tenths(choose(is_home, REACH_EXPONENT * np.float64(baseline), 0.0))


@formula
def unlinked_site_tenths(baseline: Numbers) -> Numbers:
    """The DR of a site that has only its floor."""
    return to_tenths(baseline)


@formula
def domain_strength(floor: Numbers, earned: Numbers) -> Numbers:
    """`earned` is 1 plus the votes and handovers that the domain gets."""
    return np.maximum(floor, earned)


@formula
def vote_rate(linked_domains: Numbers, reach: Numbers, has_moved: Numbers, assumed_links: int) -> Numbers:
    """A domain's vote is this times its strength."""
    return choose(has_moved, 0.0, DAMPING / np.maximum(linked_domains, assumed_links * reach))


@formula
def share_rate(links: Numbers, is_redirect: Numbers, assumed_links: int) -> tuple[Numbers, Numbers]:
    """A page's share is the first of these, times its strength less the second."""
    spread = choose(is_redirect, 1, np.maximum(links, assumed_links))
    return DAMPING / spread, choose(is_redirect, 1.0, 0.0)


@formula
def share_of(strength: Numbers, links: Numbers, is_redirect: Numbers, assumed_links: int) -> Numbers:
    """What a page passes along each followed link."""
    rate, kept = share_rate(links, is_redirect, assumed_links)
    return rate * (strength - kept)


@formula
def handover_of(strength: Numbers) -> Numbers:
    """What a redirect, or a domain that has moved, passes on. It keeps its own 1, and so creates nothing."""
    return share_of(strength, 1, True, 1)


@formula
def strength_behind_handover(handover: Numbers) -> Numbers:
    rate, kept = share_rate(1, True, 1)
    return kept + handover / rate


@formula
def referral(vote: Numbers, cap: Numbers, shares: Numbers) -> Numbers:
    """What a domain passes to a page, given the shares of its pages that link there. `cap` is its strength."""
    return np.minimum(cap, vote + shares)
