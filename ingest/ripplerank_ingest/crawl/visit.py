"""One page, and what its spellings have answered so far."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..identity import Page
from ..responses.interpret import Reading
from .summary import Skip

_MAX_SPELLINGS = 8
_MAX_TRIES = 16


@dataclass(slots=True, eq=False)
class Visit:
    """Spellings are tried until one answers 200. Only if none does may a redirect or a 404 stand."""

    page: Page
    depth: int
    found_on: str
    """The key of the page that first led here, or its own if none did."""
    untried: list[str] = field(default_factory=list)
    tried: list[str] = field(default_factory=list)
    waiting: bool = False
    requested: bool = False
    works: bool = False
    verdict: Reading | None = None
    """The first redirect to another page, else the first 404."""
    decisive_url: str = ""
    """The address that works, or else the one that gave the verdict."""
    answered: tuple[str, ...] = ()
    """The spellings that redirected or were gone, as the index would spell them."""
    failure: str | None = None
    in_doubt: bool = False
    """A spelling failed on an origin that is up, so it may be the one that works."""
    skip: Skip | None = None

    @property
    def is_unanswered(self) -> bool:
        """Whether the page failed or was not reached, and was not left out on purpose."""
        return not (self.works or self.skip) and (self.in_doubt or bool(self.untried) or not self.verdict)

    def add(self, url: str) -> None:
        spellings = self.tried + self.untried
        if url not in spellings and len(spellings) < _MAX_SPELLINGS:
            self.untried.append(url)

    def prefer(self, urls: Iterable[str]) -> None:
        """Try these next, unless they have been tried."""
        self.untried = [url for url in dict.fromkeys([*urls, *self.untried]) if url not in self.tried]

    def done_with(self, url: str) -> None:
        self.untried.remove(url)
        self.tried.append(url)

    def failed(self, cause: str, *, origin_is_up: bool) -> None:
        if self.failure is None or (origin_is_up and not self.in_doubt):
            self.failure = cause
        self.in_doubt |= origin_is_up

    def read(self, url: str, spelling: Page, reading: Reading) -> None:
        if reading.kind in ("page", "alias", "file"):
            self.works, self.decisive_url = True, url
            self.untried.clear()
            return
        self.answered += (spelling.url,)
        if reading.kind == "respelled":
            if len(self.tried) < _MAX_TRIES:
                self.prefer([reading.leads[0].url])
            else:
                self.failed("a redirect loop", origin_is_up=True)
        elif self.verdict is None or (self.verdict.kind, reading.kind) == ("gone", "redirect"):
            self.verdict, self.decisive_url = reading, url
