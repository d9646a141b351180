"""Makes a site unknown to the index again."""

from collections.abc import Callable

import msgspec

from . import events
from .destination import Destination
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
    erasure = events.encode_events([events.SiteForgotten(found.domain)])
    if agreed(found) and (rejects := destination.send(erasure, wait=True)):
        raise events.BadEvent(rejects[0].error)
    return found


def _count(event: events.Event, found: Forgotten, identity: Identity) -> None:
    match event:
        case events.DomainBaseline(rating=rating):
            found.baseline = rating
        case events.LinkAdded(url) | events.PageRedirected(url) if identity.page(url).domain != found.domain:
            found.backlinks += 1
        case events.LinkAdded():
            found.links += 1
        case events.PageRedirected():
            found.pages += 1
            found.links += 1
        case events.PageCrawled(links=links):
            found.pages += 1
            found.links += len(links)
        case events.PageDeleted():
            found.pages += 1
