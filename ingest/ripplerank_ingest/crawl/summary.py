"""The summary tells the user what a crawl did."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

SkipReason = Literal["robots", "private", "depth", "excluded"]
StopReason = Literal["max_pages", "max_seconds", "interrupted"]


class FailedPage(NamedTuple):
    url: str
    cause: str


@dataclass
class CrawlSummary:
    """The counts of a crawl, which are kept up to date while it runs."""

    live: list[str] = field(default_factory=list)
    """These HTML pages were read, and do not name another page as their canonical."""
    files: int = 0
    redirects: int = 0
    """Canonical tags count as redirects."""
    gone: int = 0
    failed: list[FailedPage] = field(default_factory=list)
    """These pages stay in the index as they were."""
    skipped: Counter[SkipReason] = field(default_factory=Counter)
    links_added: int = 0
    links_removed: int = 0
    visited: int = 0
    waiting: int = 0
    """This many pages were found and not visited yet."""
    stopped: StopReason | None = None
    """This says why the crawl ended before it ran out of pages."""
    missed: list[FailedPage] = field(default_factory=list)
    """These addresses were named by the user, and could not be crawled."""
    outages: dict[str, str] = field(default_factory=dict)
    """These hosts seem to be down, and each has a message. Their pages are also in `failed`."""
    notes: list[str] = field(default_factory=list)
    seconds: float = 0
