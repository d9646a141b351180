"""Fetches the sitemaps of a site, and those that they list."""

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field

from ..identity import BadUrl
from ..responses.parsers import Parsers
from ..responses.response import BadResponse
from .fetch import Fetcher
from .guard import PrivateAddress
from .robots import Disallowed, Robots
from .sitemap_formats import MAX_SITEMAP_BYTES, parse_sitemap

_MAX_SITEMAPS = 1000
_PRIVATE = "it leads to a private address that was not named"


@dataclass
class Sitemaps:
    """Reads each sitemap once."""

    _fetcher: Fetcher
    _robots: Robots
    _parsers: Parsers
    _note: Callable[[str], None]
    _seen: set[str] = field(default_factory=set)

    async def pages(self, site_url: str) -> AsyncIterator[list[str]]:
        """Yield the addresses in each sitemap of this address's origin."""
        waiting = await self._robots.sitemaps(site_url)
        for url in waiting:
            if url in self._seen or len(self._seen) >= _MAX_SITEMAPS:
                continue
            self._seen.add(url)
            try:
                pages, sitemaps = await self._read(url)
            except (BadResponse, BadUrl, PrivateAddress) as error:
                cause = _PRIVATE if isinstance(error, PrivateAddress) else error
                self._note(f"The sitemap {url} was not read: {cause}.")
            except Disallowed:
                pass
            else:
                waiting += sitemaps[:_MAX_SITEMAPS]
                yield pages

    async def _read(self, url: str) -> tuple[list[str], list[str]]:
        response = await self._fetcher.file(url, MAX_SITEMAP_BYTES, self._robots.check)
        if response.is_ok():
            parsed = self._parsers.submit(
                lambda: self._parsers.isolated(parse_sitemap, response.decoded_body(MAX_SITEMAP_BYTES))
            )
            return await asyncio.wrap_future(parsed)
        if response.status < 500 and url.endswith("/sitemap.xml"):
            # This address is only a guess, on most sites.
            return [], []
        raise response.status_error()
