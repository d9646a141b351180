"""Reads a sheet of an .xlsx workbook as batches of rows, without holding the sheet in memory."""

import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any

import openpyxl

from .batch import Batch
from .layout import HEAD_ROWS, Layout, find_layout
from .options import Options
from .report import BadFile, Damaged, Report, quote
from .source import READ_ERRORS, Progress, Workbook
from .tables import Table

_BATCH_ROWS = 10_000
# An XML parser's error is a SyntaxError.
_READ_ERRORS = (*READ_ERRORS, LookupError, RuntimeError, SyntaxError, TypeError, ValueError)

# It warns of the styles and extensions that it would drop on saving, and nothing is saved here.
warnings.filterwarnings("ignore", module="openpyxl")


def read_workbook(source: Workbook, options: Options, report: Report, progress: Progress) -> Table:
    """Recognise the first sheet that is a table, or the one asked for. Raises `BadFile`."""
    try:
        book = openpyxl.load_workbook(source.file, read_only=True, data_only=True)
        sheets: dict[str, Any] = {sheet.title: sheet for sheet in book.worksheets}
        totals = {title: sheet.max_row for title, sheet in sheets.items()}
        heads = {title: list(islice(_rows(sheet), HEAD_ROWS)) for title, sheet in sheets.items()}
    except _READ_ERRORS:
        raise BadFile("it is no .xlsx workbook that can be read; save it again, or as CSV") from None
    if options.sheet is not None:
        if options.sheet not in heads:
            raise BadFile(f"it has no sheet {quote(options.sheet)}, only {', '.join(map(quote, heads))}")
        heads = {options.sheet: heads[options.sheet]}
    title, layout = find_layout(heads, options)
    if others := [quote(other) for other, rows in heads.items() if other != title and rows]:
        report.note(f"Sheet {quote(title)} was read, and not {', '.join(others)}; --sheet names another.")
    return Table(layout, _batches(sheets[title], totals[title], layout, report, progress))


def _batches(
    sheet: Any, total: int | None, layout: Layout, report: Report, progress: Progress
) -> Iterator[Batch]:
    done = layout.rows_before
    rows = islice(_rows(sheet, max(layout.columns.values()) + 1), done, None)
    while True:
        try:
            taken = list(islice(rows, _BATCH_ROWS))
        except _READ_ERRORS:
            raise Damaged(f"its sheet cannot be read after row {done:,}") from None
        if not taken:
            return
        yield Batch.of_rows(range(done + 1, done + len(taken) + 1), taken, layout, report)
        done += len(taken)
        progress("Reading", done, total)


def _rows(sheet: Any, width: int | None = None) -> Iterator[list[str]]:
    # Some writers declare a sheet's size wrongly, and rows past it would be dropped.
    sheet.reset_dimensions()
    for row in sheet.iter_rows(max_col=width, values_only=True):
        yield ["" if cell is None else str(cell) for cell in row]
