"""The model's constants, and the scale between a strength and a rating."""

import math

import numpy as np

from ..native.jit import Array, inline

DAMPING = 0.85
POINTS_PER_DECADE = 15
REACH_EXPONENT = 2 / 3
MOST_TENTHS = 1000
"""Ratings are kept as they are shown: in whole tenths of a point."""

_EDGES = 10 ** ((np.arange(MOST_TENTHS + 2) - 0.5) / (10 * POINTS_PER_DECADE))
_EDGES[0], _EDGES[-1] = -1e30, 1e30


@inline
def strength_of(rating: float) -> float:
    return float(10 ** (rating / POINTS_PER_DECADE))


@inline
def tenths_of(strength: float) -> int:
    return min(int(10 * POINTS_PER_DECADE * math.log10(max(strength, 1.0)) + 0.5), MOST_TENTHS)


@inline
def rounded_tenths(rating: float) -> int:
    return int(10 * rating + 0.5)


@inline
def strengths_shown_as(tenths: int) -> tuple[float, float]:
    return _EDGES[tenths], _EDGES[tenths + 1]


def ratings_of(strengths: Array) -> Array:
    """Ratings before rounding."""
    return np.minimum(POINTS_PER_DECADE * np.log10(np.maximum(strengths, 1.0)), 100.0)  # type: ignore[no-any-return]


def strengths_of(ratings: Array) -> Array:
    return 10 ** (ratings.astype(np.float64) / POINTS_PER_DECADE)
