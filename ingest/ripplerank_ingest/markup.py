"""What an HTML document says about links: its hyperlinks, its canonical address and its robots rules."""

import re
from urllib.parse import quote

import ada_url
import msgspec
from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from .events import is_followed
from .limits import MAX_ANCHOR_CHARS, MAX_URL_BYTES

_INSTANT_REFRESH = re.compile(r"""\s*0+(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?(['"]?)(.+?)\1\s*""", re.I | re.S)
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_CANONICAL = "link[rel~=canonical i][href]"


class Hyperlink(msgspec.Struct, gc=False):
    href: str
    """As written, less the fragment."""
    rel: str | None
    anchor: str | None


class Document:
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
        """The absolute address that a browser would open for this attribute, or None if it is malformed."""
        if not href.isascii() and not self._encoding.startswith("utf"):
            # Browsers send the path in UTF-8, but the query in the document's own encoding.
            path, mark, query = href.partition("?")
            href = path + mark + _NON_ASCII.sub(self._escape, query)
        return join(self._base, href)

    def hyperlinks(self) -> list[Hyperlink]:
        """One link for each distinct `href`: the first that is followed, else the first.

        Its anchor is the first that is not empty.
        """
        found: dict[str, Hyperlink] = {}
        for node in self._tree.css("a[href], area[href]"):
            attributes = node.attrs
            href = attributes.sget("href").partition("#")[0]
            link = found.get(href)
            if link is None or (not is_followed(link.rel) and is_followed(attributes.get("rel"))):
                found[href] = Hyperlink(href, attributes.get("rel") or None, _anchor(node))
            elif link.anchor is None:
                link.anchor = _anchor(node)
        return list(found.values())

    def canonicals(self) -> list[str]:
        """The addresses in the canonical tags of the head. One in the body may be a visitor's comment."""
        tags = self._declared("link")
        if any(tag.parent is not None and tag.parent.tag != "head" for tag in tags):
            # A tracking pixel inside <noscript> ends the head early, unless scripts are on.
            tags = LexborHTMLParser(self._text, scripting=True).css(f"head > {_CANONICAL}")
        return [url for tag in tags if (url := self.resolve(tag.attrs.sget("href")))]

    def refresh(self) -> str | None:
        """Where a meta refresh without a delay leads, unless it is only for browsers without scripts."""
        for tag in self._declared("meta"):
            if (
                tag.attrs.sget("http-equiv").lower() == "refresh"
                and (tag.parent is None or tag.parent.tag != "noscript")
                and (match := _INSTANT_REFRESH.fullmatch(tag.attrs.sget("content")[:10_000].strip()))
            ):
                return self.resolve(match[2])
        return None

    def meta(self, *names: str) -> list[str]:
        """The contents of the meta tags with these lower-case names."""
        tags = self._declared("meta")
        return [tag.attrs.sget("content") for tag in tags if tag.attrs.sget("name").strip().lower() in names]

    def _declared(self, name: str) -> list[LexborNode]:
        return [node for node in self._declarations if node.tag == name]

    def _escape(self, match: re.Match[str]) -> str:
        return quote(match[0], safe="", encoding=self._encoding, errors="xmlcharrefreplace")


def join(base: str, reference: str) -> str | None:
    """The absolute form of an address, or None if it is malformed."""
    try:
        return ada_url.join_url(base, reference)
    except ValueError:
        return None


def _anchor(node: LexborNode) -> str | None:
    words = node.text().split() or (node.css_first("[alt]") or node).attrs.sget("alt").split()
    return " ".join(words)[:MAX_ANCHOR_CHARS] or None
