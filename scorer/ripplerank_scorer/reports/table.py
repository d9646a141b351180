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

DEFAULT_ROWS = 50
MOST_ROWS = 1000

Columns = dict[str, list[Any]]
Row = dict[str, Any]
Answer = dict[str, Any] | Iterator[bytes]
Count = Annotated[int, msgspec.Meta(ge=0, le=2**62)]
Format = Literal["json", "jsonl", "csv"]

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
    stamps: Callable[[Array], Array]
    """Numbers that change if a row's ids stop standing for the same things, as they may during an export."""
    summary: Mapping[str, Any] = field(default_factory=dict)
    rising: bool = False
    """Whether the default column is best read from its lowest value."""
    estimated: tuple[str, ...] = ()
    """Columns whose keys are only estimates of what `render` gives."""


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
        raise Refused(f"`limit` is at most {MOST_ROWS:,}; with format=csv or format=jsonl you get every row")
    places = lowest(table.keys[sort]() * (1.0 if order == "asc" else -1.0), paging.offset + limit)
    places = places[paging.offset :]

    def rows(part: Array) -> list[Row]:
        rendered = rows_of(table.render(part))
        if sort in table.estimated:
            rendered.sort(key=lambda row: row[sort], reverse=order == "desc")
        return rendered

    if paging.format != "json":
        return stream(list(table.render(places[:0])), map(rows, _unchanged(table, places)))
    paged = {"total": table.total, "sort": sort, "order": order, "sortable": list(table.keys)}
    return {**table.summary, **paged, "rows": rows(places)}


def stream(columns: list[str], parts: Iterator[list[Row]]) -> Iterator[bytes]:
    """The first part is a JSON list of the columns. The others are rows, in JSON Lines."""
    yield _encoder.encode(columns)
    yield from map(_encoder.encode_lines, parts)


def rows_of(columns: Columns) -> list[Row]:
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def lowest(keys: Array, count: int) -> Array:
    """The places of the lowest keys, in order. Ties keep their order, so that pages of rows never overlap."""
    if count >= len(keys):
        return keys.argsort(kind="stable")
    # Sorting is quick whatever the keys, and partitioning is not when most are equal.
    edge = np.sort(keys)[count]
    below = np.flatnonzero(keys < edge)
    below = below[keys[below].argsort(kind="stable")]
    return np.append(below, np.flatnonzero(keys == edge)[: count - len(below)])


def _unchanged(table: Table, places: Array) -> Iterator[Array]:
    stamps = table.stamps(places)
    parts = (slice(first, first + MOST_ROWS) for first in range(0, len(places), MOST_ROWS))
    return (places[part][table.stamps(places[part]) == stamps[part]] for part in parts)
