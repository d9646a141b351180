"""The answer to a lookup."""

import msgspec


class Rating(msgspec.Struct, gc=False):
    """A page's ratings and counts."""

    url: str
    domain: str
    known: bool
    ur: float
    dr: float
    baseline: float | None
    backlinks: int
    internal_links: int
    ref_domains: int
    site_ref_domains: int
    status: str
    redirects_to: str | None
