"""Decides who may read and who may write.

A valid token is enough, since a browser never sends one by itself. A request without one must come from this machine,
and not from a web page that the user happens to have open.
"""

import enum
import hmac
import ipaddress
import re
import secrets
from functools import lru_cache

from aiohttp.web import BaseRequest

from ripplerank_scorer.errors import CannotRun, Refused

from .settings import ServiceSettings

_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP", "Via")
_EXTENSIONS = ("chrome-extension://", "moz-extension://")
_FRAMES = ("iframe", "frame", "embed", "object")
_HOST = re.compile(r"(?:\[(?P<ipv6>[^\]]+)\]|(?P<name>[^:]+))(?::[0-9]+)?")


class Right(enum.IntEnum):
    OPEN = 0
    """No token is needed, since the answer reveals nothing about the index."""
    READ = 1
    WRITE = 2


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def check_settings(settings: ServiceSettings) -> None:
    if not is_loopback(settings.host) and not (settings.read_token and settings.write_token):
        raise CannotRun(
            f"{settings.host or 'that address'} can be reached from other machines, so it needs tokens: "
            "set RIPPLERANK_READ_TOKEN and RIPPLERANK_WRITE_TOKEN, each to a long random string"
        )
    tokens = [token.strip() for token in (settings.read_token, settings.write_token) if token]
    if not all(token and token.isascii() and token.isprintable() for token in tokens):
        raise CannotRun(
            "a token must be printable ASCII, to fit in a header; make one with `openssl rand -hex 24`"
        )
    if len(set(tokens)) < len(tokens):
        raise CannotRun(
            "the read token and the write token are the same, so every reader could write; use two"
        )


class Access:
    def __init__(self, settings: ServiceSettings) -> None:
        self.owner_token = secrets.token_urlsafe(24)
        """Commands that find this service through its data folder use this token."""
        tokens = (
            (settings.read_token, Right.READ),
            (settings.write_token, Right.WRITE),
            (self.owner_token, Right.WRITE),
        )
        self._tokens = [(_digest(token.strip()), right) for token, right in tokens if token]
        self.reads_need_token = bool(settings.read_token)
        self._writes_need_token = bool(settings.read_token or settings.write_token)

    def check(self, request: BaseRequest, needed: Right) -> None:
        """Raises `Refused` unless the request has the right that it needs."""
        if self.reads_need_token or (self._writes_need_token and needed is Right.WRITE):
            scheme, _, token = request.headers.get("Authorization", "").partition(" ")
            self.check_token(token if scheme.lower() == "bearer" else "", needed)
        else:
            _check_local(request, needed)

    def check_token(self, token: str, needed: Right) -> None:
        if needed is Right.OPEN or (needed is Right.READ and not self.reads_need_token):
            return
        offered = _digest(token.strip())
        held = max(
            right if hmac.compare_digest(offered, digest) else Right.OPEN for digest, right in self._tokens
        )
        if held is Right.OPEN:
            problem = "that token is not this server's" if token else "this server needs a token"
            raise Refused(
                f"{problem}; send the {needed.name.lower()} token as 'Authorization: Bearer TOKEN'", 401
            )
        if held < needed:
            raise Refused("that token may only read; this request needs the write token", 403)


def _digest(token: str) -> bytes:
    """Digests are equally long, so comparing them does not give away a token's length."""
    return hmac.digest(b"", token.encode(errors="surrogatepass"), "sha256")


@lru_cache(maxsize=64)
def _names_loopback(host_header: str) -> bool:
    match = _HOST.fullmatch(host_header)
    return match is not None and is_loopback(match["ipv6"] or match["name"])


def _check_local(request: BaseRequest, needed: Right) -> None:
    headers = request.headers
    host = headers.get("Host", "")
    if not _names_loopback(host):
        raise Refused(
            "without tokens this server answers only as localhost or 127.0.0.1; use one of those", 403
        )
    if any(map(headers.__contains__, _PROXY_HEADERS)):
        raise Refused(
            "this request came through a proxy; give the server tokens before you put one in front", 403
        )
    origin = headers.get("Origin")
    if origin is None:
        # An image, script or frame sends no origin. It could not read the answer, but it could time it.
        embedded = headers.get("Sec-Fetch-Mode") == "no-cors" or headers.get("Sec-Fetch-Dest") in _FRAMES
        if needed is Right.OPEN or not embedded or headers.get("Sec-Fetch-Site") == "same-origin":
            return
    elif origin == f"{request.scheme}://{host}" or (
        needed is not Right.WRITE and origin.startswith(_EXTENSIONS)
    ):
        return
    raise Refused(
        "other web pages may not use this server; open its own page, or call it from a program", 403
    )
