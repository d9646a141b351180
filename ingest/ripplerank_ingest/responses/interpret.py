"""What an HTTP response means for the link graph. The crawler and the WARC reader both ask here."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime
from http.client import responses as status_phrases
from itertools import islice
from typing import Literal

import msgspec
from multidict import MultiMapping

from ..destination import KnownPage
from ..events import Link, PageCrawled, PageDeleted, PageRedirected
from ..identity import BadUrl, Identity, Page
from ..limits import MAX_LINKS_PER_PAGE
from .bodies import Unreadable, decode
from .markup import MAX_CANONICALS, ROBOT_NAME, Markup, Text, join, read_markup

MAX_PAGE_BYTES = 16 * 1024 * 1024
REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})
OK_STATUSES = frozenset({200, 203})
PDF_TYPE = "application/pdf"
CUT_OFF = "the body was cut off"

_HTML_TYPES = frozenset({"text/html", "application/xhtml+xml", ""})
_HEADER_LINK = re.compile(r"<([^<>]*)>([^<]*)")
_REL_CANONICAL = re.compile(r"""(?i);\s*rel\s*=\s*["']?(?:[\w-]+ )*canonical\b""")
# In these rules a colon brings a value, as in "max-image-preview: none". Elsewhere it names a robot.
_RULE_WITH_VALUE = re.compile(r"(?<![a-z-])(?:max-[a-z-]++|unavailable_after)\s*+:\s*+[^,\s]*+")
_RULE_WORD = re.compile(r"(?<![\w-])([a-z][\w-]*+)(\s*+:)?")

PageEvent = PageCrawled | PageRedirected | PageDeleted
Kind = Literal["page", "alias", "file", "redirect", "respelled", "gone"]
"""An alias is HTML that names another page as its canonical; respelled, a redirect to the same page."""
Pages = Callable[[Sequence[str]], list[KnownPage | None]]
"""`Destination.pages`."""

decode_page_event: Callable[[bytes], PageEvent] = msgspec.json.Decoder(PageEvent).decode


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

    kind: Kind
    event: PageEvent | None
    leads: list[Lead]
    text: Text = Text()
    """Empty unless it was asked for, as it slows the parsing down."""


def has_links(status: int, headers: MultiMapping[str]) -> bool:
    """Whether `read_response` needs this response's body."""
    return status in OK_STATUSES and media_type(headers) in _HTML_TYPES


def media_type(headers: MultiMapping[str]) -> str:
    return headers.get("Content-Type", "").partition(";")[0].strip().lower()


def read_response(
    response: Response,
    identity: Identity,
    isolated: Callable[..., Markup],
    at: datetime | None = None,
    max_bytes: int = MAX_PAGE_BYTES,
    with_text: bool = False,
) -> Reading:
    """Turn a response into its event. Raises `Unreadable`, or `BadUrl` for the response's own address.

    The HTML is parsed through `isolated`, which is `Parsers.isolated`. All else takes linear time.
    """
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

    markup = Markup()
    html = has_links(response.status, response.headers)
    if html:
        content_type = response.headers.get("Content-Type", "")
        markup = isolated(read_markup, response.url, content_type, _html(response, max_bytes), with_text)
    rules = response.headers.getall("X-Robots-Tag", []) + markup.robots_rules
    links, leads = _links(markup, page, identity, nofollow=any(map(_says_nofollow, rules)))
    canonicals = [markup.refresh] if markup.refresh else [*_header_canonicals(response), *markup.canonicals]

    # Canonical tags that contradict each other are all ignored, as search engines ignore them.
    named = {tag.page.key: tag for url in canonicals if (tag := _lead(url, identity))}
    if len(named) == 1 and page.key not in named:
        [lead] = named.values()
        return Reading("alias", PageRedirected(page.url, lead.page.url, at=at), [lead, *leads])
    return Reading("page" if html else "file", PageCrawled(page.url, links, at=at), leads, markup.text)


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
    return decode(response.body, response.headers.get("Content-Encoding", ""), max_bytes)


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
    markup: Markup, source: Page, identity: Identity, *, nofollow: bool
) -> tuple[list[Link], list[Lead]]:
    """One link for each page that the document links to, and a lead for each URL variant."""
    links: dict[str, Link] = {}
    followed_keys = set()
    leads = []
    for url, rel, anchor, followed in markup.hyperlinks:
        lead = _lead(url, identity)
        if lead is None or (key := lead.page.key) == source.key:
            continue
        leads.append(lead)
        if nofollow and followed:
            rel, followed = f"{rel} nofollow" if rel else "nofollow", False
        link = links.get(key)
        if link is None or (followed and key not in followed_keys):
            links[key] = Link(lead.page.url, rel, anchor)
        elif link.anchor is None:
            link.anchor = anchor
        if followed:
            followed_keys.add(key)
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
    """Whether robots rules such as `noindex, nofollow` or `otherbot: none` take our links' votes away."""
    for_us = True
    for word, colon in _RULE_WORD.findall(_RULE_WITH_VALUE.sub("", rules.lower())):
        if colon:
            for_us = word in (ROBOT_NAME, "robots")
        elif for_us and word in ("nofollow", "none"):
            return True
    return False
