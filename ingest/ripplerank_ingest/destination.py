"""What the crawler and the importers need from the index that they fill."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, Protocol

import msgspec

from .events import Event, Reject

Status = Literal["live", "redirect", "gone"]


class KnownPage(msgspec.Struct, gc=False, omit_defaults=True):
    """A page as the index holds it now."""

    url: str
    """The spelling that the page was last crawled with, or else first seen with."""
    status: Status
    redirects_to: str | None
    links: list[str]
    """The targets of its links, as the index spells them. A redirect has none."""
    dead_end: bool = False
    """It was crawled and has no links, unlike a page whose links are not known."""


class Destination(Protocol):
    """A running index. Every method blocks, and is safe to call from any one thread at a time."""

    def send(self, lines: bytes, *, wait: bool = False) -> list[Reject]:
        """Deliver up to 32 MiB of JSON Lines durably, and return the lines that were rejected.

        With `wait`, return once these events, and all sent before them, are visible.
        """

    def pages(self, urls: Sequence[str]) -> list[KnownPage | None]:
        """The pages at these addresses, in order, with None for a page that the index does not know."""

    def changes(self) -> Mapping[str, int]:
        """Return the index's `links_added` and `links_removed` since it started."""

    def site_pages(self, site: str) -> Iterator[str]:
        """The address of every page of the site's domain that the index knows."""

    def site_events(self, site: str) -> Iterator[Event]:
        """The events that rebuild the site: its baseline, its pages and links, and the links into it."""
