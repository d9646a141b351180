"""Reads an HTML document's hyperlinks, canonical address and robots rules."""

import re
import zlib
from itertools import filterfalse
from typing import NamedTuple
from urllib.parse import quote

import ada_url
import msgspec
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError
from w3lib.encoding import html_to_unicode

from ..events import is_followed
from ..limits import MAX_ANCHOR_CHARS, MAX_MESSAGE_BYTES, MAX_URL_BYTES
from .response import BadResponse

ROBOT_NAME = "ripplerank"
MAX_CANONICALS = 100

_INSTANT_REFRESH = re.compile(r"0++(?:\.\d*+)?\s*+[;,]\s*+(?:url\s*+=\s*+)?(.+)", re.I | re.S)
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_VARYING = re.compile(r"[\d/]")
_CANONICAL = "link[rel~=canonical i][href]"

Hyperlink = tuple[str, str | None, str | None, bool]
"""It holds the absolute address, `rel`, the anchor, and whether it is followed. A tuple is the quickest to pickle."""


class TextDigest(NamedTuple):
    """Sums up a page's distinct words. Words with a digit or a slash, such as ids, times and URLs, are left out."""

    chars: int = 0
    checksum: int = 0


class Markup(msgspec.Struct):
    hyperlinks: list[Hyperlink] = []
    canonicals: list[str] = []
    refresh: str | None = None
    robots_rules: list[str] = []
    text: TextDigest = TextDigest()


def read_markup(url: str, content_type: str, body: bytes, with_text: bool = False) -> Markup:
    """Parse a page, or raise `BadResponse`. Hostile HTML can take hours or gigabytes, so use a child process."""
    try:
        document = _Document(url, content_type, body)
        rules = document.meta("robots", ROBOT_NAME)
        markup = Markup(document.hyperlinks(), document.canonicals(), document.refresh(), rules)
        if with_text:
            markup.text = document.text()
        return markup
    except SelectolaxError:
        # Any text is valid HTML, so the parser fails only when it runs out of memory.
        raise MemoryError from None


class _Document:
    """An HTML response, decoded and parsed as a browser does with scripts turned off."""

    def __init__(self, url: str, content_type: str, body: bytes) -> None:
        self._encoding, self._text = html_to_unicode(content_type, body, url=url)
        self._tree = LexborHTMLParser(self._text)
        self._base = url
        # One search serves all the methods below: each search walks the whole tree.
        self._declarations = self._tree.css(f"base[href], meta[content], {_CANONICAL}")
        if bases := self._declared("base"):
            base = self.resolve(bases[0].attrs.sget("href")) or url
            # Links relative to an overlong base would be overlong too, after parsing it again for each.
            self._base = base if len(base) <= MAX_URL_BYTES else "about:blank"

    def resolve(self, href: str) -> str | None:
        """Return the absolute address that a browser would open for this attribute, or None if it is malformed."""
        if not href.isascii() and not self._encoding.startswith("utf"):
            # Browsers send the path in UTF-8, but the query in the document's own encoding.
            path, mark, query = href.partition("?")
            href = path + mark + _NON_ASCII.sub(self._escape, query)
        return join(self._base, href)

    def hyperlinks(self) -> list[Hyperlink]:
        """Return one link for each distinct `href`: the first that is followed, else the first.

        Its anchor is the first that is not empty.
        """
        found: dict[str, tuple[str | None, str | None, bool]] = {}
        for node in self._tree.css("a[href], area[href]"):
            attributes = node.attrs
            href = attributes.sget("href").partition("#")[0]
            rel, anchor, followed = found.get(href, (None, None, False))
            if not followed:
                this_rel = attributes.get("rel") or None
                followed = is_followed(this_rel)
                if followed or rel is None:
                    rel, anchor = this_rel, None
            found[href] = rel, anchor or _anchor(node), followed
        links, size = [], 0
        for href, link in found.items():
            if url := self.resolve(href):
                links.append((url, *link))
                # A long <base> can make a small page's addresses add up to gigabytes.
                size += len(url)
                if size > MAX_MESSAGE_BYTES:
                    raise BadResponse(f"its links add up to more than {MAX_MESSAGE_BYTES >> 20} MiB")
        return links

    def canonicals(self) -> list[str]:
        """Return the addresses in the canonical tags of the head. One in the body may be a visitor's comment."""
        tags = self._declared("link")
        if any(tag.parent is not None and tag.parent.tag != "head" for tag in tags):
            # A tracking pixel inside <noscript> ends the head early, unless scripts are on.
            tags = LexborHTMLParser(self._text, scripting=True).css(f"head > {_CANONICAL}")
        return [url for tag in tags[:MAX_CANONICALS] if (url := self.resolve(tag.attrs.sget("href")))]

    def refresh(self) -> str | None:
        """Return where a meta refresh without a delay leads, unless it is only for browsers without scripts."""
        for tag in self._declared("meta"):
            if (
                tag.attrs.sget("http-equiv").lower() == "refresh"
                and (tag.parent is None or tag.parent.tag != "noscript")
                and (match := _INSTANT_REFRESH.fullmatch(tag.attrs.sget("content").strip()))
            ):
                address = match[1]
                is_quoted = address[0] in "'\"" and address.endswith(address[0], 2)
                return self.resolve(address[1:-1] if is_quoted else address)
        return None

    def meta(self, *names: str) -> list[str]:
        """Return the contents of the meta tags with these lower-case names."""
        tags = self._declared("meta")
        return [tag.attrs.sget("content") for tag in tags if tag.attrs.sget("name").strip().lower() in names]

    def text(self) -> TextDigest:
        """Return the digest of the text. This removes the scripts and styles, so it must be called last."""
        self._tree.strip_tags(["script", "style"])
        words = " ".join(sorted(filterfalse(_VARYING.search, set(self._tree.text(separator=" ").split()))))
        return TextDigest(len(words), zlib.crc32(words.encode()))

    def _declared(self, name: str) -> list[LexborNode]:
        return [node for node in self._declarations if node.tag == name]

    def _escape(self, match: re.Match[str]) -> str:
        return quote(match[0], safe="", encoding=self._encoding, errors="xmlcharrefreplace")


def join(base: str, reference: str) -> str | None:
    """Return the absolute form of an address, or None if it is malformed."""
    try:
        return ada_url.join_url(base, reference)
    except ValueError:
        return None


def _anchor(node: LexborNode) -> str | None:
    words = node.text().split() or (node.css_first("[alt]") or node).attrs.sget("alt").split()
    return " ".join(words)[:MAX_ANCHOR_CHARS] or None
