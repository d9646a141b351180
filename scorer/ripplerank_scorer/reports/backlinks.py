from dataclasses import dataclass
from datetime import date
from functools import cached_property

from msgspec import UNSET, UnsetType

from .parts.declare import Json, Listing, Report
from .parts.params import LinkKindParam, OfPageOrSite
from .parts.source import Array, IndexReader, Pages, StillValid
from .parts.subject import About, Subject, link_details
from .parts.table import Field, Fields, Rows, Table, as_days, strength_text


class OfLinkKind(OfPageOrSite, kw_only=True):
    kind: LinkKindParam = "external"


class BacklinksSummary(About):
    base: float | UnsetType = UNSET  # These two are for a page only.
    strength: float | UnsetType = UNSET


@dataclass
class InboundRows(Rows):
    inbound: Array

    @property
    def sources(self) -> Pages:
        return self.index.reader.pages(self.inbound["source"])

    @property
    def targets(self) -> Pages:
        return self.index.reader.pages(self.inbound["target"])

    @property
    def days(self) -> Array:
        return link_details(self.index, self.inbound)["day"]

    @cached_property
    def labels(self) -> list[tuple[str | None, str | None]]:
        return self.index.reader.labels(link_details(self.index, self.inbound)["label"])

    def watch(self) -> StillValid:
        return self.index.reader.watch_links(self.inbound)


LINK_FIELDS: Fields[InboundRows] = {
    "source": Field(str, lambda rows: rows.sources.urls),
    "ur": Field(float, lambda rows: rows.sources.tenths / 10, sort=lambda rows: rows.sources.strength),
    "dr": Field(
        float, lambda rows: rows.index.reader.sites_of(rows.inbound["domain"]).tenths / 10, sort=True
    ),
    "target": Field(str, lambda rows: rows.targets.urls),
    "anchor": Field(str | None, lambda rows: [anchor or None for _, anchor in rows.labels]),
    "rel": Field(str | None, lambda rows: [rel or None for rel, _ in rows.labels]),
    "followed": Field(bool, lambda rows: rows.inbound["followed"]),
    "internal": Field(bool, lambda rows: rows.inbound["internal"]),
    "redirect": Field(bool, lambda rows: rows.sources.has_status("redirect")),
    "first_seen": Field(date, lambda rows: as_days(rows.days), sort=lambda rows: rows.days),
    "passes": Field(float, lambda rows: rows.inbound["passes"], sort=True, text=strength_text),
}


def no_links(params: Json) -> str:
    return "No such links." if params["kind"] else "No links from other sites; --all adds those from its own."


def _listing(answer: Json, params: Json) -> Listing:
    if "site" in params:
        return Listing("passes ur dr first_seen source target rel anchor", no_links(params))
    total, base = answer["strength"], answer["base"]
    numbers = map(strength_text, (total, base, max(total - base, 0)))
    heading = "Strength {} = base {} + all links {}".format(*numbers)
    return Listing("passes ur dr first_seen source rel anchor", no_links(params), [heading])


@Report(_listing, LINK_FIELDS, sort="passes")
def backlinks(index: IndexReader, params: OfLinkKind) -> Table[BacklinksSummary]:
    """List the links to a page, and the strength that each passes.

    With --all, the page's base and what they pass add up to the strength behind its UR.
    """
    subject = Subject(index, url=params.url, site=params.site)
    parts = () if subject.is_site else (subject.base, subject.strength)
    rows = InboundRows(index, subject.links(params.kind or "external"))
    return Table(rows, BacklinksSummary(*subject.about, *parts))
