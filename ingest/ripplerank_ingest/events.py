"""The six events, and their JSON Lines form."""

import codecs
import contextlib
import io
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Annotated

import msgspec

from .identity import BadUrl, Identity
from .limits import MAX_LINKS_PER_PAGE, MAX_LISTED_REJECTS

SECONDS_PER_DAY = 86_400
_SHORTEST_EVENT_BYTES = len('{"type":"page_deleted","url":""}')
_UNFOLLOWED = re.compile(r"(?<![^\s,])(?:nofollow|ugc|sponsored)(?![^\s,])", re.IGNORECASE | re.ASCII)


class BadEvent(ValueError):
    """An event that the index would reject. The message names the cause."""


class _Event(msgspec.Struct, tag_field="type", omit_defaults=True, kw_only=True, gc=False):
    at: datetime | None = None


class Link(msgspec.Struct, omit_defaults=True, gc=False):
    """One link on a crawled page."""

    url: str
    rel: str | None = None
    anchor: str | None = None


class LinkAdded(_Event, tag="link_added"):
    source: str
    target: str
    rel: str | None = None
    anchor: str | None = None


class LinkRemoved(_Event, tag="link_removed"):
    source: str
    target: str


class PageCrawled(_Event, tag="page_crawled"):
    url: str
    links: Annotated[list[Link], msgspec.Meta(max_length=MAX_LINKS_PER_PAGE)]


class PageRedirected(_Event, tag="page_redirected"):
    url: str
    target: str


class PageDeleted(_Event, tag="page_deleted"):
    url: str


class DomainBaseline(_Event, tag="domain_baseline"):
    domain: str
    rating: Annotated[float, msgspec.Meta(ge=0, le=100)]


Event = LinkAdded | LinkRemoved | PageCrawled | PageRedirected | PageDeleted | DomainBaseline


class Reject(msgspec.Struct, frozen=True):
    """A line that was not accepted. Lines count from 1."""

    line: int
    error: str


class Decoded(msgspec.Struct):
    """The events of some JSON Lines, the line that each stood on, and the lines that held no event."""

    events: list[Event]
    lines: Sequence[int]
    rejected: list[Reject]
    unlisted: int = 0
    """Malformed lines beyond those that `rejected` has room for."""


_decode = msgspec.json.Decoder(Event).decode
_encoder = msgspec.json.Encoder()
_UNDECODABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


def decode_events(data: bytes) -> Decoded:
    """Decode JSON Lines. A malformed line is rejected alone, and blank lines are passed over.

    Addresses are not looked at here: `source_domain` checks them.
    """
    if data.count(b"\n") * _SHORTEST_EVENT_BYTES <= len(data):
        lines = data.split(b"\n")
        if not lines[-1]:
            lines.pop()
        with contextlib.suppress(*_UNDECODABLE):
            return Decoded(list(map(_decode, lines)), range(1, len(lines) + 1), [])
    events, numbers, rejected, unlisted = [], [], list[Reject](), 0
    for number, line in enumerate(io.BytesIO(data), 1):
        if not (line := line.removeprefix(codecs.BOM_UTF8).strip()):
            continue
        if len(rejected) >= MAX_LISTED_REJECTS and len(line) < _SHORTEST_EVENT_BYTES:
            unlisted += 1
            continue
        try:
            events.append(_decode(line))
            numbers.append(number)
        except _UNDECODABLE as error:
            if len(rejected) < MAX_LISTED_REJECTS:
                rejected.append(Reject(number, _explain(error)))
            else:
                unlisted += 1
    return Decoded(events, numbers, rejected, unlisted)


def encode_events(events: Iterable[Event]) -> bytes:
    """Write events as JSON Lines."""
    return _encoder.encode_lines(events)


def source_domain(event: Event, identity: Identity) -> str:
    """The domain whose partition an event belongs on. Raises `BadEvent` if one of its addresses is bad."""
    try:
        if isinstance(event, DomainBaseline):
            return identity.domain(event.domain)
        source = identity.page(event.source if isinstance(event, LinkAdded | LinkRemoved) else event.url)
        if isinstance(event, LinkAdded | LinkRemoved | PageRedirected):
            identity.page(event.target)
    except BadUrl as error:
        raise BadEvent(str(error)) from None
    return source.domain


def is_followed(rel: str | None) -> bool:
    """Whether a link with this `rel` attribute passes strength."""
    return not (rel and _UNFOLLOWED.search(rel))


def day_number(at: datetime) -> int:
    """Days since 1970 in UTC. A time without an offset is taken as UTC."""
    return int((at if at.tzinfo else at.replace(tzinfo=UTC)).timestamp() // SECONDS_PER_DAY)


def _explain(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "the JSON is nested too deeply"
    if isinstance(error, UnicodeDecodeError) or "UTF-8" in str(error):
        return "the line is not UTF-8"
    if isinstance(error, msgspec.ValidationError):
        return f"not a valid event: {str(error)[:200]}"
    return f"{error}; write one JSON object on each line"
