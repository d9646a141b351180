"""This spider is Scrapy's side of the crawling benchmark. It writes each page's links, anchors and `nofollow`."""

from collections.abc import AsyncIterator, Iterator
from typing import Any
from urllib.parse import urljoin

import scrapy
from scrapy.http import HtmlResponse, Response
from scrapy.link import Link
from scrapy.linkextractors import LinkExtractor

_EXTRACTOR = LinkExtractor(deny_extensions=[], process_value=lambda url: url.partition("#")[0])


class LinksSpider(scrapy.Spider):  # type: ignore[misc]
    """Takes the arguments `site`, an address that ends in a slash, and `extractor`."""

    name = "links"
    site: str
    extractor: str
    custom_settings = {  # noqa: RUF012
        "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
        "DOWNLOAD_DELAY": 0,
        "ROBOTSTXT_OBEY": True,
        "COOKIES_ENABLED": False,
        "HTTPPROXY_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
    }

    async def start(self) -> AsyncIterator[scrapy.Request]:
        self._seen = {self.site}
        yield scrapy.Request(self.site)

    def parse(self, response: Response) -> Iterator[scrapy.Request | dict[str, Any]]:
        if not isinstance(response, HtmlResponse):
            return
        links = (
            _EXTRACTOR.extract_links(response) if self.extractor == "standard" else _links_from_tree(response)
        )
        yield {"url": response.url, "links": [(link.url, link.text, link.nofollow) for link in links]}
        for link in links:
            # Scrapy's own filter would drop the repeats too, but only after building a request for each.
            if link.url.startswith(self.site) and link.url not in self._seen:
                self._seen.add(link.url)
                yield scrapy.Request(link.url)


def _links_from_tree(response: HtmlResponse) -> list[Link]:
    """Read links straight from the lxml tree, and resolve each distinct address once."""
    links: dict[str, Link] = {}
    for element in response.selector.root.iter("a", "area"):
        href = element.get("href", "").partition("#")[0].strip()
        if href not in links:
            anchor, rel = "".join(element.itertext()), element.get("rel", "")
            links[href] = Link(urljoin(response.url, href), anchor, nofollow="nofollow" in rel)
    return [link for link in links.values() if link.url.startswith("http")]
