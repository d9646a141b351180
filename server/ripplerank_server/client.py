"""A blocking client of the HTTP API. It uses the standard library, which starts far faster than aiohttp."""

import contextlib
import http.client
import time
from collections.abc import Iterator, Sequence
from itertools import batched
from typing import Any
from urllib.parse import urlencode, urlsplit

import msgspec

from ripplerank_ingest.destination import KnownPage
from ripplerank_ingest.events import Event, Reject
from ripplerank_scorer.errors import CannotRun

_CONNECT_S = 10
_MAX_BUSY_WAIT_S = 120
_PAGES_PER_REQUEST = 2000
_PART_BYTES = 1 << 20


class ApiError(CannotRun):
    """The server refused a request, or (with status 0) could not be reached."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class _Rejections(msgspec.Struct):
    rejected: list[Reject]


class Api:
    """Each request has its own connection, so any thread may make one. Every method raises `ApiError`."""

    def __init__(self, url: str, token: str | None) -> None:
        self.url = (url if "://" in url else f"http://{url}").rstrip("/")
        try:
            self._address = address = urlsplit(self.url)
            usable = address.scheme in ("http", "https") and address.hostname and address.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise ApiError(f"{url!r} is not a server's address; write it like http://127.0.0.1:8714")
        token = (token or "").strip()
        if not (token.isascii() and token.isprintable()):
            raise ApiError("the token holds characters that no token has; copy it again")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    def get(self, path: str, /, **params: Any) -> Any:
        return self._json("GET", path, params, None)

    def post(self, path: str, body: Any = None, /, **params: Any) -> Any:
        """Make a POST request. `body` is bytes, or a value to send as JSON."""
        return self._json("POST", path, params, body)

    def parts(self, path: str, body: Any = None, /, **params: Any) -> Iterator[bytes]:
        """Yield a streamed answer. With a body the request is a POST."""
        with self._request("GET" if body is None else "POST", path, params, body) as response:
            while part := response.read1(_PART_BYTES):
                yield part
            if response.length:  # A proxy gave a length, and `read1` does not hold the answer to it.
                raise http.client.IncompleteRead(b"")

    def blocks(self, path: str, body: Any = None, /, **params: Any) -> Iterator[bytes]:
        """Yield a streamed answer, in parts that are whole lines."""
        rest = b""
        for part in self.parts(path, body, **params):
            whole, end, rest = (rest + part).rpartition(b"\n")
            yield whole + end

    def lines(self, path: str, body: Any = None, kind: Any = Any, /, **params: Any) -> Iterator[Any]:
        """Yield the values of a streamed answer in JSON Lines."""
        for values in map(msgspec.json.Decoder(kind).decode_lines, self.blocks(path, body, **params)):
            yield from values

    def changes(self) -> dict[str, int]:
        """Return the links that the index has added and removed since it started."""
        while not (status := self.get("/v1/status"))["loaded"]:
            time.sleep(0.05)
        return {name: status[name] for name in ("links_added", "links_removed")}

    def send(self, lines: bytes, *, wait: bool = False) -> list[Reject]:
        with self._request("POST", "/v1/events", {"wait": wait}, lines) as response:
            return msgspec.json.decode(response.read(), type=_Rejections).rejected

    def pages(self, urls: Sequence[str]) -> list[KnownPage | None]:
        groups = batched(urls, _PAGES_PER_REQUEST, strict=False)
        return [
            page for group in groups for page in self.lines("/v1/pages", {"urls": group}, KnownPage | None)
        ]

    def site_pages(self, site: str) -> Iterator[str]:
        return self.lines("/v1/site-pages", None, str, site=site)

    def site_events(self, site: str) -> Iterator[Event]:
        return self.lines("/v1/export", None, Event, site=site)

    def _json(self, method: str, path: str, params: dict[str, Any], body: Any) -> Any:
        with self._request(method, path, params, body) as response:
            return msgspec.json.decode(response.read())

    @contextlib.contextmanager
    def _request(
        self, method: str, path: str, params: dict[str, Any], body: Any
    ) -> Iterator[http.client.HTTPResponse]:
        """Make a request, and repeat it while the server is busy. Parameters that are None are left out."""
        given = {name: value for name, value in params.items() if value is not None}
        flags = {name: str(value).lower() for name, value in given.items() if type(value) is bool}
        query = urlencode(given | flags, doseq=True, errors="replace")
        host = self._address.netloc.rpartition("@")[2]
        target = self._address.path + path + (f"?{query}" if query else "")
        content = body if body is None or isinstance(body, bytes) else msgspec.json.encode(body)
        kind = http.client.HTTPSConnection if self._address.scheme == "https" else http.client.HTTPConnection
        deadline = time.monotonic() + _MAX_BUSY_WAIT_S
        try:
            while True:
                with contextlib.closing(kind(host, timeout=_CONNECT_S)) as connection:
                    connection.connect()
                    connection.sock.settimeout(None)
                    connection.request(method, target, content, self._headers)
                    response = connection.getresponse()
                    if response.status == 200:
                        yield response
                        return
                    if response.status != 429 or time.monotonic() > deadline:
                        raise self._refusal(response)
                time.sleep(0.5)
        except (OSError, UnicodeError, http.client.HTTPException, msgspec.DecodeError) as error:
            cause = getattr(error, "strerror", None) or "the answer broke off, or is not Ripplerank's"
            raise ApiError(
                f"cannot talk to {self.url}: {cause}; is `ripplerank serve` running there?"
            ) from None

    def _refusal(self, response: http.client.HTTPResponse) -> ApiError:
        if response.status == 401:
            return ApiError(f"{self.url} needs a valid token; give it with --token or RIPPLERANK_TOKEN", 401)
        try:
            return ApiError(msgspec.json.decode(response.read())["error"], response.status)
        except msgspec.DecodeError, KeyError, TypeError:
            return ApiError(f"{self.url} answered {response.status} {response.reason}", response.status)
