"""The graph's records. Nothing outside this package knows them.

A page's id is that of its key in `page_names`. A *site* is a domain name, with its attributes, and lives
in mapped files. It gets a *domain* record in memory only while it has pages.
"""

from ..native.arena import Arena, Span, ToggleSet
from ..native.names import Names
from ..native.records import (
    ArrayOf,
    Bool,
    Column,
    Float32,
    Float64,
    Int8,
    Int16,
    Int32,
    Int64,
    Record,
    UInt8,
    UInt16,
)
from .attributes import PageAttributes, SiteAttributes
from .published import Published

DIRTY, UNSAVED, HOME, IN_UNDO_LOG, FORGOTTEN = 1, 2, 4, 8, 16
"""Flags. A dirty node is listed for the next publication, and an unsaved one is written to the store too.

The links that a forgotten domain loses in this commit stay out of the log of lost links.
"""

MAX_IDS = 2**29


class Total(Record):
    """All that a push touches at its target: the strength, and the thresholds past which the node is queued.

    For a domain the strength here is the sum before its floor. A queued node's thresholds are infinite, so it is
    not queued twice.
    """

    strength: Float64
    low: Float32
    high: Float32


class Level(Record):
    """Pages form one level of the computation, and domains the other."""

    totals: Column[Total]
    queue: Column[Int32]


class PageRecord(PageAttributes):
    mark: Int32  # Scratch space, which is 0 between events.
    backlinks: Int32
    ref_domains: Int32
    links: Span  # Link entries.
    share: Float32  # What each followed link was last sent.
    domain: Int32  # -1 for an unused id.
    sources: ToggleSet  # Source entries.
    flags: Int32
    rating: Int16


class LinkDetail(Record):
    """It stands at the same position as its link's entry."""

    label: Int32  # The id of its rel and anchor together.
    day: UInt16  # When it was first seen.


class SiteRecord(SiteAttributes):
    domain: Int32  # Valid only if that domain names this site in turn.
    flags: Int8


class DomainSent(Record):
    """What a domain last sent: to the domains that it links to, to the one that it moved to, and to pages."""

    site: Int32
    vote: Float64
    handover: Float64
    referral_vote: Float64
    referral_cap: Float64


class PageSent(Record):
    page: Int32
    share: Float32


class DomainRecord(Record):
    sent: DomainSent
    floor: Float64
    reach: Float64
    site: Int32  # -1 for an unused id.
    moved_to: Int32
    home: Int32
    rating: Int16
    flags: Int16
    targets: ToggleSet
    sources: ToggleSet
    referrals: ToggleSet
    pages: ToggleSet


class PairRecord(Record):
    """The followed links from a domain to a page (a referral), or to the domain `~target` (a domain link)."""

    shares: Float64
    owner: Int32
    target: Int32
    count: Int32


class PendingShare(Record):
    """A change of share that has yet to reach its referral."""

    amount: Float64
    pair: Int64


class LinkRecord(Record):
    """A link in full, as it is logged, stored and read out."""

    source: Int32
    target: Int32
    label: Int32
    day: UInt16
    state: Int8


class LinkChange(Record):
    after: LinkRecord
    before: LinkRecord


class Kept(Published):
    """The parts that live in the view's folder, and outlast a clean stop."""

    labels: Names
    sites: Column[SiteRecord]


class GraphState(Kept):
    pages: Column[PageRecord]
    page_level: Level
    links: Arena
    details: Column[LinkDetail]
    label_uses: Column[Int32]
    domains: Column[DomainRecord]
    domain_level: Level
    unused_domains: Column[Int32]
    pairs: Column[PairRecord]
    pair_slots: Column[Int64]
    first_unused_pair: Int64
    pending: Column[PendingShare]
    sets: Arena
    marks: Column[UInt8]
    # What has happened since the last commit.
    changes: Column[LinkChange]
    dirty_pages: Column[Int32]
    dirty_domains: Column[Int32]
    dirty_sites: Column[Int32]
    idle_labels: Column[Int32]
    # During a what-if, what each node had sent before it.
    on_trial: Bool
    pages_undo: Column[PageSent]
    domains_undo: Column[DomainSent]
    assumed_links: Int64
    link_count: Int64
    links_added: Int64
    links_removed: Int64
    pushes: Int64
    work: Int64  # Links pushed along.


StateArray = ArrayOf[GraphState]
"""What a kernel takes. Its only row is the graph."""
