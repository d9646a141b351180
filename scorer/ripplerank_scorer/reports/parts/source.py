"""The index, as reports see it."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ripplerank_ingest.events import GraphEvent
    from ripplerank_ingest.identity import Identity

    from ...graph.read.reader import GraphReader
    from ...history.losses import Losses
    from ...history.ratings import History
    from ...view.reader import View


class IndexReader(Protocol):
    """Only a trial changes anything, and it takes that back."""

    identity: Identity
    reader: GraphReader
    history: History
    losses: Losses

    @property
    def view(self) -> View: ...
    @property
    def today(self) -> int: ...
    def trial(
        self, events: Sequence[GraphEvent], max_work: int | None = None
    ) -> AbstractContextManager[dict[int, str]]: ...
