"""Sorting, paging and streaming, for every report that is a table."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import msgspec
from msgspec import Struct

from ...errors import Refused
from .columns import Rows
from .lazy import Array, np
from .params import MAX_ROWS, Paging

DEFAULT_ROWS = 50
_ROWS_SORTED_AT_ONCE = 200 * MAX_ROWS
_encoder = msgspec.json.Encoder()


class Summary(Struct):
    """What an answer says besides its rows."""


@dataclass(frozen=True)
class Table[R: Rows, S: Summary]:
    rows: R
    summary: S


class Paged(Struct):
    total: int
    sort: str
    order: Literal["asc", "desc"]
    sortable: list[str]


@dataclass(frozen=True)
class HeldRows(Iterator[bytes]):
    """The parts of a sorted export, which keeps all its rows in memory until the last part is taken."""

    parts: Iterator[bytes]
    rows: int

    def __next__(self) -> bytes:
        return next(self.parts)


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
            yield from np.split(places, range(MAX_ROWS, len(places), MAX_ROWS))


def answer(table: Table[Rows, Summary], paging: Paging) -> dict[str, Any] | HeldRows:
    rows, columns = table.rows, table.rows.columns()
    sortable = list(dict.fromkeys([rows.default_sort, *(name for name in columns if columns[name].sort_by)]))
    sort = paging.sort or rows.default_sort
    if sort not in columns or not (sort_by := columns[sort].sort_by):
        raise Refused(f"this report cannot be sorted by {sort[:50]!r}; choose one of {', '.join(sortable)}")
    order = paging.order or (rows.default_order if sort == rows.default_sort else "desc")
    limit = paging.limit
    if limit is None:
        limit = DEFAULT_ROWS if paging.format == "json" else len(rows)
    elif limit > MAX_ROWS and paging.format == "json":
        raise Refused(f"`limit` is at most {MAX_ROWS:,}; for more rows, ask for CSV or JSON Lines")
    if isinstance(keys := sort_by(rows), list):
        keys = np.array([-1 if key is None else key for key in keys])
    ranking = Ranking(np.multiply(keys, 1.0 if order == "asc" else -1.0))
    wanted = range(len(rows))[paging.offset :][:limit]

    def render(places: Array) -> list[dict[str, Any]]:
        rendered = rows[places].render()
        if columns[sort].is_estimated:
            rendered.sort(key=lambda row: row[sort], reverse=order == "desc")
        return rendered

    if paging.format != "json":
        still_valid = rows.watch()
        parts = (render(places[still_valid(places)]) for places in ranking.parts(wanted))
        return HeldRows(stream(list(columns), parts), len(rows))
    heading = msgspec.to_builtins([table.summary, Paged(len(rows), sort, order, sortable)])
    return {**heading[0], **heading[1], "rows": render(ranking.places(wanted))}


def stream(columns: list[str], parts: Iterable[list[dict[str, Any]]]) -> Iterator[bytes]:
    """The first part is a JSON list of the columns. The others are rows, in JSON Lines."""
    yield _encoder.encode(columns)
    yield from map(_encoder.encode_lines, parts)
