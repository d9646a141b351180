from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Annotated, Literal, Self

from msgspec import Meta, Struct

from ..history import KEPT_DAYS
from .backlinks import LINK_FIELDS, InboundRows
from .overview import Point, rating_history
from .parts.declare import Json, Listing, Report
from .parts.params import LinkKindParam, OfPageOrSite, doc
from .parts.source import Array, IndexReader, LinkKind, StillValid, np
from .parts.subject import About, Subject, link_details
from .parts.table import Field, Fields, Rows, Table, Values, as_days

# By the state that the link was left in.
_LOGGED_CHANGES = ("lost", "unfollowed", "followed")


class Changes(OfPageOrSite, kw_only=True):
    days: Annotated[int, Meta(ge=1, le=KEPT_DAYS, description="How far to look back.")] = 30
    change: Annotated[Literal["won", "lost"] | None, doc("Only the links won, or those lost.")] = None
    kind: LinkKindParam = None


class BothRatings(Struct):
    ur: float
    dr: float


class ChangesSummary(About):
    won: int
    lost: int
    since: date
    lost_since: date
    before: BothRatings
    now: BothRatings
    history: list[Point]


@dataclass
class ChangeRows(Rows):
    """Rows from the log of lost links, and then the links that are new. `order` puts the two together."""

    numbers: Array
    log: Array
    won: InboundRows
    won_days: Array
    order: Array | slice = slice(None)

    def __len__(self) -> int:
        return len(self.log) + len(self.won)

    def __getitem__(self, places: Array) -> Self:
        is_won = places >= len(self.log)
        logged, won = places[~is_won], places[is_won] - len(self.log)
        order = is_won.argsort(kind="stable").argsort()
        parts = self.numbers[logged], self.log[logged], self.won[won], self.won_days[won]
        return type(self)(self.index, *parts, order)

    def watch(self) -> StillValid:
        won_still_valid = self.won.watch()

        def still_valid(places: Array) -> Array:
            is_won, valid = places >= len(self.log), np.empty(len(places), bool)
            valid[~is_won] = self.index.losses.remembers(self.numbers[places[~is_won]])
            valid[is_won] = won_still_valid(places[is_won] - len(self.log))
            return valid

        return still_valid

    @cached_property
    def texts(self) -> list[tuple[str, str, str | None, str | None]]:
        return self.index.losses.texts(self.numbers)

    def join(self, logged: Values, won: Values) -> Array:
        parts = [np.array(part, object) if isinstance(part, list) else part for part in (logged, won)]
        return np.concatenate(parts)[self.order]

    def days(self) -> Array:
        return self.join(self.log["day"], self.won_days)

    def changes(self) -> Array:
        logged = [_LOGGED_CHANGES[state] for state in self.log["state"].tolist()]
        return self.join(logged, ["won"] * len(self.won))

    def day_key(self) -> Array:
        """Within a day, the links that pass most come first."""
        return np.asarray(self.days() - 1 / (2 + np.abs(FIELDS["passes"].values(self))))


def _as_for_links(name: str, logged: Callable[[ChangeRows], Values]) -> Fields[ChangeRows]:
    """A column of the backlinks, given its values for the rows from the log."""
    won = LINK_FIELDS[name]

    def values(rows: ChangeRows) -> Values:
        return rows.join(logged(rows), won.values(rows.won))

    return {name: Field(won.kind, values, sort=bool(won.sort), text=won.text)}


FIELDS: Fields[ChangeRows] = {
    "day": Field(date, lambda rows: as_days(rows.days()), sort=ChangeRows.day_key),
    "change": Field(Literal["won", "lost", "unfollowed", "followed"], ChangeRows.changes),
    **_as_for_links("source", lambda rows: [source for source, _, _, _ in rows.texts]),
    **_as_for_links("ur", lambda rows: rows.log["ur"] / 10),
    **_as_for_links("dr", lambda rows: rows.log["dr"] / 10),
    **_as_for_links("target", lambda rows: [target for _, target, _, _ in rows.texts]),
    **_as_for_links("anchor", lambda rows: [anchor or None for _, _, _, anchor in rows.texts]),
    **_as_for_links("rel", lambda rows: [rel or None for _, _, rel, _ in rows.texts]),
    **_as_for_links("internal", lambda rows: rows.log["internal"]),
    **_as_for_links("passes", lambda rows: rows.log["passes"] + 0.0),  # Adding 0 turns -0.0 into 0.0.
}


def _listing(answer: Json, params: Json) -> Listing:
    words = "Since {since}: UR {before[ur]} → {now[ur]}, DR {before[dr]} → {now[dr]}; links won {won:,}, lost {lost:,}."
    if answer["lost_since"] > answer["since"]:
        words += " Some losses from before {lost_since} have been forgotten."
    shown = f"day change passes ur dr source {'target' if 'site' in params else ''} anchor"
    return Listing(shown, "No links won or lost.", [words.format_map(answer)])


@Report(_listing, FIELDS, sort="day")
def changes(index: IndexReader, params: Changes) -> Table[ChangesSummary]:
    """List the links won and lost lately, beside the rating's move."""
    subject = Subject(index, url=params.url, site=params.site)
    kind, since = params.kind or ("external" if subject.is_site else "all"), index.today - params.days + 1
    links = subject.links(kind)
    days = link_details(index, links)["day"]
    new = np.flatnonzero(days >= since)
    numbers, log = _logged(subject, kind, since)
    lost = log["state"] != _LOGGED_CHANGES.index("followed")
    points, existed = rating_history(subject, since - 1), index.history.first_day < since
    summary = ChangesSummary(
        *subject.about,
        won=len(new) + int((~lost).sum()),
        lost=int(lost.sum()),
        since=as_days([since]).item(),
        lost_since=as_days([max(since, index.losses.whole_since)]).item(),
        before=BothRatings(points[0].ur * existed, points[0].dr * existed),
        now=BothRatings(points[-1].ur, points[-1].dr),
        history=points,
    )
    if params.change:
        wanted = lost == (params.change == "lost")
        numbers, log, new = numbers[wanted], log.compress(wanted), new if params.change == "won" else new[:0]
    return Table(ChangeRows(index, numbers, log, InboundRows(index, links.take(new)), days[new]), summary)


def _logged(subject: Subject, kind: LinkKind, since: int) -> tuple[Array, Array]:
    losses, page = subject.index.losses, subject.typed
    numbers, log = losses.into("site", page.domain) if subject.is_site else losses.into("page", page.key)
    wanted = (log["day"] >= since) & ((log["internal"] == (kind == "internal")) | (kind == "all"))
    return numbers[wanted], log.compress(wanted)
