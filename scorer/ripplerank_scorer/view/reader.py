"""Looking ratings up in the view, from any process, without ever waiting for the scorer."""

from collections.abc import Sequence
from pathlib import Path
from struct import Struct

import numpy as np

from ripplerank_ingest.identity import Page
from ripplerank_ingest.limits import MAX_URL_BYTES

from ..graph.attributes import PREFIXES, STATUS_WORDS, UNKNOWN, as_given
from ..native.columns import InMemory, State, map_file
from ..native.records import Array, field_names
from ..native.texts import pack
from .find import MAP_AGAIN, Lookup, ViewState, look_up
from .rating import Rating

_ANSWERS = Struct("=" + "".join(Lookup.dtype[name].char for name in field_names(Lookup)))


class View:
    """A reader of the view in one folder. Use it from one thread."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._view = State(ViewState, lambda _: InMemory())
        self._targets = np.empty(MAX_URL_BYTES, np.uint8)
        self._one = np.empty(1, Lookup.dtype)
        self._map()
        self.answers(self.question([]), 0)  # Loads the compiled code now, and not in the first lookup.

    def rating(self, url: str, page: Page) -> Rating:
        """The page's rating, under the address that it was asked for by."""
        self._fill(pack((page.key, page.domain)), self._one)
        return self._rating(url, page, _ANSWERS.unpack(self._one.tobytes()), 0)

    def ratings(self, urls: Sequence[str], pages: Sequence[Page]) -> list[Rating]:
        return self.decode(urls, pages, self.answers(self.question(pages), len(pages)))

    def ratings_of(self, pages: Sequence[Page]) -> list[Rating]:
        return self.ratings([page.url for page in pages], pages)

    @staticmethod
    def question(pages: Sequence[Page]) -> bytes:
        return pack([text for page in pages for text in (page.key, page.domain)])

    def answers(self, question: bytes, count: int) -> bytes:
        """Raw rows, which differ whenever the ratings do: a cheap way to watch many pages."""
        answers = np.empty(count, Lookup.dtype)
        self._fill(question, answers)
        return answers.tobytes()

    def decode(self, urls: Sequence[str], pages: Sequence[Page], answers: bytes) -> list[Rating]:
        """The ratings in the answers that were fetched last."""
        ratings, target_at = [], 0
        for url, page, answer in zip(urls, pages, _ANSWERS.iter_unpack(answers), strict=True):
            ratings.append(self._rating(url, page, answer, target_at))
            target_at += answer[-2]
        return ratings

    def _rating(self, url: str, page: Page, answer: tuple[int, ...], target_at: int) -> Rating:
        ur, dr, baseline, backlinks, internal, referring, site_referring, status, prefix, length, _ = answer
        target = None
        if length:
            target = PREFIXES[prefix] + self._targets[target_at : target_at + length].tobytes().decode()
        return Rating(
            url,
            page.domain,
            status != UNKNOWN,
            ur / 10,
            dr / 10,
            as_given(baseline) if baseline else None,
            backlinks,
            internal,
            referring,
            site_referring,
            STATUS_WORDS[status],
            target,
        )

    def _fill(self, question: bytes, answers: Array) -> None:
        while need := look_up(self._view.state, question, answers, self._targets):
            if need == MAP_AGAIN:
                self._map()
            else:
                self._targets = np.empty(4 * len(self._targets), np.uint8)

    def _map(self) -> None:
        clock = self._view["clock"]
        clock.attach(map_file(self._folder / "clock"))
        # Read before mapping the rest: a file that changes meanwhile then makes the next lookup map again.
        self._view.record["layout"] = clock.all["layout"][0]
        for name, column in self._view.columns.items():
            if not name.endswith("unsaved"):
                column.attach(map_file(self._folder / name))
        for table in ("page_names", "site_names"):
            self._view.record[table]["seed"] = clock.all["seed"][0]
