"""One table, as people and programs save it, and damaged."""

import csv
import gzip
import io
import lzma
import zipfile
from datetime import datetime

import openpyxl
import pytest

from ripplerank_ingest.files.opening import expansion

A = "https://a.example/"
HEADER = ["Source", "Target", "Anchor", "Nofollow", "First seen"]
ANCHORS = {f"https://b.example/{n}": f"link {n}" for n in range(200)} | {
    "https://b.example/x": 'Soldes d’été, "tout";\nà 5 €'
}
ROWS = [[A, target, anchor, "false", "2026-03-09 06:51:40"] for target, anchor in ANCHORS.items()]


def text(rows=(HEADER, *ROWS), **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def zipped(*contents):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, content in enumerate(contents):
            archive.writestr(f"{number}.csv", content)
    return out.getvalue()


def workbook(**sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


FORMS = {
    "plain": text(),
    "semicolons": "sep=;\n" + text(delimiter=";"),
    "tabs, all quoted": text(delimiter="\t", quoting=csv.QUOTE_ALL),
    "title and details": "Backlinks\nExported,2026-04-01\n\n" + text(),
    "blank rows": text([HEADER, [], *ROWS[:50], [""] * 5, ["  "], *ROWS[50:], [], []]),
    "other order and case": text(
        [["Extra", *(name.upper() + " " for name in HEADER[::-1])]] + [["x", *r[::-1]] for r in ROWS]
    ),
    "spaces after separators": text(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "short rows": text([HEADER, *(row[:3] for row in ROWS)]),
    "trailing separators": text([HEADER, *([*row, ""] for row in ROWS)]),
    "no final line end": text().rstrip(),
    "two files joined": text([HEADER, *ROWS[:9], HEADER, *ROWS[9:]]),
    "utf-8 with a mark": text().encode("utf-8-sig"),
    "utf-16": text().encode("utf-16"),
    "utf-16 without a mark": text().encode("utf-16-le"),
    "big-endian utf-16 without a mark": text().encode("utf-16-be"),
    "windows-1252 with a late accent": text().encode("cp1252"),
    "xlsx with empty columns on the left": workbook(Links=[[None, None, *row] for row in (HEADER, *ROWS)]),
    "gzip": gzip.compress(text().encode("utf-16")),
    "zip": zipped(text()),
    "xlsx": workbook(
        Cover=[["Report"]], Links=[["Title"], HEADER, *([*r[:3], False, datetime(2026, 3, 9)] for r in ROWS)]
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_links(index, small_blocks, form):
    report = index.take(FORMS[form])
    assert (report.rejected, report.warnings) == (0, {})
    assert index.anchors("a.example") == ANCHORS


@pytest.mark.parametrize(("stray", "read"), [(b"", ""), (b"\xe9", "é"), (b"\x81", "\ufffd")])
def test_utf_8_stays_utf_8_even_with_many_symbols_or_a_stray_byte(index, stray, read):
    anchors = {f"{A}{n}": "Ω≈ç√∫˜µ≤≥÷" for n in range(50)} | {f"{A}x": "charset=windows-1252"}
    table = text([HEADER[:3], *([A, *pair] for pair in anchors.items())]) + f"{A},{A}last,Ω caf"
    index.take(table.encode() + stray)
    assert index.anchors("a.example") == anchors | {f"{A}last": f"Ω caf{read}"}


def test_the_option_names_another_encoding(index):
    table = f"source,target,anchor\n{A},{A}1,Распродажа\n".encode("cp1251")
    assert "--encoding" in index.take(table).notes[0]
    index.take(table, encoding="cp1251")
    assert index.anchors("a.example") == {A + "1": "Распродажа"}


@pytest.mark.parametrize(
    "strays", [{3: '"Best'}, {3: '"Best', 7: '"Worst'}, {3: '5" disk'}, {3: '"Best', 7: 'so "good"'}]
)
def test_a_stray_quote_does_not_swallow_the_rows_after_it(index, strays):
    rows = "".join(f"{A}\t{A}{n}\t{strays.get(n, 'text')}\n" for n in range(10))
    assert index.take("source\ttarget\tanchor\n" + rows).links_added == 10


def test_a_multi_line_cell_is_never_cut_by_the_end_of_a_block(index, small_blocks):
    anchors = {f"{A}{n}": f"one\ntwo,\n{n}" for n in range(300)}
    index.take(text([HEADER[:3], *([A, *pair] for pair in anchors.items())], quoting=csv.QUOTE_ALL))
    assert index.anchors("a.example") == anchors


def test_the_option_chooses_among_sheets(index):
    book = workbook(Old=[HEADER, ROWS[0]], New=[HEADER, ROWS[1]])
    assert "not 'New'" in index.take(book, dry_run=True).notes[0]
    index.take(book, sheet="New")
    assert index.links(A) == {ROWS[1][1]}


def test_an_ambiguous_date_stops_the_import_until_the_option_settles_it(index):
    table = text().replace("2026-03-09 06:51:40", "03/09/2026 6:51 AM")
    assert "'03/09/2026' on row 2" in index.refusal(table)
    assert not index.links(A)
    assert index.take(table, dates="day-first").links_added == len(ROWS)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (text([HEADER, *ROWS[:100]])[:-45], "cut off after row 100"),
        (text([HEADER, *ROWS[:100]], quoting=csv.QUOTE_ALL)[:-8], "cut off after row 100"),
        (text(quoting=csv.QUOTE_ALL)[:-37], "cut off after row 201"),
        (gzip.compress(text().encode())[:-4], "cut off after row 202"),
        (gzip.compress(text().encode())[:-8] + bytes(8), "CRC check failed"),
        (text().encode("utf-16")[:-1], "stops being utf-16 text"),
        (FORMS["xlsx"][:-100], "lost its index"),
        (zipped(text(), text()), "archive of 2 files"),
        (text([HEADER]) + 'x","y\n' * 50_000, "quotes stop pairing up"),
        (b"", "it is empty"),
        (text([HEADER]), "no rows"),
        ("name,age\nAda,36\n", "its columns are 'name', 'age'"),
        ("from,to\nParis,Rome\n", "none of its rows"),
        (f"Old URL,New URL\n{A},{A}1\n", "--column"),
        ("id,website\n1,a.example\n", "--column"),
        ("72,a.example\n80,b.example\n", "--column"),
        ("<!doctype html>\n<title>Sign in</title>\n", "no known table"),
        (lzma.compress(text().encode()), "not text"),
    ],
    ids=lambda value: value if len(value) < 32 and isinstance(value, str) else "",
)
def test_a_damaged_file_or_another_kind_of_file_is_refused_with_the_cause(index, content, cause):
    assert cause in index.refusal(content)
    assert not index.service.rating(A)["known"]


@pytest.mark.parametrize("pack", [gzip.compress, zipped])
def test_a_compression_bomb_is_refused(index, monkeypatch, pack):
    monkeypatch.setattr(expansion, "EXPANSION_ALLOWANCE_BYTES", 1 << 20)
    assert "unpacks to over 200 times" in index.refusal(pack(text().encode() + b"\n" * (20 << 20)))


def test_an_endless_line_is_refused(index):
    assert "32 MiB" in index.refusal(gzip.compress(b"x" * (40 << 20), 1))


def test_blank_and_short_rows_cost_no_more_under_a_very_wide_header(index):
    table = "source,target" + ",x" * 100_000 + "\n" * 200_000 + f"{A},{A}1\n" * 20_000
    assert index.take(table).links_added == 1
