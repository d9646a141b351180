"""What reports compute with, loaded at its first use.

The command line reads the reports' declarations, and would take several times as long if it loaded numpy and numba.
So reports import those from here, and import the graph's types for the type checker only.
"""

import importlib
from typing import TYPE_CHECKING, Any


class _LazyModule:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        value = self.__dict__[attribute] = getattr(importlib.import_module(self._name), attribute)
        return value


if TYPE_CHECKING:
    import numpy as np

    from ... import model
else:
    np, model = _LazyModule("numpy"), _LazyModule("ripplerank_scorer.model")

type Array = np.ndarray[Any, Any]

__all__ = ["Array", "model", "np"]
