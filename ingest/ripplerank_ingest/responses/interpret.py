"""Decides what an HTTP response means for the link graph."""

import re
from collections.abc import Callable, Collection, Iterable
from datetime import datetime
from itertools import islice
from typing import Literal

import msgspec

from ..destination import KnownPage
from ..events import Link, PageCrawled, PageDeleted, PageRedirected
from ..identity import BadUrl, Identity, Page
from ..limits import MAX_LINKS_PER_PAGE
from .markup import MAX_CANONICALS, ROBOT_NAME, Markup, TextDigest, join, read_markup
from .response import CUT_OFF, MAX_PAGE_BYTES, BadResponse, Response

_FRAMING_HEADERS = ("Content-Length", "Transfer-Encoding", "Content-Encoding")
_HEADER_LINK = re.compile(r"<([^<>]*)>([^<]*)")
_REL_CANONICAL = re.compile(r"""(?i);\s*rel\s*=\s*["']?(?:[\w-]+ )*canonical\b""")
# In these rules a colon comes before a value, as in "max-image-preview: none". Elsewhere it names a robot.
_RULE_WITH_VALUE = re.compile(r"(?<![a-z-])(?:max-[a-z-]++|unavailable_after)\s*+:\s*+[^,\s]*+")
_RULE_WORD = re.compile(r"(?<![\w-])([a-z][\w-]*+)(\s*+:)?")

PageEvent = PageCrawled | PageRedirected | PageDeleted
ResultKind = Literal["page", "canonical", "file", "redirect", "same_page", "gone"]
"""A "canonical" page names another page as its canonical. "same_page" is a redirect to another URL variant."""

decode_page_event: Callable[[bytes], PageEvent] = msgspec.json.Decoder(PageEvent).decode


class FoundUrl(msgspec.Struct, gc=False):
    """Holds a page that a response points to, and the exact address that it gave."""

    page: Page
    url: str


class PageResult(msgspec.Struct):
    """Holds what one response says about its page."""

    kind: ResultKind
    event: PageEvent | None
    found_urls: list[FoundUrl]
    text: TextDigest = TextDigest()
    """It is empty unless it was asked for, since it slows the parsing down."""


def read_response(
    response: Response,
    identity: Identity,
    isolated: Callable[..., Markup],
    at: datetime | None = None,
    max_bytes: int = MAX_PAGE_BYTES,
    with_text: bool = False,
) -> PageResult:
    """Turn a response into its event. Raises `BadResponse`, or `BadUrl` for the response's own address.

    The HTML is parsed through `isolated`, which is `Parsers.isolated`. All else takes linear time.
    """
    page = identity.page(response.url)
    if response.status in (404, 410):
        return PageResult("gone", PageDeleted(page.url, at=at), [])
    if response.is_redirect():
        found = redirect_target(response, identity)
        if found.page.key == page.key:
            return PageResult("same_page", None, [found])
        return PageResult("redirect", PageRedirected(page.url, found.page.url, at=at), [found])
    if not response.is_ok():
        raise response.status_error()

    markup = Markup()
    if response.has_links():
        content_type = response.headers.get("Content-Type", "")
        markup = isolated(read_markup, response.url, content_type, _html(response, max_bytes), with_text)
    rules = response.headers.getall("X-Robots-Tag", []) + markup.robots_rules
    links, found_urls = _links(markup, page, identity, nofollow=any(map(_says_nofollow, rules)))
    canonicals = [markup.refresh] if markup.refresh else [*_header_canonicals(response), *markup.canonicals]

    # Canonical tags that contradict each other are all ignored, as search engines ignore them.
    named = {tag.page.key: tag for url in canonicals if (tag := _found_url(url, identity))}
    if len(named) == 1 and page.key not in named:
        [found] = named.values()
        return PageResult("canonical", PageRedirected(page.url, found.page.url, at=at), [found, *found_urls])
    kind: ResultKind = "page" if response.has_links() else "file"
    return PageResult(kind, PageCrawled(page.url, links, at=at), found_urls, markup.text)


def redirect_target(response: Response, identity: Identity) -> FoundUrl:
    """Return where a redirect leads. Raises `BadResponse` if that is not a web page."""
    location = response.headers.get("Location")
    if location is None or (found := _found_url(_join_header(response.url, location), identity)) is None:
        raise BadResponse("a redirect to no web address")
    return found


def would_erase_links(known: KnownPage | None, answered: Collection[str]) -> bool:
    """Return whether the index has links from a URL variant of the page that is not among those that answered."""
    return known is not None and bool(known.links) and known.url not in answered


def _html(response: Response, max_bytes: int) -> bytes:
    body = response.decoded_body(max_bytes)
    if not any(name in response.headers for name in _FRAMING_HEADERS):
        # Such a body ends when the connection does, so only the markup can show that all of it came.
        lower = body.lower()
        if b"<html" in lower and b"</html" not in lower and b"</body" not in lower:
            raise BadResponse(CUT_OFF)
    return body


def _links(
    markup: Markup, source: Page, identity: Identity, *, nofollow: bool
) -> tuple[list[Link], list[FoundUrl]]:
    """Return one link for each page that the document links to, and every URL variant that it uses."""
    links: dict[str, Link] = {}
    followed_keys = set()
    found_urls = []
    for url, rel, anchor, followed in markup.hyperlinks:
        found = _found_url(url, identity)
        if found is None or (key := found.page.key) == source.key:
            continue
        found_urls.append(found)
        if nofollow and followed:
            rel, followed = f"{rel} nofollow" if rel else "nofollow", False
        link = links.get(key)
        if link is None or (followed and key not in followed_keys):
            links[key] = Link(found.page.url, rel, anchor)
        elif link.anchor is None:
            link.anchor = anchor
        if followed:
            followed_keys.add(key)
        if len(links) > MAX_LINKS_PER_PAGE:
            raise BadResponse(f"it has more than {MAX_LINKS_PER_PAGE:,} links")
    return list(links.values()), found_urls


def _found_url(url: str | None, identity: Identity) -> FoundUrl | None:
    try:
        return FoundUrl(identity.page(url), url.partition("#")[0]) if url else None
    except BadUrl:
        return None


def _join_header(base: str, reference: str) -> str | None:
    """Resolve an address from a header, whose bytes outside UTF-8 stand as surrogate escapes."""
    return join(base, re.sub("[\udc80-\udcff]", lambda match: f"%{ord(match[0]) & 0xFF:02X}", reference))


def _header_canonicals(response: Response) -> Iterable[str]:
    references = (
        reference
        for header in response.headers.getall("Link", [])
        for reference, parameters in _HEADER_LINK.findall(header)
        if _REL_CANONICAL.search(parameters)
    )
    for reference in islice(references, MAX_CANONICALS):
        if url := _join_header(response.url, reference):
            yield url


def _says_nofollow(rules: str) -> bool:
    """Return whether robots rules such as `noindex, nofollow` or `otherbot: none` make the links unfollowed."""
    for_us = True
    for word, colon in _RULE_WORD.findall(_RULE_WITH_VALUE.sub("", rules.lower())):
        if colon:
            for_us = word in (ROBOT_NAME, "robots")
        elif for_us and word in ("nofollow", "none"):
            return True
    return False
