from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Literal, Self

from msgspec import Meta, Struct

from ..history import KEPT_DAYS
from .backlinks import BacklinkRows
from .overview import Point, rating_history
from .parts.columns import Rows, TableColumn, Values, as_days, column, strength_text
from .parts.declare import Json, Listing, report
from .parts.lazy import Array, np
from .parts.params import LinkKindParam, OfPageOrSite
from .parts.source import IndexReader
from .parts.subject import About, Subject, link_details
from .parts.table import Table

if TYPE_CHECKING:
    from ..graph.read.nodes import StillValid
    from ..graph.read.reader import LinkKind


_TITLES = {"day": "Day", "change": "Change", "passes": "Passes", "ur": "UR", "dr": "DR", "source": "Source"}
# By the state that the link was left in.
_LOGGED_CHANGES = ("lost", "unfollowed", "followed")


class Changes(OfPageOrSite, kw_only=True):
    days: Annotated[int, Meta(ge=1, le=KEPT_DAYS, description="How far to look back.")] = 30
    change: Annotated[
        Literal["won", "lost"] | None, Meta(description="Only the links won, or those lost.")
    ] = None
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
    won: BacklinkRows
    won_days: Array
    order: Array | slice = slice(None)
    default_sort = "day"

    def __len__(self) -> int:
        return len(self.log) + len(self.won)

    def __getitem__(self, places: Array) -> Self:
        is_won = places >= len(self.log)
        logged, won = places[~is_won], places[is_won] - len(self.log)
        order = is_won.argsort(kind="stable").argsort()
        return type(self)(
            self.index, self.numbers[logged], self.log[logged], self.won[won], self.won_days[won], order
        )

    def watch(self) -> StillValid:
        won_still_valid = self.won.watch()

        def still_valid(places: Array) -> Array:
            is_won, valid = places >= len(self.log), np.empty(len(places), bool)
            valid[~is_won] = self.index.losses.remembers(self.numbers[places[~is_won]])
            valid[is_won] = won_still_valid(places[is_won] - len(self.log))
            return valid

        return still_valid

    def join(self, logged: Values, won: Values | TableColumn) -> Array:
        parts = logged, won.values(self.won) if isinstance(won, TableColumn) else won
        return np.concatenate([np.array(part, object) if isinstance(part, list) else part for part in parts])[
            self.order
        ]

    @cached_property
    def texts(self) -> list[tuple[str, str, str | None, str | None]]:
        return self.index.losses.texts(self.numbers)

    def day_key(self) -> Array:
        """Within a day, the links that pass most come first."""
        passes = self.join(self.log["passes"], BacklinkRows.passes)
        return np.subtract(self.join(self.log["day"], self.won_days), 1 / (2 + abs(passes)))

    @column(date, sort_by=day_key)
    def day(self) -> Values:
        return as_days(self.join(self.log["day"], self.won_days))

    @column(Literal["won", "lost", "unfollowed", "followed"])
    def change(self) -> Values:
        return self.join(
            [_LOGGED_CHANGES[state] for state in self.log["state"].tolist()], ["won"] * len(self.won)
        )

    @column(str)
    def source(self) -> Values:
        return self.join([source for source, _, _, _ in self.texts], BacklinkRows.source)

    @column(float, sortable=True)
    def ur(self) -> Values:
        return self.join(self.log["ur"] / 10, BacklinkRows.ur)

    @column(float, sortable=True)
    def dr(self) -> Values:
        return self.join(self.log["dr"] / 10, BacklinkRows.dr)

    @column(str)
    def target(self) -> Values:
        return self.join([target for _, target, _, _ in self.texts], BacklinkRows.target)

    @column(str | None)
    def anchor(self) -> Values:
        return self.join([anchor or None for _, _, _, anchor in self.texts], BacklinkRows.anchor)

    @column(str | None)
    def rel(self) -> Values:
        return self.join([rel or None for _, _, rel, _ in self.texts], BacklinkRows.rel)

    @column(bool)
    def internal(self) -> Values:
        return self.join(self.log["internal"], BacklinkRows.internal)

    @column(float, sortable=True, text=strength_text)
    def passes(self) -> Values:
        return self.join(self.log["passes"] + 0.0, BacklinkRows.passes)  # Adding 0 turns -0.0 into 0.0.


def _listing(answer: Json, params: Json) -> Listing:
    words = "Since {since}: UR {before[ur]} → {now[ur]}, DR {before[dr]} → {now[dr]}; links won {won:,}, lost {lost:,}."
    if answer["lost_since"] > answer["since"]:
        words += " Some losses from before {lost_since} have been forgotten."
    titles = _TITLES | ({"target": "Target"} if "site" in params else {}) | {"anchor": "Anchor"}
    return Listing(titles, "No links won or lost.", [words.format_map(answer)])


@report(_listing)
def changes(index: IndexReader, params: Changes) -> Table[ChangeRows, ChangesSummary]:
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
    return Table(ChangeRows(index, numbers, log, BacklinkRows(index, links.take(new)), days[new]), summary)


def _logged(subject: Subject, kind: LinkKind, since: int) -> tuple[Array, Array]:
    losses, page = subject.index.losses, subject.typed
    numbers, log = losses.into("site", page.domain) if subject.is_site else losses.into("page", page.key)
    wanted = (log["day"] >= since) & ((log["internal"] == (kind == "internal")) | (kind == "all"))
    return numbers[wanted], log.compress(wanted)
