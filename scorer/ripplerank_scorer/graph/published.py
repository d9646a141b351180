"""The part of the graph that lookups read, from mapped files.

Every page and site has two rows, and `version` tells readers which to use. The scorer writes the other one,
advances `version`, and then brings the first up to date. So a commit appears all at once, a reader never
waits, and a scorer that dies half way leaves a whole view behind. A reader repeats a lookup during which
`version` moved.
"""

from ..native.names import Names
from ..native.records import Column, Int16, Int32, Int64, Record
from .attributes import PageAttributes, SiteAttributes


class Clock(Record):
    version: Int64
    layout: Int64  # Advances when a file has grown or been replaced, and readers must map it again.
    seed: Int64  # Goes into every hash. It is secret, so that nobody can choose names that collide.


class ShownPage(PageAttributes):
    backlinks: Int32
    internal_links: Int32
    ref_domains: Int32
    redirects_to: Int32
    rating: Int16


class ShownSite(SiteAttributes):
    rating: Int16
    ref_domains: Int32


class Published(Record):
    clock: Column[Clock]
    page_names: Names
    site_names: Names
    shown_pages: Column[ShownPage]
    shown_sites: Column[ShownSite]
