"""Describes what the crawler and the importer need from the index that they fill."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal, Protocol

import msgspec

from .events import Event, Reject

Status = Literal["live", "redirect", "gone"]


class KnownPage(msgspec.Struct, gc=False, omit_defaults=True):
    """A page as the index holds it now."""

    url: str
    """This is the URL variant that the page was last crawled with, or else first seen with."""
    status: Status
    redirects_to: str | None
    links: list[str]
    """These are the targets of its links, in the URL variants that the index stores. A redirect has none."""
    dead_end: bool = False
    """It was crawled and has no links, unlike a page whose links are not known."""


PageLookup = Callable[[Sequence[str]], list[KnownPage | None]]
"""This is the signature of `Destination.pages`."""


def targets_of(page: KnownPage | None) -> list[str]:
    """Return where a page leads. A redirect counts as a link, as it does in the index."""
    return [] if page is None else [page.redirects_to] if page.redirects_to else page.links


class Destination(Protocol):
    """A running index. Every method blocks, and is safe to call from any one thread at a time."""

    def send(self, lines: bytes, *, wait: bool = False) -> list[Reject]:
        """Deliver up to 32 MiB of JSON Lines durably, and return the lines that were rejected.

        With `wait`, return once these events, and all sent before them, are visible.
        """

    def pages(self, urls: Sequence[str]) -> list[KnownPage | None]:
        """Return the pages at these addresses, in order, with None for a page that the index does not know."""

    def changes(self) -> Mapping[str, int]:
        """Return the index's `links_added` and `links_removed` since it started."""

    def site_pages(self, site: str) -> Iterator[str]:
        """Yield the address of every page of the site's domain that the index knows."""

    def site_events(self, site: str) -> Iterator[Event]:
        """Yield the events that rebuild the site: its baseline, its pages and links, and the links into it."""
