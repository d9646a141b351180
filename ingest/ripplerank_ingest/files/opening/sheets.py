"""Reads the cells of an .xlsx workbook as text. This runs in the child process of a `ZipArchive`."""

import os
import zipfile
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache, lru_cache
from itertools import batched, islice

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum

from ..report import BadFile, quote
from .expansion import check_expansion
from .zip_file import failing_as, unpacking_fault

# These two are Excel's own limits.
MAX_ROWS = 1_048_576
MAX_CELL_CHARS = 32_767

MAX_COLUMNS = 1_024
MAX_SHEETS = 500
# Time and memory grow with the number of XML elements. Only one cell repeated many times packs tighter than this.
MAX_ELEMENTS_PER_BYTE = 20
ELEMENT_ALLOWANCE = 500_000

_HEAD_CELL_CHARS = 256
_BATCH_ROWS = 10_000
_SCAN_BYTES = 1 << 20
_FIX = "save the sheet as CSV"


def check_size(path: str, packed_bytes: int) -> None:
    """Refuse a workbook that holds too much for its size. Counting is far faster than parsing."""
    max_elements = ELEMENT_ALLOWANCE + MAX_ELEMENTS_PER_BYTE * packed_bytes
    elements = sheets = 0
    with failing_as(unpacking_fault), zipfile.ZipFile(path) as file:
        for member in file.infolist():
            with file.open(member) as part:
                while block := part.read(_SCAN_BYTES):
                    sheets += block.count(b"sheetId=") if member.filename == "xl/workbook.xml" else 0
                    if sheets > MAX_SHEETS:
                        raise BadFile(f"it has over {MAX_SHEETS} sheets; {_FIX}")
                    elements += block.count(b"<") - block.count(b"</")
                    if elements > max_elements:
                        raise BadFile(
                            f"it holds over {max_elements:,} cells and other entries, "
                            f"too many for a file of its size; {_FIX}"
                        )


def read_heads(path: str, only: str | None, count: int) -> dict[str, list[list[str]]]:
    """Return the first `count` rows of every sheet, or of the one named, by title. Long cells are cut short."""
    titles = [sheet.name for sheet in _book(path).sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if only is not None and only not in titles:
        raise BadFile(f"it has no sheet {quote(only)}, only {', '.join(map(quote, titles))}")
    return {
        title: [_head_row(row) for row in islice(_rows(path, title), count)]
        for title in titles
        if only in (None, title)
    }


def read_rows(
    path: str, packed_bytes: int, title: str, rows_before: int, positions: Sequence[int]
) -> Iterator[tuple[list[int], list[list[str]], int]]:
    """Yield the cells at these positions in batches, each with its row numbers and the sheet's height."""
    numbered = islice(enumerate(_rows(path, title), 1), rows_before, None)
    picked = ((number, [_text(row[i], MAX_CELL_CHARS) for i in positions]) for number, row in numbered)
    chars = 0
    for batch in batched((row for row in picked if any(row[1])), _BATCH_ROWS, strict=False):
        rows = [cells for _, cells in batch]
        # A workbook stores a string once, however many cells hold it.
        chars += sum(len(cell) for cells in rows for cell in cells)
        check_expansion(chars, packed_bytes)
        yield [number for number, _ in batch], rows, _sheet(path, title).total_height + 1


@cache
def _book(path: str) -> CalamineWorkbook:
    # At the memory limit calamine prints a message of its own and aborts. The parent reports that limit.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    with failing_as(lambda _: BadFile("it is not a readable .xlsx workbook; save it again, or as CSV")):
        return CalamineWorkbook.from_path(path)


@lru_cache(maxsize=1)
def _sheet(path: str, title: str) -> CalamineSheet:
    fault = f"its sheet {quote(title)} is damaged, spans too many cells, or goes on past row {MAX_ROWS:,}"
    with failing_as(lambda error: BadFile(f"{fault} ({error}); {_FIX}")):
        return _book(path).get_sheet_by_name(title, load_merged_cells=False)


def _rows(path: str, title: str) -> Iterator[list[object]]:
    """Yield the rows from A1 on. Calamine leaves out the empty columns on the left."""
    sheet = _sheet(path, title)
    margin = [""] * (sheet.start[1] if sheet.start else 0)
    return ([*margin, *row] for row in sheet.iter_rows(preserve_errors=True))


def _head_row(row: list[object]) -> list[str]:
    width = max((column for column, value in enumerate(row[:MAX_COLUMNS], 1) if value != ""), default=0)
    return [_text(value, _HEAD_CELL_CHARS) for value in row[:width]]


def _text(value: object, max_chars: int) -> str:
    match value:
        case str():
            return value[:max_chars]
        case float():
            return str(value).removesuffix(".0")
        case CellError():
            return value.value
    return f"{value} 00:00:00" if type(value) is date else str(value)
