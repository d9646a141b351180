"""Tables whose rows are pages, or sites."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec

from ...view.rating import Rating
from .columns import Rows, RowsFunction, TableColumn, Values, column

if TYPE_CHECKING:
    from ...graph.read.nodes import Pages, Sites


def rating_columns(sort_by: Mapping[str, RowsFunction[Values]]) -> dict[str, TableColumn]:
    """A column for each field of a rating object, for rows that have `ratings`."""

    def values_of(name: str) -> RowsFunction[Values]:
        return lambda rows: [getattr(rating, name, None) for rating in rows.ratings]

    fields = msgspec.structs.fields(Rating)
    return {one.name: TableColumn(one.type, values_of(one.name), sort_by.get(one.name)) for one in fields}


@dataclass
class RatedPageRows(Rows):
    """Pages of one site, as lookups show them."""

    pages: Pages
    default_sort = "ur"
    rating = rating_columns(
        {
            "ur": lambda rows: rows.pages.strength,
            "backlinks": lambda rows: rows.pages.backlinks,
            "internal_links": lambda rows: rows.pages.internal_links,
            "ref_domains": lambda rows: rows.pages.ref_domains,
        }
    )

    @cached_property
    def ratings(self) -> list[Rating]:
        pages = self.pages.identities
        return self.index.view.ratings([page.url for page in pages], pages)


@dataclass
class SiteRows(Rows):
    sites: Sites

    @column(str)
    def domain(self) -> Values:
        return self.sites.names

    @column(float, sortable=True)
    def dr(self) -> Values:
        return self.sites.tenths / 10
