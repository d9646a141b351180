from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import UNSET, UnsetType

from .parts.columns import Rows, Values, as_days, column, strength_text
from .parts.declare import Json, Listing, report
from .parts.lazy import Array
from .parts.params import LinkKindParam, OfPageOrSite
from .parts.source import IndexReader
from .parts.subject import About, Subject, link_details
from .parts.table import Table

if TYPE_CHECKING:
    from ..graph.read.nodes import Pages, StillValid


class OfLinkKind(OfPageOrSite, kw_only=True):
    kind: LinkKindParam = "external"


class BacklinksSummary(About):
    base: float | UnsetType = UNSET  # These two are for a page only.
    strength: float | UnsetType = UNSET


@dataclass
class LinkRows(Rows):
    inbound: Array
    default_sort = "passes"

    @property
    def sources(self) -> Pages:
        return self.index.reader.pages(self.inbound["source"])

    @property
    def targets(self) -> Pages:
        return self.index.reader.pages(self.inbound["target"])

    @cached_property
    def details(self) -> Array:
        return link_details(self.index, self.inbound)

    @cached_property
    def labels(self) -> list[tuple[str | None, str | None]]:
        return self.index.reader.labels(self.details["label"])

    def watch(self) -> StillValid:
        return self.index.reader.watch_links(self.inbound)


class BacklinkRows(LinkRows):
    @column(str)
    def source(self) -> Values:
        return self.sources.urls

    @column(float, sort_by=lambda rows: rows.sources.strength)
    def ur(self) -> Values:
        return self.sources.tenths / 10

    @column(float, sortable=True)
    def dr(self) -> Values:
        return self.index.reader.sites_of_domains(self.inbound["domain"]).tenths / 10

    @column(str)
    def target(self) -> Values:
        return self.targets.urls

    @column(str | None)
    def anchor(self) -> Values:
        return [anchor or None for _, anchor in self.labels]

    @column(str | None)
    def rel(self) -> Values:
        return [rel or None for rel, _ in self.labels]

    @column(bool)
    def followed(self) -> Values:
        return self.inbound["followed"]

    @column(bool)
    def internal(self) -> Values:
        return self.inbound["internal"]

    @column(bool)
    def redirect(self) -> Values:
        return self.sources.has_status("redirect")

    @column(date, sort_by=lambda rows: link_details(rows.index, rows.inbound)["day"])
    def first_seen(self) -> Values:
        return as_days(self.details["day"])

    @column(float, sortable=True, text=strength_text)
    def passes(self) -> Values:
        return self.inbound["passes"]


def no_links(params: Json) -> str:
    return "No such links." if params["kind"] else "No links from other sites; --all adds those from its own."


def _listing(answer: Json, params: Json) -> Listing:
    titles = {"passes": "Passes", "ur": "UR", "dr": "DR", "first_seen": "First seen", "source": "Source"}
    labels = {"rel": "Rel", "anchor": "Anchor"}
    if "site" in params:
        return Listing(titles | {"target": "Target"} | labels, no_links(params))
    total, base = answer["strength"], answer["base"]
    heading = "Strength {} = base {} + all links {}".format(
        *map(strength_text, (total, base, max(total - base, 0)))
    )
    return Listing(titles | labels, no_links(params), [heading])


@report(_listing)
def backlinks(index: IndexReader, params: OfLinkKind) -> Table[BacklinkRows, BacklinksSummary]:
    """List the links to a page, and the strength that each passes.

    With --all, the page's base and what they pass add up to the strength behind its UR.
    """
    subject = Subject(index, url=params.url, site=params.site)
    parts = () if subject.is_site else (subject.base, subject.strength)
    return Table(
        BacklinkRows(index, subject.links(params.kind or "external")),
        BacklinksSummary(*subject.about, *parts),
    )
