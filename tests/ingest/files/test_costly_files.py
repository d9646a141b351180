"""Small files that would cost much time or memory are refused, or read at little cost."""

import contextlib
import gzip
import struct
import time
import tracemalloc
import zipfile

import pytest

from ripplerank_ingest.files.opening import sheets, zip_file
from ripplerank_ingest.files.recognising import cells
from ripplerank_ingest.files.recognising.dates import Dates
from ripplerank_ingest.worker import Worker
from tests.support.workbooks import BOOK, SHEET, STRINGS, STYLES, parts, rows, slow_workbook, workbook, zipped

A, B = "https://a.example/", "https://b.example/"
TABLE = f"source,target\n{A},{B}\n"
METHODS = [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]
LINK_CELLS = f'<c t="str"><v>{A}</v></c><c t="str"><v>{B}last</v></c>'


def understated(content):
    """The index says that the last member unpacks to 100 bytes."""
    at = content.rindex(b"PK\x01\x02") + 24
    return content[:at] + struct.pack("<I", 100) + content[at + 4 :]


COSTLY = {
    "a cell in row 10^12": (
        lambda: workbook(rows(f'<row r="{10**12}">{LINK_CELLS}</row>')),
        "past row 1,048,576",
    ),
    "15M cells in one row": (
        lambda: workbook(rows("<row>" + "<c/>" * 15_000_000 + "</row>")),
        "too many for",
    ),
    "15M cells in rows": (lambda: workbook(rows(f"<row>{'<c/>' * 1000}</row>" * 15_000)), "too many for"),
    "12M styles": (lambda: workbook((STYLES, "</cellXfs>", "<xf/>" * 12_000_000)), "too many for"),
    "10M strings": (lambda: workbook((STRINGS, "</sst>", "<si/>" * 10_000_000)), "too many for"),
    "many sheets": (
        lambda: workbook((BOOK, "</sheets>", '<sheet name="a" sheetId="2"/>' * 50_000)),
        "over 500 sheets",
    ),
    "one long string in many cells": (
        lambda: workbook(
            (STRINGS, "</sst>", f"<si><t>{'x' * 1_000_000}</t></si>"),
            rows('<row><c t="s"><v>0</v></c></row>' * 100_000),
        ),
        "MiB of memory",
    ),
    "one string of Excel's longest in many cells": (
        lambda: workbook(
            (STRINGS, "</sst>", f"<si><t>{'x' * 32_767}</t></si>"),
            rows('<row><c t="s"><v>0</v></c></row>' * 3_000),
        ),
        "unpacks to over 200 times",
    ),
    "cells in opposite corners": (
        lambda: workbook(rows('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>')),
        "spans too many cells",
    ),
    "a part larger than it says": (lambda: understated(zipped(parts() | {"big": bytes(1 << 20)})), "Bad CRC"),
    "many members": (lambda: zipped(dict.fromkeys(map(str, range(11_000)), ""), 0), "over 10,000 files"),
    "a zip in a gzip": (lambda: gzip.compress(zipped({"0": bytes(80 << 20)})), "unpacks to over 200 times"),
}


@pytest.mark.parametrize("name", COSTLY)
def test_a_costly_file_is_refused_by_a_stated_limit_and_not_at_the_time_limit(index, name):
    make, cause = COSTLY[name]
    assert cause in index.refusal(make())
    assert not index.links(A)


def test_a_workbook_that_passes_the_early_limits_is_stopped_at_the_time_limit(index, monkeypatch):
    monkeypatch.setattr(zip_file, "BASE_SECONDS", 2)
    assert "stalled for 2 seconds" in index.refusal(slow_workbook())


def test_a_workbook_that_passes_the_early_limits_is_stopped_at_the_memory_limit(index, monkeypatch):
    monkeypatch.setattr(zip_file, "BASE_MEMORY_BYTES", 100 << 20)
    assert "MiB of memory" in index.refusal(
        workbook(rows('<row r="999999"><c r="J999999"><v>1</v></c></row>'))
    )


@pytest.mark.parametrize(
    "last_row",
    [f'<row r="1048576">{LINK_CELLS}</row>', f'<row r="3">{LINK_CELLS}<c r="XFD3"><v>1</v></c></row>'],
)
def test_excels_last_row_or_column_and_a_huge_merged_range_are_no_fault(index, last_row):
    merged = '<mergeCells><mergeCell ref="C1:XFC1048576"/></mergeCells>'
    index.take(workbook(rows(last_row), (SHEET, "<pageMargins", merged)))
    assert index.links(A) == {B, B + "last"}


def test_the_child_that_parses_a_workbook_loads_neither_arrow_nor_numpy(tmp_path):
    (path := tmp_path / "book").write_bytes(workbook())
    with Worker(60, 512 << 20) as worker:
        assert worker.call(sheets.read_heads, str(path), None, 50)["Sheet"] == [
            ["source", "target"],
            [A, B],
        ]
        loaded = worker.call(eval, "[name for name, module in __import__('sys').modules.items() if module]")
    assert not {"numpy", "pyarrow"} & set(loaded)


@pytest.mark.parametrize("method", METHODS)
def test_a_zip_is_read_however_it_is_packed_and_damage_is_told(index, method):
    content = zipped({"a.csv": TABLE}, method)
    assert "export or download it again" in index.refusal(content[:46] + b"\xff" * 8 + content[54:])
    assert "Bad CRC" in index.refusal(understated(zipped({"a.csv": TABLE + "\n" * (1 << 20)}, method)))
    assert index.take(content).links_added == 1


@pytest.mark.parametrize(
    "read", [cells.address, cells.keyword, cells.flag, cells.rating, cells.whole_number, Dates(None).observe]
)
@pytest.mark.parametrize("unit", ["a.", "1", "1.", ",000", " ", "a+", "\u0315\u0300", "\ufdfa"])
def test_a_huge_cell_is_read_in_linear_time_and_little_memory(read, unit):
    text = "1" + unit * 1_000_000 + "@"
    started = time.monotonic()
    tracemalloc.start()
    with contextlib.suppress(ValueError):
        read(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert time.monotonic() - started < 20
    assert peak < 8 * len(text)


def test_a_huge_rel_is_not_searched_again_for_each_repeat_and_keeps_its_nofollow(index):
    rel = " ".join(map(str, range(300_000)))
    started = time.monotonic()
    index.take(f"source,target,rel\n{A},{B},{rel} nofollow\n" + f"{A},{B},ugc\n" * 20_000)
    assert time.monotonic() - started < 60
    rating = index.service.rating(B)
    assert (rating["backlinks"], rating["ref_domains"]) == (1, 0)


def test_a_long_line_that_comes_in_tiny_pieces_is_not_searched_again_for_each(index):
    line = gzip.compress(f"source,target,anchor\n{A},{B},{'x' * (24 << 20)}".encode(), 1)
    started = time.monotonic()
    assert index.take(line + gzip.compress(b"x") * 200_000 + gzip.compress(b"\n")).links_added == 1
    assert time.monotonic() - started < 60
