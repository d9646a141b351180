"""Makes a site unknown to the index again."""

from collections.abc import Callable

import msgspec

from .destination import Destination
from .events import (
    BadEvent,
    DomainBaseline,
    Event,
    LinkAdded,
    PageCrawled,
    PageDeleted,
    PageRedirected,
    SiteForgotten,
    encode_events,
)
from .identity import Identity


class Forgotten(msgspec.Struct):
    domain: str
    pages: int = 0
    """This counts the pages that were crawled, redirect or are gone, but not those known only from links."""
    links: int = 0
    """This counts the links and redirects on the site's own pages."""
    backlinks: int = 0
    baseline: float | None = None


def forget(
    site: str, destination: Destination, identity: Identity, agreed: Callable[[Forgotten], bool]
) -> Forgotten:
    """Count what the index holds of a domain and, if that is `agreed`, have it erased. Returns once it is.

    A site without links may still have a history and lost links. Raises `BadUrl` if `site` is less than a
    whole domain, or `BadEvent` if it is so by the index's own suffix list.
    """
    found = Forgotten(identity.whole_domain(site))
    for event in destination.site_events(found.domain):
        _count(event, found, identity)
    if agreed(found) and (
        rejects := destination.send(encode_events([SiteForgotten(found.domain)]), wait=True)
    ):
        raise BadEvent(rejects[0].error)
    return found


def _count(event: Event, found: Forgotten, identity: Identity) -> None:
    match event:
        case DomainBaseline(rating=rating):
            found.baseline = rating
        case LinkAdded(url) | PageRedirected(url) if identity.page(url).domain != found.domain:
            found.backlinks += 1
        case LinkAdded():
            found.links += 1
        case PageRedirected():
            found.pages += 1
            found.links += 1
        case PageCrawled(links=links):
            found.pages += 1
            found.links += len(links)
        case PageDeleted():
            found.pages += 1
