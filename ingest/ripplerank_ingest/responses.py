"""What an HTTP response means for the link graph. The crawler and the WARC reader both ask here."""

import mmap
import re
from collections.abc import Collection, Iterable
from datetime import datetime
from http.client import responses as status_phrases
from typing import Literal

import cramjam
import msgspec
from multidict import MultiMapping

from .destination import KnownPage
from .events import Link, PageCrawled, PageDeleted, PageRedirected, is_followed
from .identity import BadUrl, Identity, Page
from .limits import MAX_LINKS_PER_PAGE, MAX_MESSAGE_BYTES
from .markup import Document, join

ROBOT_NAME = "ripplerank"
MAX_PAGE_BYTES = 16 * 1024 * 1024
MAX_PARSE_SECONDS = 30
REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})
OK_STATUSES = frozenset({200, 203})
CUT_OFF = "the body was cut off"

_DECOMPRESSORS = {
    "gzip": cramjam.gzip.decompress_into,
    "x-gzip": cramjam.gzip.decompress_into,
    "deflate": cramjam.zlib.decompress_into,
    "br": cramjam.brotli.decompress_into,
    "zstd": cramjam.zstd.decompress_into,
}
_HTML_TYPES = frozenset({"text/html", "application/xhtml+xml", ""})
_HEADER_LINK = re.compile(r"<([^<>]*)>([^<]*)")
_REL_CANONICAL = re.compile(r"""(?i);\s*rel\s*=\s*["']?(?:[\w-]+ )*canonical\b""")
# In these rules a colon brings a value, as in "max-image-preview: none". Elsewhere it names a robot.
_RULE_WITH_VALUE = re.compile(r"(?:max-[a-z-]+|unavailable_after)\s*:\s*[^,\s]*(?:[^,]*\d\d:\d\d[^,]*)?")
_RULE_WORD = re.compile(r"([a-z][\w-]*)(\s*:)?")

PageEvent = PageCrawled | PageRedirected | PageDeleted


class Unreadable(Exception):
    """No answer that says what the page is now, so the page must stay as it was. The message is the cause."""


class Response(msgspec.Struct):
    """A whole HTTP response. The body is as it was sent, so it may be compressed."""

    url: str
    status: int
    headers: MultiMapping[str]
    body: bytes


class Lead(msgspec.Struct, gc=False):
    """A page that a response points to, and the exact address that it gave."""

    page: Page
    url: str


class Reading(msgspec.Struct):
    """The meaning of one response."""

    kind: Literal["page", "alias", "file", "redirect", "respelled", "gone"]
    """An alias is HTML that names another page as its canonical; respelled, a redirect to the same page."""
    event: PageEvent | None
    leads: list[Lead]


def has_links(status: int, headers: MultiMapping[str]) -> bool:
    """Whether `read_response` needs this response's body."""
    return status in OK_STATUSES and media_type(headers) in _HTML_TYPES


def media_type(headers: MultiMapping[str]) -> str:
    return headers.get("Content-Type", "").partition(";")[0].strip().lower()


def read_response(
    response: Response, identity: Identity, at: datetime | None = None, max_bytes: int = MAX_PAGE_BYTES
) -> Reading:
    """Turn a response into its event. Raises `Unreadable`, or `BadUrl` for the response's own address."""
    page = identity.page(response.url)
    if response.status in (404, 410):
        return Reading("gone", PageDeleted(page.url, at=at), [])
    if response.status in REDIRECT_STATUSES:
        lead = redirect_target(response, identity)
        if lead.page.key == page.key:
            return Reading("respelled", None, [lead])
        return Reading("redirect", PageRedirected(page.url, lead.page.url, at=at), [lead])
    if response.status not in OK_STATUSES:
        raise Unreadable(describe_status(response.status))

    canonicals = list(_header_canonicals(response))
    links: list[Link] = []
    leads: list[Lead] = []
    html = has_links(response.status, response.headers)
    if html:
        document = Document(
            response.url, response.headers.get("Content-Type", ""), _html(response, max_bytes)
        )
        rules = response.headers.getall("X-Robots-Tag", []) + document.meta("robots", ROBOT_NAME)
        links, leads = _links(document, page, identity, nofollow=any(map(_says_nofollow, rules)))
        canonicals = [refresh] if (refresh := document.refresh()) else canonicals + document.canonicals()

    # Canonical tags that contradict each other are all ignored, as search engines ignore them.
    named = {tag.page.key: tag for url in canonicals if (tag := _lead(url, identity))}
    if len(named) == 1 and page.key not in named:
        [lead] = named.values()
        return Reading("alias", PageRedirected(page.url, lead.page.url, at=at), [lead, *leads])
    return Reading("page" if html else "file", PageCrawled(page.url, links, at=at), leads)


def redirect_target(response: Response, identity: Identity) -> Lead:
    """Where a redirect leads. Raises `Unreadable` if that is no web page."""
    location = response.headers.get("Location")
    if location is None or (lead := _lead(_join_header(response.url, location), identity)) is None:
        raise Unreadable("a redirect to no web address")
    return lead


def would_wipe(known: KnownPage | None, answered: Collection[str]) -> bool:
    """Whether the index has links from a spelling of the page that is not among those that answered."""
    return known is not None and bool(known.links) and known.url not in answered


def decoded_body(response: Response, max_bytes: int) -> bytes:
    """The body with its content encodings undone. Raises `Unreadable`."""
    body = response.body
    for coding in reversed(response.headers.get("Content-Encoding", "").lower().split(",")):
        body = decompress(body, coding.strip(), max_bytes)
    return body


def decompress(data: bytes, coding: str, max_bytes: int) -> bytes:
    """Undo one content encoding, if it is one. Raises `Unreadable` for data that is cut off or too large.

    HTTP clients return the first part of a cut-off gzip stream without a word, and that would remove links.
    """
    if coding not in _DECOMPRESSORS:
        return data
    # Only the part of an anonymous map that is written takes memory.
    with mmap.mmap(-1, max_bytes) as buffer:
        try:
            return buffer[: _DECOMPRESSORS[coding](data, buffer)]
        except cramjam.DecompressionError as error:
            if "whole buffer" in str(error):
                raise too_large(max_bytes) from None
            raise Unreadable("the compressed body was damaged or cut off") from None


def too_large(max_bytes: int) -> Unreadable:
    return Unreadable(f"the body is larger than {max_bytes / 2**20:g} MiB")


def too_slow(max_seconds: float) -> Unreadable:
    return Unreadable(f"its HTML took more than {max_seconds} s to parse")


def describe_status(status: int) -> str:
    return f"HTTP {status} {status_phrases.get(status, '')}".strip()


def _html(response: Response, max_bytes: int) -> bytes:
    body = decoded_body(response, max_bytes)
    if not any(
        name in response.headers for name in ("Content-Length", "Transfer-Encoding", "Content-Encoding")
    ):
        # Such a body ends when the connection does, so only the markup can show that all of it came.
        lower = body.lower()
        if b"<html" in lower and b"</html" not in lower and b"</body" not in lower:
            raise Unreadable(CUT_OFF)
    return body


def _links(
    document: Document, source: Page, identity: Identity, *, nofollow: bool
) -> tuple[list[Link], list[Lead]]:
    """One link for each page that the document links to, and a lead for each spelling."""
    links: dict[str, Link] = {}
    leads = []
    size = 0
    for hyperlink in document.hyperlinks():
        lead = _lead(document.resolve(hyperlink.href), identity)
        if lead is None or lead.page.key == source.key:
            continue
        leads.append(lead)
        rel = hyperlink.rel
        if nofollow and is_followed(rel):
            rel = f"{rel} nofollow" if rel else "nofollow"
        link = links.get(lead.page.key)
        if link is None or (is_followed(rel) and not is_followed(link.rel)):
            links[lead.page.key] = Link(lead.page.url, rel, hyperlink.anchor)
        elif link.anchor is None:
            link.anchor = hyperlink.anchor
        # A long <base> can make a small page's addresses add up to gigabytes.
        size += len(lead.url)
        if size > MAX_MESSAGE_BYTES:
            raise Unreadable(f"its links add up to more than {MAX_MESSAGE_BYTES >> 20} MiB")
        if len(links) > MAX_LINKS_PER_PAGE:
            raise Unreadable(f"it has more than {MAX_LINKS_PER_PAGE:,} links")
    return list(links.values()), leads


def _lead(url: str | None, identity: Identity) -> Lead | None:
    try:
        return Lead(identity.page(url), url.partition("#")[0]) if url else None
    except BadUrl:
        return None


def _join_header(base: str, reference: str) -> str | None:
    """Resolve an address from a header, whose bytes outside UTF-8 stand as surrogate escapes."""
    return join(base, re.sub("[\udc80-\udcff]", lambda match: f"%{ord(match[0]) & 0xFF:02X}", reference))


def _header_canonicals(response: Response) -> Iterable[str]:
    for header in response.headers.getall("Link", []):
        for reference, parameters in _HEADER_LINK.findall(header):
            if _REL_CANONICAL.search(parameters) and (url := _join_header(response.url, reference)):
                yield url


def _says_nofollow(rules: str) -> bool:
    """Whether robots rules such as `noindex, nofollow` or `otherbot: none` take our links' votes away."""
    for_us = True
    for word, colon in _RULE_WORD.findall(_RULE_WITH_VALUE.sub("", rules[:1000].lower())):
        if colon:
            for_us = word in (ROBOT_NAME, "robots")
        elif for_us and word in ("nofollow", "none"):
            return True
    return False
