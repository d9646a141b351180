"""Parses an .xlsx workbook. This runs in an `Archive`'s child process, and so imports neither Arrow nor numpy.

The child's limits stop any workbook in the end. The limits here refuse the known costly kinds within seconds.
"""

import sys
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from ..report import BadFile, Damaged, quote
from .zip_file import failing_as, unpacking_fault

# Excel's own limits.
MAX_ROWS = 1_048_576
MAX_CELL_CHARS = 32_767

MAX_COLUMNS = 1_024
MAX_SHEETS = 500
MAX_STYLE_TAGS = 500_000
MAX_MERGED_RANGES = 500_000
# Time and memory go by the number of XML elements. Only the same cell over and over packs tighter than this.
MAX_ELEMENTS_PER_BYTE = 20
ELEMENT_ALLOWANCE = 500_000

_HEAD_CELL_CHARS = 256
_BATCH_ROWS = 10_000
_BATCH_CHARS = 4 << 20
_SCAN_BYTES = 1 << 20
_FIX = "save the sheet as CSV"
# What openpyxl makes a costly object of: the parts that hold it, the text that marks one, the most, and its name.
_COSTLY_ENTRIES = (
    ("xl/styles.xml", b"<", MAX_STYLE_TAGS, "tags in its styles"),
    ("xl/workbook.xml", b"sheetId=", MAX_SHEETS, "sheets"),
    ("xl/worksheets/", b"mergeCell ", MAX_MERGED_RANGES, "merged ranges"),
)


class Head(NamedTuple):
    """The opening rows of a sheet, with enough of each cell to tell what it is."""

    rows: list[list[str]]
    stated_rows: int | None


class Rows(NamedTuple):
    numbers: list[int]
    cells: list[list[str]]
    chars: int


def check_size(path: str, packed_bytes: int) -> None:
    """Count what the workbook holds without parsing it, which takes a small part of the time."""
    max_elements = ELEMENT_ALLOWANCE + MAX_ELEMENTS_PER_BYTE * packed_bytes
    elements, entries = 0, Counter[str]()
    for name, block in _blocks(path):
        for part, mark, limit, what in _COSTLY_ENTRIES:
            entries[what] += block.count(mark) if name.startswith(part) else 0
            if entries[what] > limit:
                raise BadFile(f"it has over {limit:,} {what}; {_FIX}")
        elements += block.count(b"<") - block.count(b"</")
        if elements > max_elements:
            raise BadFile(
                f"it holds over {max_elements:,} cells and other entries, too many for a file of its size; {_FIX}"
            )


def read_heads(path: str, only: str | None, count: int) -> dict[str, Head]:
    """By title, for every sheet or for the one named."""
    with failing_as(lambda _: BadFile("it is no .xlsx workbook that can be read; save it again, or as CSV")):
        sheets = _open_sheets(path)
        if only is not None and only not in sheets:
            raise BadFile(f"it has no sheet {quote(only)}, only {', '.join(map(quote, sheets))}")
        return {title: _head(sheet, count) for title, sheet in sheets.items() if only in (None, title)}


def read_rows(path: str, title: str, rows_before: int, positions: Sequence[int]) -> Iterator[Rows]:
    """The cells at these positions, of the rows that have any."""
    numbers, cells, chars = list[int](), list[list[str]](), 0
    number = rows_before
    with failing_as(lambda _: Damaged(f"its sheet cannot be read after row {number:,}")):
        rows = islice(_values(_open_sheets(path)[title], max(positions) + 1), rows_before, None)
        for number, row in enumerate(rows, rows_before + 1):
            if number > MAX_ROWS:
                raise BadFile(f"its sheet goes on past row {MAX_ROWS:,}, which is Excel's last; {_FIX}")
            texts = [_text(row[position], MAX_CELL_CHARS) for position in positions]
            if size := sum(map(len, texts)):
                numbers.append(number)
                cells.append(texts)
                chars += size
            if len(numbers) >= _BATCH_ROWS or chars >= _BATCH_CHARS:
                yield Rows(numbers, cells, chars)
                numbers, cells, chars = [], [], 0
    if numbers:
        yield Rows(numbers, cells, chars)


def _blocks(path: str) -> Iterator[tuple[str, bytes]]:
    with failing_as(unpacking_fault), zipfile.ZipFile(path) as file:
        for member in file.infolist():
            with file.open(member) as part:
                while block := part.read(_SCAN_BYTES):
                    yield member.filename, block


@cache
def _open_sheets(path: str) -> dict[str, Any]:
    # openpyxl loads numpy if it can, and numpy's threads reserve memory by the number of cores.
    sys.modules["numpy"] = None  # type: ignore[assignment]
    # It warns of the styles and extensions that it would drop on saving, and nothing is saved here.
    warnings.filterwarnings("ignore", module="openpyxl")
    import openpyxl

    # Given a path, it would go by the extension.
    book = openpyxl.load_workbook(open(path, "rb"), read_only=True, data_only=True, keep_links=False)  # noqa: SIM115
    return {sheet.title: sheet for sheet in book.worksheets}


def _head(sheet: Any, count: int) -> Head:
    head = Head([], sheet.max_row)
    for row in islice(_values(sheet, MAX_COLUMNS), count):
        width = max((column for column, value in enumerate(row, 1) if value is not None), default=0)
        head.rows.append([_text(value, _HEAD_CELL_CHARS) for value in row[:width]])
    return head


def _values(sheet: Any, width: int) -> Iterator[Sequence[object]]:
    # Some writers declare a sheet's size wrongly, and rows past it would be dropped.
    sheet.reset_dimensions()
    yield from sheet.iter_rows(max_col=width, values_only=True)


def _text(value: object, max_chars: int) -> str:
    return "" if value is None else str(value)[:max_chars]
