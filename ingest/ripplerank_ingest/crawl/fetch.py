"""Makes GET requests that are guarded, throttled, limited in time and size, and retried where that may help."""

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
from ..responses.interpret import redirect_target
from ..responses.response import CUT_OFF, BadResponse, Response, too_large
from .guard import Endpoint, guarded_sockets
from .scope import Seed
from .settings import CrawlSettings
from .throttle import MAX_PAUSE_SECONDS, Throttle, retry_after_seconds

_MAX_FILE_REDIRECTS = 5
_MAX_REQUESTS_AT_ONCE = 32
_MAX_ATTEMPTS_WHEN_REFUSED = 4
_MAX_ATTEMPTS_WHEN_FAILING = 2
_SMALL_BODY_BYTES = 64 * 1024
"""Reading this much of an unwanted body costs less than a new connection."""


class Unreachable(BadResponse):
    """The whole origin failed, which says nothing about the page itself."""


class Fetcher:
    """Use it inside `open`. A request that gets no response raises `BadResponse` or `PrivateAddress`."""

    def __init__(self, seeds: Sequence[Seed], settings: CrawlSettings, identity: Identity) -> None:
        self._named_origins = {URL(seed.page.url, encoded=True).origin() for seed in seeds}
        self._named_hosts = {seed.page.host for seed in seeds}
        self._settings = settings
        self._identity = identity
        self._logins = _logins(seeds)
        self._slots = asyncio.Semaphore(max(_MAX_REQUESTS_AT_ONCE, settings.connections))
        self.throttles: defaultdict[str, Throttle] = defaultdict(lambda: Throttle(settings))

    @asynccontextmanager
    async def open(self, resolver: AbstractResolver) -> AsyncIterator[None]:
        """Only the named hosts may be reached at private addresses, and only at their present ones."""
        lookups = await asyncio.gather(*(_endpoints(origin, resolver) for origin in self._named_origins))
        self._named_session = _session(set().union(*lookups), self._settings, resolver)
        self._other_session = _session((), self._settings, resolver)
        async with self._named_session, self._other_session:
            yield

    async def page(self, url: str) -> Response:
        """Return the response itself, even a redirect, with a body only if it is HTML."""
        return await self._get(url, None)

    async def file(
        self, url: str, max_bytes: int, check: Callable[[str], Awaitable[None]] | None = None
    ) -> Response:
        """Return the response at the end of the redirects. `check` may refuse each address by raising."""
        for _ in range(_MAX_FILE_REDIRECTS + 1):
            if check:
                await check(url)
            response = await self._get(url, max_bytes)
            if not response.is_redirect():
                break
            url = redirect_target(response, self._identity).url
        return response

    async def _get(self, url: str, file_bytes: int | None) -> Response:
        host = self._identity.page(url).host
        throttle = self.throttles[host]
        attempts = 0
        while True:
            attempts += 1
            try:
                async with throttle.turn(), self._slots, asyncio.timeout(self._settings.timeout_seconds):
                    response = await self._request(url, host, file_bytes)
            except (aiohttp.ClientError, OSError, UnicodeError) as error:
                if isinstance(error, TimeoutError | aiohttp.ClientConnectorError):
                    throttle.unanswered()
                if attempts < _MAX_ATTEMPTS_WHEN_FAILING and not isinstance(error, aiohttp.ClientSSLError):
                    continue
                kind = Unreachable if isinstance(error, aiohttp.ClientConnectorError) else BadResponse
                raise kind(self._explain(error)) from None
            if response.status in (429, 503):
                asked = retry_after_seconds(response.headers.get("Retry-After", ""))
                # A long 503 may be one page under maintenance; if it is the whole host, refusals add up.
                one_page = response.status == 503 and asked > MAX_PAUSE_SECONDS
                throttle.refused(attempts, 0 if one_page else asked)
                if one_page or attempts >= _MAX_ATTEMPTS_WHEN_REFUSED:
                    return response
            else:
                throttle.answered()
                if response.status < 500 or attempts >= _MAX_ATTEMPTS_WHEN_FAILING:
                    return response

    async def _request(self, url: str, host: str, file_bytes: int | None) -> Response:
        # The address is already in the form that browsers send. Credentials in a link are never sent.
        target = URL(url, encoded=True).with_user(None)
        headers = self._logins.get((target.scheme, host))
        session = self._named_session if host in self._named_hosts else self._other_session
        async with session.get(target, headers=headers, allow_redirects=False) as answer:
            response = Response(url, answer.status, answer.headers)
            if response.is_ok() if file_bytes else response.has_links():
                response.body = await _read(answer, file_bytes or self._settings.max_body_bytes)
            elif (answer.content_length or _SMALL_BODY_BYTES) < _SMALL_BODY_BYTES:
                await answer.read()
            return response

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


async def _endpoints(origin: URL, resolver: AbstractResolver) -> list[Endpoint]:
    # Without a port, http and https are URL variants of one site.
    ports = (origin.explicit_port,) if origin.explicit_port else (80, 443)
    addresses = [origin.raw_host or ""]
    if not is_ip_address(addresses[0]):
        with suppress(OSError, UnicodeError):
            addresses = [found["host"] for found in await resolver.resolve(addresses[0], 0, socket.AF_UNSPEC)]
    return [(address, port) for address in addresses for port in ports]


def _session(
    named: Collection[Endpoint], settings: CrawlSettings, resolver: AbstractResolver
) -> aiohttp.ClientSession:
    """Open a session that ignores proxy variables, since the guard cannot see a proxy's connections."""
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
    """Return the login headers by scheme and host. A password goes over http only if it was given with http."""
    return {
        (scheme, seed.page.host): {"Authorization": "Basic " + b64encode(seed.login.encode()).decode()}
        for seed in seeds
        if seed.login
        for scheme in ("https", seed.page.url.partition(":")[0])
    }
