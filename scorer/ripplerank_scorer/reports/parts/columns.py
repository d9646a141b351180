"""A table's rows and columns.

A report finds its rows as arrays of ids and numbers. Only the rows that are asked for become text.
"""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, cast

from .lazy import Array, np
from .source import IndexReader

if TYPE_CHECKING:
    from ...graph.read.nodes import StillValid

type Values = Array | list[Any]
type RowsFunction[T] = Callable[[Any], T]


@dataclass(frozen=True)
class TableColumn:
    """Make one with `column`."""

    kind: Any
    values: RowsFunction[Values]
    sort_by: RowsFunction[Values] | None = None
    text: Callable[[Any], str] | None = None
    is_estimated: bool = False


def column(
    kind: Any,
    *,
    sortable: bool = False,
    sort_by: RowsFunction[Values] | None = None,
    is_estimated: bool = False,
    text: Callable[[Any], str] | None = None,
) -> Callable[[RowsFunction[Values]], TableColumn]:
    """Make a method of `Rows` a column whose values have the type `kind`.

    It is `sortable` by its values, or by `sort_by` if that is finer or cheaper. `is_estimated` says that the two
    may disagree, so that each page of rows is sorted again. `text` writes a value for the terminal.
    """
    return lambda values: TableColumn(
        kind, values, sort_by or (values if sortable else None), text, is_estimated
    )


@dataclass
class Rows:
    """Each field of a subclass has an item for each row, unless it is keyword-only.

    The columns are the class's attributes that are a `TableColumn`, or a dict of them by name, in their order.
    """

    index: IndexReader
    default_sort: ClassVar[str]
    default_order: ClassVar[Literal["asc", "desc"]] = "desc"

    @classmethod
    @cache
    def columns(cls) -> dict[str, TableColumn]:
        found: dict[str, TableColumn] = {}
        for name, value in {k: v for base in reversed(cls.__mro__) for k, v in vars(base).items()}.items():
            group = value if isinstance(value, dict) else {name: value}
            found |= {key: item for key, item in group.items() if isinstance(item, TableColumn)}
        return found

    def __len__(self) -> int:
        return len(next(iter(self._per_row().values())))

    def __getitem__(self, places: Array) -> Self:
        return dataclasses.replace(self, **{name: items[places] for name, items in self._per_row().items()})

    def watch(self) -> StillValid:
        """Called as an export starts. Unless a subclass says otherwise, its first field is its pages or sites."""
        return cast("StillValid", next(iter(self._per_row().values())).watch())

    def render(self) -> list[dict[str, Any]]:
        return as_rows({name: column.values(self) for name, column in self.columns().items()})

    def _per_row(self) -> dict[str, Any]:
        return {one.name: getattr(self, one.name) for one in dataclasses.fields(self)[1:] if not one.kw_only}


def as_rows(columns: Mapping[str, Values]) -> list[dict[str, Any]]:
    lists = [values if isinstance(values, list) else values.tolist() for values in columns.values()]
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*lists, strict=True)]


def as_days(numbers: Array | Sequence[int]) -> Array:
    return np.asarray(numbers).astype("datetime64[D]")


def strength_text(value: float) -> str:
    return f"{value:,.3f}" if abs(value) >= 0.001 or not value else f"{value:.1e}"
