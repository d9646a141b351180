"""Holds a batch of a table's rows by column.

Arrow and numpy do what has to be done for every row. Python sees each distinct value of a column once.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ..recognising.cells import SkipRow
from ..recognising.layout import Layout
from ..report import ImportReport, Tally

Mask = NDArray[np.bool_]
_BLANKS = " \t\r\n\0\N{NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}\N{ZERO WIDTH SPACE}\N{BOM}"


class ParsedColumn[T](NamedTuple):
    """Holds a column's distinct values, with None for an unreadable one, and each row's index into them."""

    values: list[T | None]
    codes: NDArray[np.integer]

    def map[U](self, function: Callable[[T], U]) -> ParsedColumn[U]:
        return ParsedColumn([None if value is None else function(value) for value in self.values], self.codes)

    def array(self, dtype: DTypeLike) -> NDArray[Any]:
        """Return each row's value, with 0 for None."""
        distinct = np.fromiter((value or 0 for value in self.values), dtype, len(self.values))
        return distinct.take(self.codes)

    def among(self, rows: Mask) -> list[T]:
        """Return the distinct values of these rows."""
        values = (self.values[code] for code in np.unique(self.codes[rows]).tolist())
        return [value for value in values if value is not None]

    def strings(self) -> pa.Array:
        return pa.array(self.values, pa.string()).take(self.codes)


class RowBatch:
    """Holds some rows. A skipped or rejected row leaves `usable`, so it is reported once, for its first fault."""

    def __init__(
        self, numbers: ArrayLike, columns: Mapping[str, pa.Array], layout: Layout, report: ImportReport
    ) -> None:
        self.numbers = np.asarray(numbers, np.int64)
        self._columns = {role: pc.utf8_trim(column, _BLANKS) for role, column in columns.items()}
        self._layout = layout
        self._report = report
        self.usable: Mask = reduce(np.logical_or, map(self.is_filled, columns))
        self.rejected: Mask = np.zeros_like(self.usable)
        report.read += int(self.usable.sum())
        role = next(role for role in reversed(layout.format.required) if role in columns)
        repeats = to_numpy(pc.equal(self.text(role), string(layout.column_name(role))))
        self.skip(repeats, "the header again")

    def text(self, role: str) -> pa.Array:
        """Return the trimmed cells of a column. A column that the table lacks is empty."""
        return self._columns[role] if role in self._columns else pa.repeat(string(""), len(self.numbers))

    def rewrite(self, role: str, column: pa.Array) -> None:
        self._columns[role] = column

    def is_filled(self, role: str) -> Mask:
        return to_numpy(pc.binary_length(self.text(role))) > 0

    def parse[T](
        self, role: str, read: Callable[[str], T | None], *, without: str | None = None
    ) -> ParsedColumn[T]:
        """Return what `read` makes of each cell.

        `SkipRow` skips the row, and another ValueError rejects it. If the row can do `without` the cell, it
        stays, with a warning.
        """
        texts, codes = [""], np.zeros(len(self.numbers), np.int32)
        if role in self._columns:
            encoded = self._columns[role].dictionary_encode()
            texts, codes = encoded.dictionary.to_pylist(), to_numpy(encoded.indices)
        values: list[T | None] = []
        errors = {}
        for text in texts:
            try:
                values.append(read(text))
            except ValueError as error:
                errors[len(values)] = error.with_traceback(None)
                values.append(None)
        if errors:
            failed = self.usable & np.isin(codes, list(errors))
            if without:
                self.tally(failed, self._report.warn, f"{self._name(role)} is unreadable, so {without}")
            else:
                self._drop(failed, role, [errors[code] for code in codes[failed].tolist()])
        return ParsedColumn(values, codes)

    def skip(self, rows: Mask, cause: str) -> None:
        self.tally(rows, self._report.skip, cause)
        self.usable &= ~rows

    def tally(self, rows: Mask, tallies: Callable[[str], Tally], cause: str) -> None:
        """Count those of the rows that are still usable."""
        if numbers := self.numbers[rows & self.usable].tolist():
            tallies(cause).add(*numbers)

    def _drop(self, rows: Mask, role: str, errors: Sequence[ValueError]) -> None:
        name = self._name(role)
        self.rejected[rows] = [not isinstance(error, SkipRow) for error in errors]
        for number, error in zip(self.numbers[rows].tolist(), errors, strict=True):
            if isinstance(error, SkipRow):
                self._report.skip(str(error)).add(number)
            else:
                self._report.reject(number, f"{name}: {error}")
        self.usable &= ~rows

    def _name(self, role: str) -> str:
        return self._layout.column_name(role) if role in self._layout.columns else role


class InputTable(NamedTuple):
    layout: Layout
    batches: Iterator[RowBatch]


def columns_of(rows: Sequence[Sequence[str]], places: Mapping[str, int]) -> dict[str, pa.Array]:
    """Return a column for each role, from the cell at its place. The cells that a short row lacks are empty."""
    return {
        role: pa.array([row[i] if i < len(row) else "" for row in rows], pa.string())
        for role, i in places.items()
    }


def to_numpy(column: pa.Array) -> NDArray[Any]:
    array: NDArray[Any] = column.to_numpy(zero_copy_only=False)
    return array


def string(text: str | None) -> pa.Scalar:
    """Make an Arrow string. Given a bare `str`, Arrow searches for optional libraries at each call."""
    return pa.scalar(text, pa.string())
