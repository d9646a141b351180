"""A node holds the parts of a running service that request handlers use."""

from collections.abc import Callable, Coroutine
from pathlib import Path

import msgspec

from ripplerank_ingest.identity import BadUrl, Identity, Page
from ripplerank_scorer.channel.client import Scorer
from ripplerank_scorer.errors import Refused
from ripplerank_scorer.view.reader import View

from .access import Access
from .bodies import Bodies
from .intake import Intake
from .settings import ServiceSettings
from .watchers import Watchers

type MainTask = Callable[[Node, str], Coroutine[None, None, None]]
"""It is called with the service's URL once the index is loaded. The service stops when it returns."""


class BadAddress(msgspec.Struct):
    """Stands in the place of an address that is no page."""

    url: str
    error: str


class Node:
    def __init__(self, settings: ServiceSettings, scorer: Scorer) -> None:
        self.settings = settings
        self.scorer = scorer
        self.access = Access(settings)
        self.bodies = Bodies(settings.data)
        self.intake = Intake(scorer, settings.kafka)
        self.watchers = Watchers()
        self._opened: tuple[Identity, View] | None = None

    def open_view(self, folder: Path, suffix_list: str) -> None:
        self._opened = Identity(suffix_list), View(folder)

    @property
    def is_serving(self) -> bool:
        return self._opened is not None and self.scorer.alive

    @property
    def is_ready(self) -> bool:
        return self.is_serving and not self.why_stale()

    def why_stale(self) -> str | None:
        """Return the reason why the ratings may be stale, or None if they are current."""
        progress = self.scorer.progress
        if progress is None:
            return "the scorer is still loading its links; try again shortly"
        if self.scorer.is_stalled:
            return "the scorer is stalled; see the log"
        if progress.disk_full:
            return progress.disk_full
        return (
            None
            if progress.caught_up
            else "the scorer is still catching up with the topic; try again shortly"
        )

    def opened(self) -> tuple[Identity, View]:
        """Return the URL rules and the view. Raises `Refused` before the view opens and after the scorer stops."""
        if self._opened is None or not self.scorer.alive:
            state = "is still opening" if self.scorer.alive else "has stopped"
            raise Refused(f"the index {state}; try again shortly", 503)
        return self._opened

    def identify(self, urls: list[str]) -> tuple[list[str], list[Page], dict[int, BadAddress]]:
        """Return the valid addresses, their pages, and an error object for each other one by its position."""
        typed = self.opened()[0].typed
        good, pages, errors = [], [], {}
        for at, url in enumerate(urls):
            try:
                pages.append(typed(url))
                good.append(url)
            except BadUrl as error:
                errors[at] = BadAddress(url, str(error))
        return good, pages, errors
