"""The scale between a strength and a rating. Ratings are kept as they are shown: in whole tenths of a point."""

from typing import Any

import numpy as np

from ..native.jit import formula

type Numbers = Any
"""One number, or a numpy array of them."""

POINTS_PER_DECADE = 15
MAX_TENTHS = 1000


@formula
def strength_of(rating: Numbers) -> Numbers:
    return 10 ** (np.float64(rating) / POINTS_PER_DECADE)


@formula
def rating_of(strength: Numbers) -> Numbers:
    """The rating before it is rounded."""
    return np.minimum(POINTS_PER_DECADE * np.log10(np.maximum(strength, 1.0)), MAX_TENTHS / 10)


@formula
def to_tenths(rating: Numbers) -> Numbers:
    return np.int64(10 * np.float64(rating) + 0.5)


_EDGES = strength_of((np.arange(MAX_TENTHS + 2) - 0.5) / 10)
_EDGES[0], _EDGES[-1] = -1e30, 1e30


@formula
def strengths_shown_as(tenths: Numbers) -> tuple[Numbers, Numbers]:
    """The range of the strengths that round to this rating."""
    return _EDGES[tenths], _EDGES[tenths + 1]
