"""What the view's files hold.

Every page and site has two rows, and `version` tells readers which to use. The scorer writes the other one,
advances `version`, and then brings the first up to date. So a commit appears all at once, a reader never
waits, and a scorer that dies half way leaves a whole view behind. A reader repeats a lookup during which
`version` moved.
"""

from ..native.columns import column, struct
from ..native.names import NAMES

UNKNOWN, MENTIONED, CRAWLED, REDIRECT, GONE = range(5)
"""A page's status. A mentioned page is known only as an end of some link."""
STATUS_WORDS = ("live", "live", "live", "redirect", "gone")

PREFIXES = {len(prefix): prefix for prefix in ("http://", "https://", "http://www.", "https://www.")}
"""What stands before a page's key in its address. The length tells them apart, and is called the spelling."""

CLOCK = struct(version="i8", layout="i8", seed="i8")
"""`layout` advances when a file has grown or been replaced, and readers must map it again.

`seed` goes into every hash, and is secret so that nobody can choose names that collide.
"""
SHOWN_PAGE = struct(
    rating="i2",
    status="i1",
    spelling="i1",
    backlinks="i4",
    internal_links="i4",
    ref_domains="i4",
    redirects_to="i4",
)
SHOWN_SITE = struct(rating="i2", ref_domains="i4", baseline="f4")

VIEW_FIELDS = {
    "clock": column(CLOCK),
    "page_names": NAMES,
    "site_names": NAMES,
    "shown_pages": column(SHOWN_PAGE),
    "shown_sites": column(SHOWN_SITE),
}
