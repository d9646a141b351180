"""The settings say how far and how fast a crawl goes."""

import re
from dataclasses import dataclass
from importlib.metadata import version
from typing import Literal

Within = Literal["domain", "host", "folder"]


@dataclass(frozen=True, kw_only=True)
class CrawlSettings:
    within: Within = "domain"
    exclude: tuple[re.Pattern[str], ...] = ()
    max_pages: int = 10_000
    max_depth: int = 100
    """Depth counts links and redirects from a named address. Pages from sitemaps and the index are at depth 1."""
    max_seconds: float = 3600
    max_body_mib: float = 16
    timeout_seconds: float = 30
    """This limits one request, from connecting to the last byte."""
    requests_per_second: float = 5
    """This applies to each host. 0 lifts the limit, but not the crawl delay of robots.txt."""
    connections: int = 4
    """This applies to each host."""
    backoff_seconds: float = 1
    """This is the first pause after a 429 or 503 without a Retry-After header."""
    obey_robots: bool = True
    accept_loss: bool = False
    """Take the answers of a site even if it seems to be down."""
    user_agent: str = f"Mozilla/5.0 (compatible; Ripplerank/{version('ripplerank')})"

    @property
    def max_body_bytes(self) -> int:
        return int(self.max_body_mib * 2**20)
