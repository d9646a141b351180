"""Reads delimited text as batches of rows."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from ...limits import MAX_MESSAGE_BYTES
from ..options import Options
from ..recognising.layout import HEAD_ROWS, Layout, find_layout
from ..report import BadFile, Damaged, ImportReport
from .rows import InputTable, RowBatch, columns_of

SEPARATORS = ",;\t"
_HEAD_BYTES = 1 << 18
_MAX_QUOTED_BYTES = 1 << 20
_CONTROL = re.compile("[\0-\b\x0e-\x1a]")

csv.field_size_limit(2 * MAX_MESSAGE_BYTES)


def read_delimited(first: bytes, rest: Iterator[bytes], options: Options, report: ImportReport) -> InputTable:
    """Recognise the table in these blocks of lines. This and the table's batches may raise `BadFile`."""
    head = first[:_HEAD_BYTES].decode(errors="ignore")
    heads = {separator: list(islice(_reader(_lines(head), separator), HEAD_ROWS)) for separator in SEPARATORS}
    try:
        separator, layout = find_layout(heads, options)
    except BadFile:
        if len(_CONTROL.findall(head)) > len(head) / 50:
            raise BadFile(
                "it is not text; save a table as CSV or .xlsx, packed with gzip or zip if at all"
            ) from None
        raise
    lines = _lines(head)
    list(islice(_reader(lines, separator), layout.rows_before))
    body = first[len(head[: lines.tell()].encode()) :]
    return InputTable(layout, _RowParser(layout, separator, report).batches(chain([body], rest)))


class _RowParser:
    """Parses regular blocks with Arrow, which is four times as fast, and irregular ones with `csv`."""

    def __init__(self, layout: Layout, separator: str, report: ImportReport) -> None:
        self._layout = layout
        self._separator = separator
        self._width = len(layout.header)
        self._report = report
        self._last_row = layout.rows_before

    def batches(self, blocks: Iterable[bytes]) -> Iterator[RowBatch]:
        try:
            for block in _whole_rows(blocks):
                yield self._parse_regular(block) or self._parse_irregular(block)
        except BadFile as error:
            raise error.after("row", self._last_row) from None

    def _parse_regular(self, block: bytes) -> RowBatch | None:
        lines = max(_count(block, b"\n"), _count(block, b"\r"))
        # Arrow would give each blank line a full row of cells.
        if lines * self._width > 2 * len(block) or not _is_balanced(block):
            return None
        names = list(map(str, range(self._width)))
        wanted = {names[position]: pa.string() for position in self._layout.columns.values()}
        try:
            table = arrow_csv.read_csv(
                pa.py_buffer(block),
                arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1),
                arrow_csv.ParseOptions(
                    delimiter=self._separator, newlines_in_values=True, ignore_empty_lines=False
                ),
                arrow_csv.ConvertOptions(column_types=wanted, include_columns=list(wanted), check_utf8=False),
            )
        except pa.ArrowInvalid:
            return None
        # Arrow lets a stray quote swallow later rows. That cannot happen if the writer quotes every cell.
        if len(table) < lines and not block.startswith(b'"'):
            return None
        columns = {role: table[names[i]].combine_chunks() for role, i in self._layout.columns.items()}
        # It also takes a quote that follows a space for text.
        if any(pc.any(pc.starts_with(column, ' "')).as_py() for column in columns.values()):
            return None
        numbers = np.arange(len(table)) + self._last_row + 1
        self._last_row += len(table)
        return RowBatch(numbers, columns, self._layout, self._report)

    def _parse_irregular(self, block: bytes) -> RowBatch:
        numbers, rows = [], []
        for row in self._rows(block.decode()):
            self._last_row += 1
            if any(map(str.strip, row[self._width :])):
                self._report.read += 1
                cause = f"it has {len(row)} cells, not {self._width}; quote a cell that holds the separator"
                self._report.reject(self._last_row, cause)
            elif any(map(str.strip, row)):
                numbers.append(self._last_row)
                rows.append(row)
        # If the only short row is the file's unfinished last line, it has lost the rest of itself.
        short = [number for number, row in zip(numbers, rows, strict=True) if len(row) < self._width]
        if short == [self._last_row] and not block.endswith((b"\n", b"\r")):
            self._last_row -= 1
            raise Damaged("it is cut off")
        return RowBatch(numbers, columns_of(rows, self._layout.columns), self._layout, self._report)

    def _rows(self, text: str) -> Iterator[list[str]]:
        lines = _lines(text)
        reader = _reader(lines, self._separator, strict=True)
        reread = 0
        while (start := lines.tell()) < len(text):
            try:
                yield next(reader)
            except csv.Error:
                reread += lines.tell() - start
                if reread > 4 * len(text):
                    raise Damaged("its quotes stop pairing up") from None
                at_end = lines.tell() == len(text)
                lines.seek(start)
                yield self._row_with_stray_quote(lines.readline(), at_end)

    def _row_with_stray_quote(self, line: str, at_end: bool) -> list[str]:
        """Read such a row as a single line, so that it does not swallow the rows after it."""
        cells = line.rstrip("\r\n")
        if at_end and not _is_balanced(line.encode()) and (cells == line or line.startswith('"')):
            raise Damaged("it is cut off")
        row = next(_reader([cells], self._separator))
        return row if len(row) >= self._width else cells.split(self._separator)


def _whole_rows(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the blocks, with each end moved out of any quoted cell."""
    carried = b""
    for block in blocks:
        block, carried = carried + block, b""
        if block.endswith(b"\n") and not _is_balanced(block):
            end, inside = len(block), True
            while inside and end and len(block) - end < _MAX_QUOTED_BYTES:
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
    """Count a byte, several times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == byte[0]))


def _lines(text: str) -> io.StringIO:
    return io.StringIO(text, newline="")


def _reader(lines: Iterable[str], separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
