"""Reads a sheet of an .xlsx workbook as batches of rows, which `sheets` parses in a child process."""

from collections.abc import Iterator

from ..opening import sheets
from ..opening.source import Progress, check_expansion
from ..opening.zip_file import Archive
from ..options import Options
from ..recognising.layout import HEAD_ROWS, Layout, find_layout
from ..report import Report, quote
from .delimited import Table
from .rows import Batch


def read_workbook(archive: Archive, options: Options, report: Report, progress: Progress) -> Table:
    """Recognise the first sheet that is a table, or the one asked for. Raises `BadFile`."""
    archive.call(sheets.check_size, archive.packed_bytes)
    heads = archive.call(sheets.read_heads, options.sheet, HEAD_ROWS)
    title, layout = find_layout({title: head.rows for title, head in heads.items()}, options)
    if others := [quote(other) for other, head in heads.items() if other != title and head.rows]:
        report.note(f"Sheet {quote(title)} was read, and not {', '.join(others)}; --sheet names another.")
    return Table(layout, _batches(archive, title, heads[title].stated_rows, layout, report, progress))


def _batches(
    archive: Archive, title: str, total: int | None, layout: Layout, report: Report, progress: Progress
) -> Iterator[Batch]:
    chars = 0
    for rows in archive.iterate(sheets.read_rows, title, layout.rows_before, list(layout.columns.values())):
        # A workbook stores a string once, however many cells hold it.
        check_expansion(chars := chars + rows.chars, archive.packed_bytes)
        places = {role: place for place, role in enumerate(layout.columns)}
        yield Batch.of_rows(rows.numbers, rows.cells, places, layout, report)
        progress("Reading", rows.numbers[-1], total)
