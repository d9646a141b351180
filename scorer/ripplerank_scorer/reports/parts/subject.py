"""What a report is about: a page or a site, and where a site's pages lie."""

from functools import cached_property

from ripplerank_ingest.identity import Identity, Page

from ...errors import Refused
from ...view.rating import Rating
from .source import Array, IndexReader, LinkKind, Pages, np
from .table import Summary

_INDEX_FILES = ("", "index.html", "index.htm", "index.php")
# Each is somewhat under a second of work, for which ingest waits.
MAX_LINKS = 10_000_000
MAX_DETAILED_LINKS = 4_000_000


class About(Summary):
    domain: str
    known: bool  # Tells a table that is empty from an address that was mistyped.


class Subject:
    """It holds until the next commit."""

    def __init__(self, index: IndexReader, *, url: str | None = None, site: str | None = None) -> None:
        if (url is None) == (site is None):
            raise Refused("name one page with `url`, or one site with `site`")
        self.index, self.graph, self.is_site = index, index.reader, url is None
        self.typed = index.identity.typed(url or site or "")
        self._found = self.graph.find([self.typed])
        self.id, self.site = int(self._found.pages.ids[0]), self._found.sites
        """The page's id, which is -1 if the index lacks it."""

    @property
    def about(self) -> tuple[str, bool]:
        """The fields of `About`."""
        return self.typed.domain, bool((self.site.ids[0] if self.is_site else self.id) >= 0)

    @cached_property
    def site_pages(self) -> Pages:
        return self.graph.site_pages(self.typed.domain)

    @property
    def pages(self) -> Pages:
        """All of a site's pages, or the one page if the index has it."""
        return self.site_pages if self.is_site else self.graph.pages([self.id] if self.id >= 0 else [])

    @cached_property
    def page(self) -> Page:
        """The page itself, or the one that stands for the site."""
        id = self.home if self.is_site else self.id
        return self.graph.pages([id]).identities[0] if id >= 0 else self.typed

    @property
    def rating(self) -> Rating:
        return self.index.view.rating(self.page.url, self.page)

    @property
    def base(self) -> float:
        return float(self._found.base[0])

    @property
    def strength(self) -> float:
        return float(self._found.strength[0])

    def links(self, kind: LinkKind, pages: Pages | None = None) -> Array:
        """The links into its pages, or into some others."""
        pages = self.pages if pages is None else pages
        return self.graph.links_into(pages, kind, lambda count: _check_size(count, MAX_LINKS))

    @cached_property
    def home(self) -> int:
        """The id of the page that depth is counted from, or -1.

        A crawl of one folder or port has no links on the domain's home page.
        """
        if self.is_site and self._found.pages.link_count[0]:
            return self.id
        pages = self.site_pages
        linking = pages[pages.link_count > 0] or pages[pages.is_home]
        if not linking:
            return -1
        shortest = linking[linking.key_length.argmin(keepdims=True)]
        folder = shortest.names[0].rpartition("/")[0]
        indexes = self.graph.find_pages([f"{folder}/{name}" for name in _INDEX_FILES])
        return int(next((id for id in indexes.ids if id in linking.ids), shortest.ids[0]))

    @property
    def home_url(self) -> str | None:
        return self.graph.pages([self.home]).urls[0] if self.home >= 0 else None

    def depths(self, pages: Pages) -> Array:
        return self.graph.click_depths(self.home, len(self.site_pages), pages)

    def are_orphans(self, pages: Pages) -> Array:
        return np.asarray(pages.has_status("live") & (pages.internal_links == 0) & (pages.ids != self.home))

    def under(self, path: str, pages: Pages) -> Pages:
        """Those of some pages that lie under a prefix, as people type it."""
        if not (path := path.strip()):
            return pages
        return pages[pages.have_prefix(_prefix(self.index.identity, path, self.typed.domain))]


def link_details(index: IndexReader, links: Array) -> Array:
    """The label and first-seen day of each link."""
    _check_size(len(links), MAX_DETAILED_LINKS)
    return index.reader.details(links)


def shown_depths(depths: Array) -> list[int | None]:
    return [int(depth) if depth < np.inf else None for depth in depths.tolist()]


def _check_size(count: int, limit: int) -> None:
    if count > limit:
        raise Refused(
            f"that report would go through {count:,} links, and its limit is {limit:,}; "
            "ask about one page or one kind of link, or use `ripplerank export`",
            422,
        )


def _prefix(identity: Identity, path: str, domain: str) -> str:
    """The start of a key, or of a key's path, written as keys are."""
    if "://" in path or domain in path.partition("/")[0].lower():
        return identity.typed(path).key
    return identity.page(f"https://{domain}/{path.removeprefix('/')}").key.removeprefix(domain)
