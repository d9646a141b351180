"""A table's rows and columns.

A report finds its rows as arrays of ids and numbers. Only the rows that are asked for become text.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self, cast

import msgspec
from msgspec import Struct

from ...view.rating import Rating
from .source import Array, IndexReader, Pages, Sites, StillValid, np

type Values = Array | list[Any]


@dataclass(frozen=True)
class Field[R]:
    """A column of a table whose rows are `R`. Each of its values has the type `kind`."""

    kind: Any
    values: Callable[[R], Values]
    sort: bool | Callable[[R], Values] = False
    """Whether it can be sorted by its values, or else a finer or cheaper key."""
    is_estimated: bool = False
    """The key may disagree with the values, so each page of rows is sorted again."""
    title: str | None = None
    text: Callable[[Any], str] | None = None
    """These two are for the terminal. By default, the title is made from the name."""


type Fields[R] = dict[str, Field[R]]


@dataclass
class Rows:
    """Each attribute of a subclass has an item for each row, unless it is keyword-only."""

    index: IndexReader

    def __len__(self) -> int:
        return len(next(iter(self._per_row().values())))

    def __getitem__(self, places: Array) -> Self:
        return replace(self, **{name: items[places] for name, items in self._per_row().items()})

    def watch(self) -> StillValid:
        """Called as an export starts. Unless a subclass says otherwise, it watches its pages or sites."""
        return cast(StillValid, next(iter(self._per_row().values())).watch())

    def _per_row(self) -> dict[str, Any]:
        return {one.name: getattr(self, one.name) for one in fields(self)[1:] if not one.kw_only}


class Summary(Struct):
    """What an answer says besides its rows."""


@dataclass(frozen=True)
class Table[S: Summary]:
    rows: Rows
    summary: S


@dataclass
class PageRows(Rows):
    pages: Pages

    @cached_property
    def ratings(self) -> list[Rating]:
        return self.index.view.ratings_of(self.pages.identities)


@dataclass
class SiteRows(Rows):
    sites: Sites


def _of_rating(name: str) -> Callable[[Any], Values]:
    return lambda rows: [getattr(rating, name, None) for rating in rows.ratings]


_RATING_KEYS: dict[str, Callable[[PageRows], Values]] = {
    "ur": lambda rows: rows.pages.strength,
    "backlinks": lambda rows: rows.pages.backlinks,
    "internal_links": lambda rows: rows.pages.internal_links,
    "ref_domains": lambda rows: rows.pages.ref_domains,
}
RATING_FIELDS: Fields[Any] = {
    one.name: Field(one.type, _of_rating(one.name), _RATING_KEYS.get(one.name, False))
    for one in msgspec.structs.fields(Rating)
}
"""One site's pages, as lookups show them."""
SITE_FIELDS: Fields[Any] = {
    "domain": Field[SiteRows](str, lambda rows: rows.sites.names),
    "dr": Field[SiteRows](float, lambda rows: rows.sites.tenths / 10, sort=True),
}


def as_days(numbers: Array | Sequence[int]) -> Array:
    return np.asarray(numbers).astype("datetime64[D]")


def strength_text(value: float) -> str:
    return f"{value:,.3f}" if abs(value) >= 0.001 or not value else f"{value:.1e}"
