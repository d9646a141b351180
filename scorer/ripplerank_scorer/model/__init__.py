"""Every formula of the ratings, once. `docs/ratings.md` explains them, and only the verifier restates them.

Compiled code calls them on numbers, and Python on numbers or numpy arrays.
"""

from .formulas import *  # noqa: F403
from .scale import *  # noqa: F403
