"""Makes a site unknown to the index again, through ordinary events."""

import tempfile
from collections.abc import Callable, Iterable

import msgspec

from .destination import Destination
from .events import (
    DomainBaseline,
    Event,
    LinkAdded,
    LinkRemoved,
    PageCrawled,
    PageDeleted,
    PageRedirected,
    encode_events,
)
from .identity import BadUrl, Identity

_REQUEST_BYTES = 4 << 20


class Forgotten(msgspec.Struct):
    domain: str
    pages: int = 0
    """Those that were crawled, redirect or are gone. The others are known only by their links."""
    links: int = 0
    """From the site's own pages, redirects included."""
    backlinks: int = 0
    baseline: float | None = None


def forget(
    site: str, destination: Destination, identity: Identity, agreed: Callable[[Forgotten], bool]
) -> Forgotten:
    """Remove a domain's links, in and out, and its baseline, if that is `agreed`. Returns once it is visible.

    Raises `BadUrl` if `site` is less than a whole domain.
    """
    found = Forgotten(whole_domain(site, identity))
    # The listing must end before the index starts to change under it, and may not fit in memory.
    with tempfile.TemporaryFile() as undoing:
        for event in destination.site_events(found.domain):
            undoing.write(encode_events(_undo(event, found, identity)))
        if undoing.tell() and agreed(found):
            undoing.seek(0)
            while lines := undoing.readlines(_REQUEST_BYTES):
                destination.send(b"".join(lines), wait=True)
    return found


def whole_domain(site: str, identity: Identity) -> str:
    """Whoever names a subdomain or a page does not expect to lose the rest of the site."""
    page = identity.typed(site)
    host, _, path = page.key.partition("/")
    if path or not host.startswith(page.domain) or host[len(page.domain) :][:1] not in ("", ":"):
        raise BadUrl(f"{page.key} is only part of a site; to forget all of the site, name {page.domain}")
    return page.domain


def unlink(source: str, target: str) -> list[Event]:
    """Events that take away a redirect or a deletion. `link_removed` alone would leave either standing."""
    return [LinkAdded(source, target), LinkRemoved(source, target)]


def _undo(event: Event, found: Forgotten, identity: Identity) -> Iterable[Event]:
    if isinstance(event, DomainBaseline):
        found.baseline = event.rating
        return [DomainBaseline(event.domain, 0)]
    source = event.source if isinstance(event, LinkAdded | LinkRemoved) else event.url
    page = identity.page(source)
    links = len(event.links) if isinstance(event, PageCrawled) else int(not isinstance(event, PageDeleted))
    if page.domain == found.domain:
        found.links += links
        found.pages += not isinstance(event, LinkAdded)
    else:
        found.backlinks += links
    if isinstance(event, LinkAdded | LinkRemoved):
        return [LinkRemoved(source, event.target)]
    if isinstance(event, PageRedirected):
        return unlink(source, event.target)
    # A crawled page is known even without links. Deleted and then revived, it is known only by its links.
    elsewhere = f"https://{page.domain}/?{int(not page.key.endswith('1'))}"
    return [PageDeleted(source), *unlink(source, elsewhere)]
