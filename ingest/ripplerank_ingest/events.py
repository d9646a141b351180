"""Defines the events, and reads and writes them as JSON Lines."""

import codecs
import contextlib
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Annotated, NamedTuple

import msgspec

from .identity import BadUrl, Identity
from .limits import MAX_ANCHOR_CHARS, MAX_JSON_DEPTH, MAX_LINKS_PER_PAGE, MAX_LISTED_REJECTS
from .nesting import TOO_DEEP, is_too_deep

SECONDS_PER_DAY = 86_400
PART_BYTES = 1 << 20
"""Events take many times the memory of their text, so about this much of it is worked on at a time."""
_MIN_EVENT_BYTES = len('{"type":"page_deleted","url":""}')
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


class Attribute(NamedTuple):
    """Marks a field whose value the index keeps, under this name and as this numpy type. 0 stands for "not set"."""

    name: str
    dtype: str


class PageEvent(_Event):
    """Replaces some of a page's attributes, and changes no link."""

    url: str


class SiteEvent(_Event):
    """Replaces some of a site's attributes, and changes no link."""

    domain: str


class DomainBaseline(SiteEvent, tag="domain_baseline"):
    rating: Annotated[float, msgspec.Meta(ge=0, le=100), Attribute("baseline", "f4")]


class SiteForgotten(_Event, tag="site_forgotten"):
    site: str


GraphEvent = LinkAdded | LinkRemoved | PageCrawled | PageRedirected | PageDeleted | DomainBaseline
"""These events change only links and attributes, so they can be tried and undone."""
Event = GraphEvent | SiteForgotten


class Reject(msgspec.Struct, frozen=True):
    """A line that was not accepted. Lines count from 1."""

    line: int
    error: str


class Decoded(msgspec.Struct):
    """Holds the events of some JSON Lines, their line numbers, and the rejected lines."""

    events: list[Event]
    lines: Sequence[int]
    rejected: list[Reject]
    unlisted: int = 0
    """This many more lines were malformed than `rejected` has room for."""
    size_bytes: int = 0
    line_ends: int = 0


class _Blank(msgspec.Struct, gc=False):
    pass


class _LinkCount(msgspec.Struct):
    """Checks the number of links cheaply. msgspec builds a whole list first, so the items here have no fields."""

    links: Annotated[list[_Blank], msgspec.Meta(max_length=MAX_LINKS_PER_PAGE)] = []


_decode = msgspec.json.Decoder(Event).decode
_encoder = msgspec.json.Encoder()
_UNDECODABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


def decode_in_parts(data: bytes) -> Iterator[Decoded]:
    """Run `decode_events` on about `PART_BYTES` at a time. Line numbers and the limit on rejects span all parts."""
    start, first_line, room = 0, 1, MAX_LISTED_REJECTS
    while start < len(data):
        end = data.find(b"\n", start + PART_BYTES) + 1 or len(data)
        yield (part := decode_events(data[start:end], first_line, room))
        start, first_line, room = end, first_line + part.line_ends, room - len(part.rejected)


def decode_events(data: bytes, first_line: int = 1, max_listed: int = MAX_LISTED_REJECTS) -> Decoded:
    """Decode JSON Lines. A malformed line is rejected alone, and blank lines are passed over.

    Addresses are not looked at here: `source_domain` checks them.
    """
    line_ends = data.count(b"\n")
    if line_ends * _MIN_EVENT_BYTES <= len(data):
        lines = data.split(b"\n")
        if not lines[-1]:
            lines.pop()
        decode = _decode if max(map(len, lines), default=0) <= 2 * MAX_JSON_DEPTH else _decode_within_limits
        with contextlib.suppress(*_UNDECODABLE):
            numbered = range(first_line, first_line + len(lines))
            return Decoded(list(map(decode, lines)), numbered, [], 0, len(data), line_ends)
    events, numbers, rejected, unlisted = [], [], list[Reject](), 0
    for number, line in enumerate(io.BytesIO(data), first_line):
        if not (line := line.removeprefix(codecs.BOM_UTF8).strip()):
            continue
        if len(rejected) >= max_listed and len(line) < _MIN_EVENT_BYTES:
            unlisted += 1
            continue
        try:
            events.append(_decode_within_limits(line))
            numbers.append(number)
        except _UNDECODABLE as error:
            if len(rejected) < max_listed:
                rejected.append(Reject(number, _explain(error, line)))
            else:
                unlisted += 1
    return Decoded(events, numbers, rejected, unlisted, len(data), line_ends)


def _decode_within_limits(line: bytes) -> Event:
    if len(line) > 4 * PART_BYTES:
        msgspec.json.decode(line, type=_LinkCount)
    event: Event = _decode(line)
    if is_too_deep(line, len(event.links) if type(event) is PageCrawled else 0):
        raise RecursionError
    return event


def encode_events(events: Iterable[Event]) -> bytes:
    """Write events as JSON Lines."""
    return _encoder.encode_lines(events)


def source_domain(event: Event, identity: Identity) -> str:
    """Return the domain whose partition an event belongs on. Raises `BadEvent` if one of its addresses is bad."""
    try:
        if isinstance(event, SiteEvent):
            return identity.domain(event.domain)
        if isinstance(event, SiteForgotten):
            return identity.whole_domain(event.site)
        source = identity.page(event.source if isinstance(event, LinkAdded | LinkRemoved) else event.url)
        if isinstance(event, LinkAdded | LinkRemoved | PageRedirected):
            identity.page(event.target)
    except BadUrl as error:
        raise BadEvent(str(error)) from None
    return source.domain


def is_followed(rel: str | None) -> bool:
    """Return whether a link with this `rel` attribute passes strength."""
    return not (rel and _UNFOLLOWED.search(rel))


def shortened_rel(rel: str) -> str:
    """Cut a `rel` to the limit. The words that make a link unfollowed go first, so that they are kept."""
    if len(rel) <= MAX_ANCHOR_CHARS:
        return rel
    marks = "".join(dict.fromkeys(f"{match[0].lower()} " for match in _UNFOLLOWED.finditer(rel)))
    return (marks + _UNFOLLOWED.sub("", rel[: MAX_ANCHOR_CHARS - len(marks)])).strip(" ")


def day_number(at: datetime) -> int:
    """Return the days since 1970 in UTC. A time without an offset is taken as UTC."""
    return int((at if at.tzinfo else at.replace(tzinfo=UTC)).timestamp() // SECONDS_PER_DAY)


def _explain(error: Exception, line: bytes) -> str:
    if isinstance(error, RecursionError) or (
        not isinstance(error, msgspec.ValidationError) and is_too_deep(line)
    ):
        return TOO_DEEP
    if isinstance(error, UnicodeDecodeError) or "UTF-8" in str(error):
        return "the line is not UTF-8"
    if isinstance(error, msgspec.ValidationError):
        return f"not a valid event: {str(error)[:200]}"
    return f"{error}; write one JSON object on each line"
