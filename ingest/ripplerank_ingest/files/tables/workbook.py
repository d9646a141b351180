"""Reads a sheet of an .xlsx workbook as batches of rows, which `sheets` parses in a child process."""

from collections.abc import Iterator

from ..opening import sheets
from ..opening.source import Progress
from ..opening.zip_file import ZipArchive
from ..options import Options
from ..recognising.layout import HEAD_ROWS, find_layout
from ..report import ImportReport, quote
from .rows import InputTable, RowBatch, columns_of


def read_workbook(
    archive: ZipArchive, options: Options, report: ImportReport, progress: Progress
) -> InputTable:
    """Recognise the first sheet that is a table, or the one asked for. Raises `BadFile`."""
    path, packed_bytes = archive.path, archive.packed_bytes
    archive.call(sheets.check_size, path, packed_bytes)
    heads = archive.call(sheets.read_heads, path, options.sheet, HEAD_ROWS)
    title, layout = find_layout(heads, options)
    if others := [quote(other) for other, rows in heads.items() if other != title and rows]:
        report.note(f"Sheet {quote(title)} was read, and not {', '.join(others)}; --sheet names another.")

    def batches() -> Iterator[RowBatch]:
        places = {role: place for place, role in enumerate(layout.columns)}
        wanted = title, layout.rows_before, list(layout.columns.values())
        for numbers, rows, height in archive.iterate(sheets.read_rows, path, packed_bytes, *wanted):
            yield RowBatch(numbers, columns_of(rows, places), layout, report)
            progress("Reading", numbers[-1], height)

    return InputTable(layout, batches())
