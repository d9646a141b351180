"""Reads the rules of robots.txt (RFC 9309), once for each origin."""

import asyncio
import math
import re
from collections.abc import Callable

import ada_url
from protego import Protego

from ..identity import Identity
from ..responses.markup import ROBOT_NAME, join
from ..responses.response import BadResponse
from .fetch import Fetcher, Unreachable
from .guard import PrivateAddress

_MAX_BYTES = 4 * 2**20
_MAX_PARSED_CHARS = 512 * 1024
"""Every address is matched against every rule. RFC 9309 asks that at least 500 KiB be read."""
_USER_AGENT = re.compile(r"\s*+user(?:-|\s*+)agent\b[\s:]*+([^#]+)", re.IGNORECASE)


class Disallowed(Exception):
    """robots.txt forbids the address."""


class Robots:
    def __init__(self, fetcher: Fetcher, identity: Identity, obey: bool, note: Callable[[str], None]) -> None:
        self._fetcher = fetcher
        self._identity = identity
        self._obey = obey
        self._note = note
        self._rules: dict[str, asyncio.Task[Protego | str | None]] = {}

    async def check(self, url: str) -> None:
        """Return if the address may be fetched. Raises `Disallowed`, `Unreachable` or `PrivateAddress`."""
        rules = await self._rules_for(url)
        if self._obey and not rules.can_fetch(url, ROBOT_NAME):
            raise Disallowed

    async def sitemaps(self, url: str) -> list[str]:
        """Return the sitemaps of the address's origin. Raises as `check` does."""
        rules = await self._rules_for(url)
        origin = ada_url.URL(url).origin
        listed = [sitemap for line in rules.sitemaps if (sitemap := join(origin, line))]
        return listed or [f"{origin}/sitemap.xml"]

    async def _rules_for(self, url: str) -> Protego:
        origin = ada_url.URL(url).origin
        if origin not in self._rules:
            self._rules[origin] = asyncio.create_task(self._load(origin))
        # The task does not raise, since it is kept, and its traceback would keep the response's body.
        rules = await self._rules[origin]
        if rules is None:
            raise PrivateAddress
        if isinstance(rules, str):
            raise Unreachable(rules)
        return rules

    async def _load(self, origin: str) -> Protego | str | None:
        """Return the rules, or why nothing on the origin may be asked for, or None if the guard refuses it."""
        asked = []

        async def count(url: str) -> None:
            asked.append(url)

        text = ""
        try:
            response = await self._fetcher.file(f"{origin}/robots.txt", _MAX_BYTES, count)
            if response.is_ok():
                text = response.decoded_body(_MAX_BYTES).decode("utf-8-sig", "replace")
            elif response.status >= 500 or response.status == 429:
                raise response.status_error()
        except PrivateAddress:
            if len(asked) == 1:
                return None
            if self._obey:
                return "robots.txt: it redirects to a private address that was not named"
        except BadResponse as error:
            if isinstance(error, Unreachable) and len(asked) == 1:
                return str(error)
            if self._obey:
                return f"robots.txt: {error}"
        rules = _parse(text)
        delay = rules.crawl_delay(ROBOT_NAME) if self._obey else None
        host = self._identity.page(origin).host
        if delay and math.isfinite(delay) and self._fetcher.throttles[host].obey_crawl_delay(delay):
            self._note(f"The robots.txt of {host} asks for {delay:g} s between requests.")
        return rules


def _parse(text: str) -> Protego:
    """Parse the rules. Protego copies each rule to every robot of its group, so other robots share one name."""
    lines = text[:_MAX_PARSED_CHARS].splitlines()
    if len(text) > _MAX_PARSED_CHARS:
        lines.pop()  # Part of a rule would match more than the whole.
    for number, line in enumerate(lines):
        if match := _USER_AGENT.match(line):
            name = match[1].strip().lower().replace("*", "")
            lines[number] = f"User-agent: {(name or '*') if ROBOT_NAME.startswith(name) else 'other'}"
    return Protego.parse("\n".join(lines))
