"""What a crawl did."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Skip = Literal["robots", "private", "depth", "excluded"]
Stop = Literal["max_pages", "max_seconds", "interrupted"]


class Failure(NamedTuple):
    url: str
    cause: str


@dataclass
class Summary:
    """It is kept up to date while the crawl runs."""

    live: list[str] = field(default_factory=list)
    """The HTML pages that were read, but for those that name another as their canonical."""
    files: int = 0
    redirects: int = 0
    """Canonical tags included."""
    gone: int = 0
    failed: list[Failure] = field(default_factory=list)
    """Pages that stay in the index as they were."""
    skipped: Counter[Skip] = field(default_factory=Counter)
    links_added: int = 0
    links_removed: int = 0
    visited: int = 0
    waiting: int = 0
    """Pages that were found and not visited yet."""
    stopped: Stop | None = None
    """Why the crawl ended before it ran out of pages."""
    missed: list[Failure] = field(default_factory=list)
    """The named addresses that could not be crawled."""
    outages: dict[str, str] = field(default_factory=dict)
    """The hosts that seem to be down, each with what was seen. Their pages are among the failed."""
    notes: list[str] = field(default_factory=list)
    seconds: float = 0
