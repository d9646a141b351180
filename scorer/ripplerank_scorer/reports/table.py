"""Sorting, paging and streaming, for every report that is a table.

A report finds its rows as arrays of ids and numbers. Only the rows that are asked for become text.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from ..errors import Refused
from ..native.jit import Array
from ..queries.registry import HeldRows

DEFAULT_ROWS = 50
MOST_ROWS = 1000
_ROWS_SORTED_AT_ONCE = 200 * MOST_ROWS

Columns = dict[str, list[Any]]
Row = dict[str, Any]
Answer = dict[str, Any] | Iterator[bytes]
Count = Annotated[int, msgspec.Meta(ge=0, le=2**62)]
Format = Literal["json", "jsonl", "csv"]
Guard = Callable[[], Callable[[Array], Array]]
"""Called as an export starts. What it returns tells later which rows' ids still stand for the same things."""

_encoder = msgspec.json.Encoder()


class Paging(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    limit: Count | None = None
    offset: Count = 0
    sort: str | None = None
    order: Literal["asc", "desc"] | None = None
    format: Format = "json"


@dataclass(frozen=True)
class Table:
    """The functions of rows take their places, which count from 0 in the order that the report found them."""

    total: int
    keys: Mapping[str, Callable[[], Array]]
    """What each sortable column sorts by. The first is the default."""
    render: Callable[[Array], Columns]
    guard: Guard
    summary: Mapping[str, Any] = field(default_factory=dict)
    rising: bool = False
    """Whether the default column is best read from its lowest value."""
    estimated: tuple[str, ...] = ()
    """Columns whose keys are only estimates of what `render` gives."""


class Ranking:
    """Rows from the lowest key up. Ties keep their order, so that pages of rows never overlap.

    Sorting the keys alone is many times quicker than sorting their places, which is left to the ranks asked for.
    """

    def __init__(self, keys: Array) -> None:
        self._keys, self._sorted = keys, np.sort(keys)

    def places(self, ranks: range) -> Array:
        if not ranks:
            return np.zeros(0, np.intp)
        keys, low, high = self._keys, self._sorted[ranks[0]], self._sorted[ranks[-1]]
        lows = np.flatnonzero(keys == low)[ranks[0] - self._sorted.searchsorted(low) :][: len(ranks)]
        between = np.flatnonzero((low < keys) & (keys < high))
        highs = np.flatnonzero(keys == high)[: len(ranks) - len(lows) - len(between)]
        return np.concatenate([lows, between[keys[between].argsort(kind="stable")], highs])

    def parts(self, ranks: range) -> Iterator[Array]:
        for first in range(0, len(ranks), _ROWS_SORTED_AT_ONCE):
            places = self.places(ranks[first : first + _ROWS_SORTED_AT_ONCE])
            yield from np.split(places, range(MOST_ROWS, len(places), MOST_ROWS))


def answer(table: Table, paging: Paging) -> Answer:
    default = next(iter(table.keys))
    sort = paging.sort or default
    if sort not in table.keys:
        raise Refused(f"this report cannot be sorted by {sort[:50]!r}; choose one of {', '.join(table.keys)}")
    order = paging.order or ("asc" if table.rising and sort == default else "desc")
    limit = paging.limit
    if limit is None:
        limit = DEFAULT_ROWS if paging.format == "json" else table.total
    elif limit > MOST_ROWS and paging.format == "json":
        raise Refused(f"`limit` is at most {MOST_ROWS:,}; for more rows, ask for CSV or JSON Lines")
    ranking = Ranking(table.keys[sort]() * (1.0 if order == "asc" else -1.0))
    wanted = range(table.total)[paging.offset :][:limit]

    def rows(part: Array) -> list[Row]:
        rendered = rows_of(table.render(part))
        if sort in table.estimated:
            rendered.sort(key=lambda row: row[sort], reverse=order == "desc")
        return rendered

    if paging.format != "json":
        columns, holds = list(table.render(ranking.places(range(0)))), table.guard()
        parts = stream(columns, (rows(part[holds(part)]) for part in ranking.parts(wanted)))
        return HeldRows(parts, table.total)
    paged = {"total": table.total, "sort": sort, "order": order, "sortable": list(table.keys)}
    return {**table.summary, **paged, "rows": rows(ranking.places(wanted))}


def stream(columns: list[str], parts: Iterator[list[Row]]) -> Iterator[bytes]:
    """The first part is a JSON list of the columns. The others are rows, in JSON Lines."""
    yield _encoder.encode(columns)
    yield from map(_encoder.encode_lines, parts)


def rows_of(columns: Columns) -> list[Row]:
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
