"""Limits how often one host is asked, and gives up on a host that keeps failing."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC
from email.utils import parsedate_to_datetime

from ..responses.response import BadResponse
from .settings import CrawlSettings

MAX_PAUSE_SECONDS = 120
_MAX_REFUSALS = 32
_MAX_UNANSWERED = 20
"""Both limits count consecutive requests."""
_RECOVERY = 0.8
"""Each good answer multiplies a back-off's extra interval by this."""


class Throttle:
    """Spaces the requests to one host, and limits how many are under way."""

    def __init__(self, settings: CrawlSettings) -> None:
        self._interval = 1 / settings.requests_per_second if settings.requests_per_second else 0.0
        self._backoff = settings.backoff_seconds
        self._extra_interval = 0.0
        self._last_start = self._paused_until = -float("inf")
        self._refusals = self._unanswered = 0
        self._given_up: str | None = None
        self._connections = asyncio.Semaphore(settings.connections)
        self._start_lock = asyncio.Lock()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait until a request may start. Raises `BadResponse` once the host has been given up."""
        async with self._connections:
            async with self._start_lock:
                while not self._given_up and (wait := self._next_start() - time.monotonic()) > 0:
                    await asyncio.sleep(wait)
                if self._given_up:
                    raise BadResponse(self._given_up)
                self._last_start = time.monotonic()
            yield

    def obey_crawl_delay(self, seconds: float) -> bool:
        """Obey a crawl delay. Returns whether that slows the crawl down."""
        slower = seconds > self._interval
        self._interval = max(self._interval, seconds)
        return slower

    def answered(self) -> None:
        self._refusals = self._unanswered = 0
        self._extra_interval *= _RECOVERY

    def refused(self, attempt: int, asked_seconds: float) -> None:
        """Back off after a 429 or 503: pause for as long as was asked or longer, and go on more slowly."""
        pause = max(asked_seconds, self._backoff * 2 ** (attempt - 1))
        self._paused_until = max(self._paused_until, time.monotonic() + pause)
        self._extra_interval = min(max(2 * self._extra_interval, self._backoff / 10), 2 * self._backoff)
        self._refusals += 1
        if asked_seconds > MAX_PAUSE_SECONDS:
            self._given_up = f"the host asked for a pause of {asked_seconds / 60:,.0f} minutes"
        elif self._refusals >= _MAX_REFUSALS:
            self._given_up = "the host kept answering 429 or 503"

    def unanswered(self) -> None:
        self._unanswered += 1
        if self._unanswered >= _MAX_UNANSWERED:
            self._given_up = "the host stopped answering"

    def _next_start(self) -> float:
        return max(self._last_start + self._interval + self._extra_interval, self._paused_until)


def retry_after_seconds(header: str) -> float:
    """Return the pause that a Retry-After header asks for, as seconds or as a date, or 0."""
    try:
        if header.strip().isdigit():
            return int(header[:12])
        date = parsedate_to_datetime(header)
        return max(0, date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time())
    except ValueError, OverflowError:
        return 0
