"""Decides which URLs are the same page, and which domain a page belongs to."""

import re
from functools import cache, lru_cache
from pathlib import Path
from urllib.parse import unquote

import ada_url
import msgspec
import publicsuffixlist

from .limits import MAX_URL_BYTES

_TRACKING = re.compile(r"(?:utm_[^=]*|gclid|gbraid|wbraid|fbclid|msclkid|srsltid|mc_cid|mc_eid)(?:=|$)")
# An escape behind a stray "%" is left escaped: undoing it would form a new escape, and so another page.
_ESCAPE = re.compile(r"(%[0-9A-Fa-f]?)?%([0-9A-Fa-f]{2})")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_IP_ADDRESS = re.compile(r"\[.*\]|[0-9.]+")
# "example.com:8080/a" has a port, not a scheme.
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:(?![0-9]+(?:[/?#]|$))")
_WRITTEN_HOST = re.compile(r"[^:]*:[/\\\t\r\n]*+(?:[^/\\?#]*@)?([^/\\?#]*)")
_MAX_HOST_CHARS = 512
_MAX_CACHED_ORIGIN_CHARS = 100
# The parser leaves such a path as it is, unless it has a segment of dots. So only the origin needs parsing,
# and that is remembered.
_PLAIN = re.compile(r"(https?://[a-z0-9.:-]{1,92})(/[A-Za-z0-9_~!$&()*+,;=:@/.?%#-]{0,8000})")
# The parser also leaves such a host as it is, since it has no Punycode and does not end in a number.
_PLAIN_HOST = re.compile(r"(?!.*xn--)(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{1,63}")


class BadUrl(ValueError):
    """The text is not a web address. The message quotes it, so it must not reach a log."""


class Page(msgspec.Struct, frozen=True, gc=False):
    """Holds a page's identity, and a URL that opens it."""

    key: str
    """All URL variants of a page, and no other page, have this key: `shop.example/a?b=1`."""
    domain: str
    url: str
    """This is the key with the scheme and `www.` that the page was seen with. It is a URL variant of the page."""

    @property
    def host(self) -> str:
        """Return the host and port, which all URL variants of the page share."""
        return self.key[: self.key.index("/")]

    @property
    def prefix(self) -> str:
        """Return the scheme and `www.` of this URL variant."""
        return self.url[: -len(self.key)]

    @property
    def is_home(self) -> bool:
        return self.key == self.domain + "/"


class Identity:
    """Identifies pages under one edition of the Public Suffix List."""

    def __init__(self, suffix_list: str) -> None:
        self._suffixes = _parse_suffixes(suffix_list)
        self._site = lru_cache(maxsize=1 << 17)(self._split_origin)

    def page(self, url: str) -> Page:
        """Identify an absolute http or https URL. Raises `BadUrl`."""
        plain = _PLAIN.fullmatch(url)
        if plain and "/." not in url and "/%2" not in url:
            origin, path = plain.groups()
        else:
            href = _parse(url)
            slash = href.index("/", len("https://"))
            origin, path = href[:slash], href[slash:]
        site = self._site(origin) if len(origin) <= _MAX_CACHED_ORIGIN_CHARS else self._split_origin(origin)
        if site is None:
            raise BadUrl(f"{_quote(url)} has no valid host name")
        prefix, host, domain = site
        if "#" in path:
            path = path[: path.index("#")]
        if "%" in path:
            path = _ESCAPE.sub(_normalise_escape, path)
        if "?" in path:
            path = _normalise_query(path)
        key = host + path
        return Page(key, domain, prefix + key)

    def typed(self, text: str) -> Page:
        """Identify an address as people type it: `example.com/a` means `https://example.com/a`."""
        return self.page(with_scheme(text))

    def domain(self, text: str) -> str:
        """Return the domain of a host name or an address, as people type it."""
        return self._registrable(text) if _PLAIN_HOST.fullmatch(text) else self.typed(text).domain

    def whole_domain(self, text: str) -> str:
        """Return the domain, but refuse a subdomain or a page, since whoever names one does not mean the whole site."""
        page = self.typed(text)
        host, _, path = page.key.partition("/")
        if path or not host.startswith(page.domain) or host[len(page.domain) :][:1] not in ("", ":"):
            raise BadUrl(f"{page.key[:100]} is only part of a site; for all of the site, name {page.domain}")
        return page.domain

    def is_under_private_suffix(self, domain: str) -> bool:
        """Return whether the domain is one tenant of a platform, such as `a.github.io`."""
        return bool(_icann_suffixes().privatesuffix(domain) not in (domain, None))

    def _registrable(self, host: str) -> str:
        return self._suffixes.privatesuffix(host) or host

    def _split_origin(self, origin: str) -> tuple[str, str, str] | None:
        """Split `scheme://[credentials@]host[:port]` into the shown prefix, the key's host and the domain."""
        scheme, _, authority = origin.partition("://")
        if not _PLAIN_HOST.fullmatch(authority):
            try:
                authority = _parse(origin).split("/")[2].rpartition("@")[2]
            except BadUrl:
                return None
        host, colon, port = authority.rpartition(":")
        if not colon or port.endswith("]"):
            host, colon, port = authority, "", ""
        # Removing one of two final dots would give a URL variant of a different host.
        if host != "." and not host.endswith(".."):
            host = host.removesuffix(".")
        domain = host if _IP_ADDRESS.fullmatch(host) else self._registrable(host)
        www = "www." if host.startswith("www.") and host != domain else ""
        return f"{scheme}://{www}", host[len(www) :] + colon + port, domain


def _parse(url: str) -> str:
    """Return the URL as a browser would write it."""
    if _MAX_HOST_CHARS < len(url) <= MAX_URL_BYTES and (written := _WRITTEN_HOST.match(url)):
        host = unquote(written[1])
        # Converting a name to Punycode takes quadratic time, and the DNS ends at half this length.
        if len(host) > _MAX_HOST_CHARS and not host.isascii():
            raise BadUrl(f"{_quote(url)} has a host name of more than {_MAX_HOST_CHARS} characters")
    try:
        href = ada_url.normalize_url(url) if len(url) <= MAX_URL_BYTES else url
    except ValueError:
        raise BadUrl(f"{_quote(url)} is not a valid URL; write it like https://example.com/a") from None
    if len(href) > MAX_URL_BYTES:
        raise BadUrl(f"{_quote(url)} is longer than the limit of {MAX_URL_BYTES:,} bytes for a URL")
    if not href.startswith(("https://", "http://")):
        raise BadUrl(f"{_quote(url)} is not a web page; only http and https URLs are")
    return href


def with_scheme(text: str) -> str:
    """Put `https://` before a typed address that has no scheme."""
    if text.startswith(("https://", "http://")):
        return text
    text = text.strip()
    return text if _SCHEME.match(text) else "https://" + text.removeprefix("//")


def bundled_suffix_list() -> str:
    """Return the Public Suffix List that is installed, which a new store adopts for good."""
    return Path(publicsuffixlist.PSLFILE).read_text(encoding="utf-8")


@cache
def default_identity() -> Identity:
    """Return the identity under the installed suffix list, for code that has no store at hand."""
    return Identity(bundled_suffix_list())


@lru_cache(maxsize=2)
def _parse_suffixes(suffix_list: str) -> publicsuffixlist.PublicSuffixList:
    return publicsuffixlist.PublicSuffixList(suffix_list)


@cache
def _icann_suffixes() -> publicsuffixlist.PublicSuffixList:
    return publicsuffixlist.PublicSuffixList(only_icann=True)


def _normalise_escape(match: re.Match[str]) -> str:
    character = chr(int(match[2], 16))
    if match[1] is None and _UNRESERVED.match(character):
        return character
    return match[0][:-2] + match[2].upper()


def _normalise_query(path: str) -> str:
    path, _, query = path.partition("?")
    kept = [parameter for parameter in query.split("&") if parameter and not _TRACKING.match(parameter)]
    return f"{path}?{'&'.join(kept)}" if kept else path


def _quote(text: str) -> str:
    return repr(text if len(text) <= 100 else text[:100] + "…")
