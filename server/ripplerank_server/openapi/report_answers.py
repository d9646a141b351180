"""The shapes of the reports, which the scorer builds column by column. A test holds real answers to them."""

from datetime import date
from typing import Annotated, Any, Literal

from msgspec import UNSET, Struct, UnsetType, defstruct, structs

from ripplerank_scorer.reports.overview import Point
from ripplerank_scorer.view.reader import Rating

from .answers import either


class _Table(Struct):
    total: int
    sort: str
    order: Literal["asc", "desc"]
    sortable: list[str]


class _TableOfSubject(_Table):
    domain: str
    known: bool


def _struct(name: str, *bases: type[Struct], **fields: Any) -> Any:
    """A field that may be absent is given as `(type, UNSET)`."""
    declared: list[Any] = [
        (key, *kind) if type(kind) is tuple else (key, kind) for key, kind in fields.items()
    ]
    return defstruct(name, declared, bases=bases or None, kw_only=True)


def _list(item: Any) -> Any:
    return list[item]


def _table(name: str, row: Any, base: type[Struct] = _TableOfSubject, /, **summary: Any) -> Any:
    return _struct(f"{name}Table", base, rows=_list(row), **summary)


_Text = str | None
_OfPage = float | UnsetType, UNSET
_Link = _struct("LinkRow", source=str, ur=float, target=str, anchor=_Text, rel=_Text, passes=float)
_Domain = _struct("DomainRow", domain=str, dr=float)
_Both = _struct("BothRatings", ur=float, dr=float)
_Move = _struct("Move", before=float, after=float, change=float)

_PROSPECT = {"links": int, "would_pass": float}
PROSPECTS = (
    _struct("Prospect", Rating, position=int, **_PROSPECT, error=None),
    _struct(
        "BadProspect",
        position=int,
        **dict.fromkeys([*(field.name for field in structs.fields(Rating)), *_PROSPECT]) | {"url": str},
        error=str,
    ),
)

REPORT_ANSWERS: dict[str, Any] = {
    "overview": _struct(
        "Overview",
        Rating,
        place=int | None,
        depth=int | None,
        links=int,
        strength=_struct("Strength", total=float, base=float, internal=float, external=float),
        site=_struct(
            "SiteOverview",
            **dict.fromkeys(("pages", "gone", "redirects", "orphans", "backlinks", "internal_links"), int),
            home=_Text,
            place=int | None,
            sites=int,
        ),
        history=list[Point],
    ),
    "top": _table("Top", _struct("TopPage", Rating, depth=int | None, links=int), home=_Text),
    "sites": _table(
        "Sites", _struct("TopSite", _Domain, baseline=float | None, ref_domains=int, pages=int), _Table
    ),
    "backlinks": _table(
        "Backlinks",
        _struct("Backlink", _Link, dr=float, followed=bool, internal=bool, redirect=bool, first_seen=date),
        base=_OfPage,
        strength=_OfPage,
    ),
    "domains": _table(
        "Domains",
        _struct("ReferringDomain", _Domain, links=int, passes=float),
        **dict.fromkeys(("base", "internal", "top_up", "strength"), float),
    ),
    "anchors": _table(
        "Anchors", _struct("Anchor", anchor=_Text, links=int, followed=int, domains=int, passes=float)
    ),
    "changes": _table(
        "Changes",
        _struct(
            "Change",
            _Link,
            day=date,
            change=Literal["won", "lost", "unfollowed", "followed"],
            dr=float,
            internal=bool,
        ),
        won=int,
        lost=int,
        since=date,
        lost_since=date,
        before=_Both,
        now=_Both,
        history=list[Point],
    ),
    "broken": _table("Broken", _struct("BrokenPage", Rating, reclaims=float)),
    "broken-links": _table(
        "BrokenLinks", _struct("BrokenLink", _Link, status=Literal["gone", "redirect"], ends_at=_Text)
    ),
    "redirects": _table(
        "Redirects",
        _struct(
            "Redirect",
            url=str,
            ur=float,
            hops=int,
            outcome=Literal["live", "gone", "loop"],
            ends_at=_Text,
            chain=list[str],
            backlinks=int,
            internal_links=int,
        ),
    ),
    "opportunities": _table(
        "Opportunities",
        _struct("Opportunity", source=str, ur=float, links=int, gain=float, ur_after=float, sitewide=bool),
        ur=float,
        set_apart=int,
    ),
    "what-if": _struct(
        "Outcome",
        **dict.fromkeys(("pages", "winners", "losers"), _list(_struct("PageMove", _Move, url=str))),
        sites=_list(_struct("SiteMove", _Move, domain=str)),
        moved_pages=int,
        moved_sites=int,
    ),
    "compare": _table("Compare", Annotated[Any, either(*(kind.__name__ for kind in PROSPECTS))], _Table),
    "gap": _table(
        "Gap", _struct("GapDomain", _Domain, competitors=int, links_to=list[str], would_pass=float), _Table
    ),
}
