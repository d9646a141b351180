"""The pages that sitemaps list: XML, indexes of them and plain text, gzipped or not."""

import asyncio
import io
from collections.abc import AsyncIterator, Callable
from xml.etree import ElementTree

from ..identity import BadUrl
from ..responses import OK_STATUSES, Unreadable, decoded_body, decompress, describe_status
from ..threads import in_thread
from .fetch import Fetcher
from .guard import PrivateAddress
from .robots import Disallowed, Robots

_MAX_BYTES = 50 * 2**20
"""The limit of the sitemap protocol."""
_MAX_SITEMAPS = 1000


class Sitemaps:
    """Reads each sitemap once."""

    def __init__(self, fetcher: Fetcher, robots: Robots, note: Callable[[str], None]) -> None:
        self._fetcher = fetcher
        self._robots = robots
        self._note = note
        self._seen: set[str] = set()

    async def pages(self, site_url: str) -> AsyncIterator[list[str]]:
        """The addresses in each sitemap of this address's origin."""
        waiting = await self._robots.sitemaps(site_url)
        for url in waiting:
            if url in self._seen or len(self._seen) >= _MAX_SITEMAPS:
                continue
            self._seen.add(url)
            try:
                pages, sitemaps = await self._read(url)
            except PrivateAddress:
                self._note(
                    f"The sitemap {url} was not read: it leads to a private address that was not named."
                )
            except (Unreadable, BadUrl) as error:
                self._note(f"The sitemap {url} was not read: {error}.")
            except Disallowed:
                pass
            else:
                waiting += sitemaps[:_MAX_SITEMAPS]
                yield pages

    async def _read(self, url: str) -> tuple[list[str], list[str]]:
        response = await self._fetcher.file(url, _MAX_BYTES, self._robots.check)
        if response.status in OK_STATUSES:
            parsed = in_thread(lambda: parse_sitemap(decoded_body(response, _MAX_BYTES)))
            return await asyncio.wrap_future(parsed)
        if response.status < 500 and url.endswith("/sitemap.xml"):
            # This address is only a guess, on most sites.
            return [], []
        raise Unreadable(describe_status(response.status))


def parse_sitemap(data: bytes) -> tuple[list[str], list[str]]:
    """The pages and the further sitemaps that a sitemap lists. Malformed XML counts up to the fault."""
    if data.startswith(b"\x1f\x8b"):
        data = decompress(data, "gzip", _MAX_BYTES)
    # Templates often leave a blank line before the XML declaration.
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if data.startswith(b"http"):
        return [line.strip() for line in data.decode(errors="replace").splitlines()], []
    found: dict[str, list[str]] = {"url": [], "sitemap": []}
    try:
        for _, element in ElementTree.iterparse(io.BytesIO(data)):
            if (addresses := found.get(element.tag.rpartition("}")[2])) is not None:
                if address := element.findtext("{*}loc", "").strip():
                    addresses.append(address)
                element.clear()
    except ElementTree.ParseError, ValueError, LookupError:
        pass
    return found["url"], found["sitemap"]
