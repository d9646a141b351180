"""Tracks what the URL variants of one page have answered so far."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..identity import Page
from ..responses.interpret import PageResult
from .summary import SkipReason

_MAX_URL_VARIANTS = 8
_MAX_TRIES = 16


@dataclass(slots=True, eq=False)
class Visit:
    """URL variants are tried until one answers 200. A redirect or a 404 counts only if none does."""

    page: Page
    depth: int
    found_on: str
    """This is the key of the page that first led here, or the page's own key if none did."""
    untried: list[str] = field(default_factory=list)
    tried: list[str] = field(default_factory=list)
    waiting: bool = False
    requested: bool = False
    works: bool = False
    verdict: PageResult | None = None
    """This is the first redirect to another page, or else the first 404."""
    pdf: PageResult | None = None
    """The page is a PDF. This is reported at the end, unless the index has links for it."""
    decisive_url: str = ""
    """This is the address that works, or else the one that gave the verdict."""
    answered: tuple[str, ...] = ()
    """These URL variants redirected or were gone. They are in the form that the index stores."""
    failure: str | None = None
    in_doubt: bool = False
    """A URL variant failed on an origin that is up, so it may be the one that works."""
    skip: SkipReason | None = None

    @property
    def is_unanswered(self) -> bool:
        """Return whether the page failed or was not reached, and was not left out on purpose."""
        return not (self.works or self.skip) and (self.in_doubt or bool(self.untried) or not self.verdict)

    def add(self, url: str) -> None:
        variants = self.tried + self.untried
        if url not in variants and len(variants) < _MAX_URL_VARIANTS:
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

    def read(self, url: str, variant: Page, result: PageResult) -> None:
        if result.kind in ("page", "canonical", "file"):
            self.works, self.decisive_url = True, url
            self.untried.clear()
            return
        self.answered += (variant.url,)
        if result.kind == "same_page":
            if len(self.tried) < _MAX_TRIES:
                self.prefer([result.found_urls[0].url])
            else:
                self.failed("a redirect loop", origin_is_up=True)
        elif self.verdict is None or (self.verdict.kind, result.kind) == ("gone", "redirect"):
            self.verdict, self.decisive_url = result, url
