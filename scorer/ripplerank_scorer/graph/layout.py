"""The graph's records.

A page's id is that of its key in `page_names`. A *site* is a domain name, with perhaps a baseline, and lives
in mapped files. It gets a *domain* record in memory only while it has pages.
"""

from ..native.arena import ARENA, SPAN, TOGGLES
from ..native.columns import column, header, struct
from ..native.names import NAMES
from ..native.slots import SLOTS
from ..view.layout import VIEW_FIELDS

DIRTY, UNSAVED, HOME, IN_UNDO_LOG, FORGOTTEN = 1, 2, 4, 8, 16
"""Flags. A dirty node is listed for the next publication, and an unsaved one is written to the store too.

The links that a forgotten domain loses in this commit stay out of the log of lost links.
"""

ABSENT, UNFOLLOWED, FOLLOWED = range(3)
"""A link's state."""

INTERNAL, PASSES_NOTHING, REFERRAL = range(3)
"""The low two bits of an entry in a page's links. The rest is the target, or for a referral its pair."""
MOST_IDS = 2**29

GAUGE = struct(strength="f8", low="f4", high="f4")
"""All that a push touches at its target: the strength, and the window within which it needs no attention.

For a domain the strength here is the sum before its floor. A node in the queue has an endless window.
"""
LEVEL = header(gauges=column(GAUGE), queue=column("i4"))

PAGE = struct(
    links=SPAN,
    share="f4",  # What each followed link was last sent.
    domain="i4",  # -1 for an unused id.
    rating="i2",
    status="i1",
    flags="i1",
    sources=TOGGLES,  # Twice the source page, plus 1 if the link is followed.
    backlinks="i4",
    ref_domains="i4",
    mark="i4",  # Scratch space, 0 between events.
    spelling="i4",
)
DETAIL = struct(label="i4", day="u2")
"""A link's interned rel and anchor, and the day it was first seen. It stands at the link's own position."""

SITE = struct(baseline="f4", domain="i4", flags="i1")
"""`domain` is valid only if that domain names this site in turn."""
DOMAIN_SENT = struct(site="i4", vote="f8", handover="f8", referral_vote="f8", referral_cap="f8")
"""What a domain last sent: to the domains that it links to, to the one that it moved to, and to pages."""
DOMAIN = struct(
    sent=DOMAIN_SENT,
    floor="f8",
    reach="f8",
    site="i4",  # -1 for an unused id.
    moved_to="i4",
    home="i4",
    rating="i2",
    flags="i2",
    targets=TOGGLES,
    sources=TOGGLES,
    referrals=TOGGLES,
    pages=TOGGLES,
)
PAIR = struct(shares="f8", owner="i4", target="i4", count="i4")
"""The followed links from a domain to a page (a referral), or to the domain `~target` (a domain link)."""

PENDING = struct(amount="f8", pair="i8")
"""A change of share that has yet to reach its referral."""
PAGE_SENT = struct(page="i4", share="f4")
LINK = struct(source="i4", target="i4", label="i4", day="u2", state="i1")
CHANGE = struct(after=LINK, before=LINK)

KEPT_FIELDS = {**VIEW_FIELDS, "labels": NAMES, "sites": column(SITE)}
"""The parts that live in the view's folder, and outlast a clean stop."""

GRAPH = header(
    **KEPT_FIELDS,
    pages=column(PAGE),
    page_level=LEVEL,
    links=ARENA,
    details=column(DETAIL),
    label_uses=column("i4"),
    domains=column(DOMAIN),
    domain_level=LEVEL,
    unused_domains=column("i4"),
    pairs=column(PAIR),
    pair_slots=SLOTS,
    first_unused_pair="i8",
    pending=column(PENDING),
    sets=ARENA,
    marks=column("u1"),
    # What has happened since the last commit.
    changes=column(CHANGE),
    dirty_pages=column("i4"),
    dirty_domains=column("i4"),
    dirty_sites=column("i4"),
    idle_labels=column("i4"),
    # During a what-if, what each node had sent before it.
    on_trial="?",
    pages_undo=column(PAGE_SENT),
    domains_undo=column(DOMAIN_SENT),
    assumed_links="i8",
    link_count="i8",
    links_added="i8",
    links_removed="i8",
    pushes="i8",
    work="i8",  # Links pushed along.
)
