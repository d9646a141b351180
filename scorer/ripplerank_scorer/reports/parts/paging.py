"""Sorting, paging and streaming, for every report that is a table."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import msgspec
from msgspec import Struct

from ...errors import Refused
from .params import MAX_ROWS, Paging
from .source import Array, np
from .table import Fields, Summary, Table

DEFAULT_ROWS = 50
_ROWS_SORTED_AT_ONCE = 200 * MAX_ROWS
_encoder = msgspec.json.Encoder()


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


def answer(
    table: Table[Summary], fields: Fields[Any], default: str, paging: Paging
) -> dict[str, Any] | HeldRows:
    """`default` is the column to sort by, and a leading + says that it is best read from its lowest value."""
    rows, first = table.rows, default.removeprefix("+")
    sortable = list(dict.fromkeys([first, *(name for name in fields if fields[name].sort)]))
    if (sort := paging.sort or first) not in sortable:
        raise Refused(f"this report cannot be sorted by {sort[:50]!r}; choose one of {', '.join(sortable)}")
    order = paging.order or ("asc" if default == f"+{sort}" else "desc")
    limit = paging.limit
    if limit is None:
        limit = DEFAULT_ROWS if paging.format == "json" else len(rows)
    elif limit > MAX_ROWS and paging.format == "json":
        raise Refused(f"`limit` is at most {MAX_ROWS:,}; for more rows, ask for CSV or JSON Lines")
    key = fields[sort].sort
    if isinstance(keys := (key if callable(key) else fields[sort].values)(rows), list):
        keys = np.array([-1 if key is None else key for key in keys])
    ranking = Ranking(np.multiply(keys, 1.0 if order == "asc" else -1.0))
    wanted = range(len(rows))[paging.offset :][:limit]

    def render(places: Array) -> list[dict[str, Any]]:
        part = rows[places]
        columns = [field.values(part) for field in fields.values()]
        lists = [values if isinstance(values, list) else values.tolist() for values in columns]
        rendered = [dict(zip(fields, cells, strict=True)) for cells in zip(*lists, strict=True)]
        if fields[sort].is_estimated:
            rendered.sort(key=lambda row: row[sort], reverse=order == "desc")
        return rendered

    if paging.format != "json":
        still_valid = rows.watch()
        parts = (render(places[still_valid(places)]) for places in ranking.parts(wanted))
        return HeldRows(stream(list(fields), parts), len(rows))
    heading = msgspec.to_builtins([table.summary, Paged(len(rows), sort, order, sortable)])
    return {**heading[0], **heading[1], "rows": render(ranking.places(wanted))}


def stream(columns: list[str], parts: Iterable[list[dict[str, Any]]]) -> Iterator[bytes]:
    """The first part is a JSON list of the columns. The others are rows, in JSON Lines."""
    yield _encoder.encode(columns)
    yield from map(_encoder.encode_lines, parts)
