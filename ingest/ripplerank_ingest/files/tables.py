"""Reads delimited text as batches of rows."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..limits import MAX_MESSAGE_BYTES
from .batch import Batch
from .layout import HEAD_ROWS, Layout, find_layout
from .options import Options
from .report import BadFile, Damaged, Report

SEPARATORS = ",;\t"
_HEAD_CHARS = 1 << 18
_LONGEST_QUOTED_BYTES = 1 << 20

csv.field_size_limit(2 * MAX_MESSAGE_BYTES)


class Table(NamedTuple):
    layout: Layout
    batches: Iterator[Batch]


def read_delimited(first: bytes, rest: Iterator[bytes], options: Options, report: Report) -> Table:
    """Recognise the table that these blocks of lines hold. Raises `BadFile`, now or among the batches."""
    head = first[:_HEAD_CHARS].decode(errors="ignore")
    heads = {separator: list(islice(_reader(_lines(head), separator), HEAD_ROWS)) for separator in SEPARATORS}
    if head.count("\0") > head.count("\n") + 10:
        raise BadFile("it is not text; save a table as CSV or .xlsx, and pack it with gzip or zip if at all")
    separator, layout = find_layout(heads, options)
    lines = _lines(head)
    list(islice(_reader(lines, separator), layout.rows_before))
    body = first[len(head[: lines.tell()].encode()) :]
    return Table(layout, _Body(layout, separator, report).batches(chain([body], rest)))


class _Body:
    """Arrow parses a regular block at four times the speed of `csv`, which takes the blocks that are not."""

    def __init__(self, layout: Layout, separator: str, report: Report) -> None:
        self._layout = layout
        self._separator = separator
        self._report = report
        self._last_row = layout.rows_before

    def batches(self, blocks: Iterable[bytes]) -> Iterator[Batch]:
        try:
            for block in _whole_rows(blocks):
                yield self._parse_regular(block) or self._parse_irregular(block)
        except Damaged as error:
            raise Damaged(f"{error} after row {self._last_row:,}") from None

    def _parse_regular(self, block: bytes) -> Batch | None:
        has_quotes = b'"' in block
        names = [str(position) for position in range(len(self._layout.header))]
        wanted = {names[position]: pa.string() for position in self._layout.columns.values()}
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(block),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1),
                pyarrow.csv.ParseOptions(
                    delimiter=self._separator, newlines_in_values=True, ignore_empty_lines=False
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=wanted, include_columns=list(wanted), check_utf8=False
                ),
            )
        except pa.ArrowInvalid:
            return None
        columns = {role: table[names[i]].combine_chunks() for role, i in self._layout.columns.items()}
        if has_quotes and not _quotes_are_sound(block, table):
            return None
        numbers = np.arange(len(table)) + self._last_row + 1
        self._last_row += len(table)
        return Batch(numbers, columns, self._layout, self._report)

    def _parse_irregular(self, block: bytes) -> Batch:
        width = len(self._layout.header)
        numbers, rows = [], []
        short_rows = 0
        lines = _lines(block.decode())
        reader = _reader(lines, self._separator, strict=True)
        while True:
            start = lines.tell()
            try:
                row = next(reader)
            except StopIteration:
                break
            except csv.Error as error:
                row = self._reread(lines, start, error)
            self._last_row += 1
            if len(row) > width and any(map(str.strip, row[width:])):
                self._report.read += 1
                self._report.reject(
                    self._last_row,
                    f"it has {len(row)} cells, not {width}; quote a cell that holds the separator",
                )
            elif any(row):
                short_rows += len(row) < width
                numbers.append(self._last_row)
                rows.append(row + [""] * (width - len(row)))
        # One short row, at the end of a file whose last line is unfinished, has lost the rest of itself.
        if short_rows == 1 and not block.endswith((b"\n", b"\r")) and 0 < len(row) < width and row[0].strip():
            self._last_row -= 1
            raise Damaged("it is cut off")
        return Batch.of_rows(numbers, rows, self._layout, self._report)

    def _reread(self, lines: io.StringIO, start: int, error: csv.Error) -> list[str]:
        """A row with a stray quote is one line, and must not swallow the rows after it."""
        lines.seek(start)
        line = lines.readline()
        opens_cell = line.startswith('"') or str(error) == "unexpected end of data"
        if opens_cell and not line.endswith(("\n", "\r")):
            raise Damaged("it is cut off")
        row = next(_reader([line.rstrip("\r\n")], self._separator))
        if len(row) < len(self._layout.header):
            if line.startswith('"') and str(error) == "unexpected end of data":
                raise Damaged("it is cut off")
            return line.rstrip("\r\n").split(self._separator)
        return row


def _quotes_are_sound(block: bytes, table: pa.Table) -> bool:
    """Arrow keeps a quote that follows a space, and lets a stray one run on over later rows.

    A writer that quotes every cell leaves no stray ones.
    """
    if any(pc.any(pc.starts_with(column, ' "')).as_py() for column in table.columns) or not _is_balanced(
        block
    ):
        return False
    return block.startswith(b'"') or len(table) >= _count(block, b"\n")


def _whole_rows(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Moves the end of each block out of any quoted cell."""
    carried = b""
    for block in blocks:
        block, carried = carried + block, b""
        if block.endswith(b"\n") and not _is_balanced(block):
            end, inside = len(block), True
            while inside and end and len(block) - end < _LONGEST_QUOTED_BYTES:
                start = block.rfind(b"\n", 0, end - 1) + 1
                inside ^= not _is_balanced(block[start:end])
                end = start
            if not inside:
                block, carried = block[:end], block[end:]
        if block:
            yield block
    if carried:
        yield carried


def _is_balanced(block: bytes) -> bool:
    return _count(block, b'"') % 2 == 0


def _count(block: bytes, byte: bytes) -> int:
    """Several times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == byte[0]))


def _lines(text: str) -> io.StringIO:
    return io.StringIO(text, newline="")


def _reader(lines: Iterable[str], separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
