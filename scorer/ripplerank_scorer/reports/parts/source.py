"""What reports work with: the index, the model and numpy.

The command line reads the reports' declarations, and would take several times as long if it loaded numpy and numba.
So the modules here are loaded at their first use, and the types are aliases, which Python does not evaluate.
"""

import importlib
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Protocol


class _LazyModule:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        value = self.__dict__[attribute] = getattr(importlib.import_module(self._name), attribute)
        return value


if TYPE_CHECKING:
    import numpy as np

    from ripplerank_ingest.events import GraphEvent
    from ripplerank_ingest.identity import Identity

    from ... import model
    from ...graph.read import nodes, reader
    from ...history.losses import Losses
    from ...history.ratings import History
    from ...view.reader import View
else:
    np, model = _LazyModule("numpy"), _LazyModule("ripplerank_scorer.model")

__all__ = ["model", "np"]

type Array = np.ndarray[Any, Any]
type Pages = nodes.Pages
type Sites = nodes.Sites
type NamedPages = nodes.NamedPages
type StillValid = nodes.StillValid
type LinkKind = reader.LinkKind


class IndexReader(Protocol):
    """The index, as reports see it. Only a trial changes anything, and it takes that back."""

    identity: Identity
    reader: reader.GraphReader
    history: History
    losses: Losses

    @property
    def view(self) -> View: ...
    @property
    def today(self) -> int: ...
    def trial(
        self, events: Sequence[GraphEvent], max_work: int | None
    ) -> AbstractContextManager[dict[int, str]]: ...
