"""One GET request: guarded, paced, bounded in time and size, and tried again where that may help."""

import asyncio
import os
import socket
from base64 import b64encode
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import asynccontextmanager, suppress

import aiohttp
from aiohttp.abc import AbstractResolver
from aiohttp.helpers import is_ip_address
from yarl import URL

from ..identity import Identity
from ..responses.bodies import Unreadable, too_large
from ..responses.interpret import (
    CUT_OFF,
    OK_STATUSES,
    REDIRECT_STATUSES,
    Response,
    has_links,
    redirect_target,
)
from .guard import Endpoint, guarded_sockets
from .pace import MAX_PAUSE_SECONDS, Pace, retry_after_seconds
from .scope import Seed
from .settings import Settings

_MAX_FILE_REDIRECTS = 5
_MAX_REQUESTS_AT_ONCE = 32
_ATTEMPTS_WHEN_REFUSED = 4
_ATTEMPTS_WHEN_FAILING = 2
_SMALL_BODY_BYTES = 64 * 1024
"""Reading this much of an unwanted body costs less than a new connection."""


class Unreachable(Unreadable):
    """The failure is that of the whole origin, and says nothing of the one page."""


class Fetcher:
    """Its methods raise `Unreadable` or `PrivateAddress` when there is no response to return."""

    def __init__(
        self,
        sessions: Callable[[str], aiohttp.ClientSession],
        seeds: Sequence[Seed],
        settings: Settings,
        identity: Identity,
    ) -> None:
        self._session_for = sessions
        self._settings = settings
        self._identity = identity
        self._logins = _logins(seeds)
        self._slots = asyncio.Semaphore(max(_MAX_REQUESTS_AT_ONCE, settings.connections))
        self.paces: defaultdict[str, Pace] = defaultdict(lambda: Pace(settings))

    async def page(self, url: str) -> Response:
        """The response itself, even a redirect, with a body only if it is HTML."""
        return await self._get(url, None)

    async def file(
        self, url: str, max_bytes: int, check: Callable[[str], Awaitable[None]] | None = None
    ) -> Response:
        """The response at the end of the redirects. `check` may refuse each address by raising."""
        for _ in range(_MAX_FILE_REDIRECTS + 1):
            if check:
                await check(url)
            response = await self._get(url, max_bytes)
            if response.status not in REDIRECT_STATUSES:
                break
            url = redirect_target(response, self._identity).url
        return response

    async def _get(self, url: str, file_bytes: int | None) -> Response:
        host = self._identity.page(url).host
        pace = self.paces[host]
        attempts = 0
        while True:
            attempts += 1
            try:
                async with pace.turn(), self._slots, asyncio.timeout(self._settings.timeout_seconds):
                    response = await self._request(url, host, file_bytes)
            except (aiohttp.ClientError, OSError, UnicodeError) as error:
                if isinstance(error, TimeoutError | aiohttp.ClientConnectorError):
                    pace.unanswered()
                if attempts < _ATTEMPTS_WHEN_FAILING and not isinstance(error, aiohttp.ClientSSLError):
                    continue
                kind = Unreachable if isinstance(error, aiohttp.ClientConnectorError) else Unreadable
                raise kind(self._explain(error)) from None
            if response.status in (429, 503):
                asked = retry_after_seconds(response.headers.get("Retry-After", ""))
                # A long 503 may be one page under maintenance; if it is the whole host, refusals add up.
                one_page = response.status == 503 and asked > MAX_PAUSE_SECONDS
                pace.refused(attempts, 0 if one_page else asked)
                if one_page or attempts >= _ATTEMPTS_WHEN_REFUSED:
                    return response
            else:
                pace.answered()
                if response.status < 500 or attempts >= _ATTEMPTS_WHEN_FAILING:
                    return response

    async def _request(self, url: str, host: str, file_bytes: int | None) -> Response:
        # The address is already in the form that browsers send. Credentials in a link are not ours to use.
        target = URL(url, encoded=True).with_user(None)
        headers = self._logins.get((target.scheme, host))
        async with self._session_for(host).get(target, headers=headers, allow_redirects=False) as answer:
            body = b""
            if answer.status in OK_STATUSES if file_bytes else has_links(answer.status, answer.headers):
                body = await _read(answer, file_bytes or self._settings.max_body_bytes)
            elif (answer.content_length or _SMALL_BODY_BYTES) < _SMALL_BODY_BYTES:
                await answer.read()
            return Response(url, answer.status, answer.headers, body)

    def _explain(self, error: Exception) -> str:
        if isinstance(error, TimeoutError):
            return f"timed out after {self._settings.timeout_seconds:g} s"
        if isinstance(error, aiohttp.ClientConnectorCertificateError):
            reason = getattr(error.certificate_error, "verify_message", "not valid")
            return f"the TLS certificate is not trusted ({reason})"
        if isinstance(error, aiohttp.ClientSSLError):
            return "no TLS connection could be made; the site may serve only http://"
        if isinstance(error, aiohttp.ClientConnectorDNSError | UnicodeError):
            return "the host name was not found"
        if isinstance(error, aiohttp.ClientPayloadError):
            return CUT_OFF
        if isinstance(error, aiohttp.ClientResponseError):
            return "the answer was not valid HTTP"
        if isinstance(error, OSError) and error.errno:
            return os.strerror(error.errno).lower()
        return "the connection was closed without an answer"


@asynccontextmanager
async def open_fetcher(
    seeds: Sequence[Seed], settings: Settings, identity: Identity, resolver: AbstractResolver | None
) -> AsyncIterator[Fetcher]:
    """A named host may be reached at the private addresses that it has now, and no other host at any."""
    resolver = resolver or aiohttp.ThreadedResolver()
    named_hosts = {seed.page.host for seed in seeds}
    lookups = (
        _endpoints(url, resolver) for url in {URL(seed.page.url, encoded=True).origin() for seed in seeds}
    )
    endpoints = {endpoint for found in await asyncio.gather(*lookups) for endpoint in found}
    async with _session(endpoints, settings, resolver) as named, _session((), settings, resolver) as other:
        yield Fetcher(lambda host: named if host in named_hosts else other, seeds, settings, identity)


async def _endpoints(origin: URL, resolver: AbstractResolver) -> list[Endpoint]:
    # Without a port, http and https are spellings of one site.
    ports = (origin.explicit_port,) if origin.explicit_port else (80, 443)
    addresses = [origin.raw_host or ""]
    if not is_ip_address(addresses[0]):
        with suppress(OSError, UnicodeError):
            addresses = [found["host"] for found in await resolver.resolve(addresses[0], 0, socket.AF_UNSPEC)]
    return [(address, port) for address in addresses for port in ports]


def _session(
    named: Collection[Endpoint], settings: Settings, resolver: AbstractResolver
) -> aiohttp.ClientSession:
    """Proxy variables are not read: a proxy would make the connections, out of the guard's sight."""
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, resolver=resolver, socket_factory=guarded_sockets(named)),
        headers={
            "User-Agent": settings.user_agent,
            "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
            "Accept-Encoding": "gzip, br, zstd",
        },
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(),
        auto_decompress=False,
        # Content security policies run well past the default of 8 KiB a header.
        max_field_size=64 * 1024,
    )


async def _read(answer: aiohttp.ClientResponse, max_bytes: int) -> bytes:
    size, chunks = 0, []
    async for chunk in answer.content.iter_any():
        chunks.append(chunk)
        size += len(chunk)
        if max(size, answer.content_length or 0) > max_bytes:
            raise too_large(max_bytes)
    return b"".join(chunks)


def _logins(seeds: Sequence[Seed]) -> dict[tuple[str, str], dict[str, str]]:
    """A password goes only to its own host, and over http only if it was given with http."""
    return {
        (scheme, seed.page.host): {
            "Authorization": "Basic " + b64encode(":".join(seed.login).encode()).decode()
        }
        for seed in seeds
        if seed.login
        for scheme in ("https", seed.page.url.partition(":")[0])
    }
