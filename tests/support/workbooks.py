"""Workbooks and zip files that no spreadsheet would write."""

import io
import zipfile

import openpyxl
from openpyxl.xml.constants import REL_NS, SHARED_STRINGS, SHEET_MAIN_NS

SHEET, STYLES, BOOK, STRINGS = (
    "xl/worksheets/sheet1.xml",
    "xl/styles.xml",
    "xl/workbook.xml",
    "xl/sharedStrings.xml",
)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(out := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def parts(*insertions):
    """Of a workbook with one link. An insertion is a part, some text in it, and the XML to put before that."""
    book = openpyxl.Workbook()
    book.active.append(["source", "target"])
    book.active.append(["https://a.example/", "https://b.example/"])
    book.save(out := io.BytesIO())
    with zipfile.ZipFile(out) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    members[STRINGS] = f'<sst xmlns="{SHEET_MAIN_NS}"></sst>'
    listed = (
        "[Content_Types].xml",
        "</Types>",
        f'<Override PartName="/{STRINGS}" ContentType="{SHARED_STRINGS}"/>',
    )
    for name, place, xml in (listed, *insertions):
        assert place in members[name]
        members[name] = members[name].replace(place, xml + place, 1)
    return members


def workbook(*insertions):
    return zipped(parts(*insertions))


def rows(xml):
    return SHEET, "</sheetData>", xml


def slow_workbook():
    """Within every early limit, but each of its sheets is the same large one, and is parsed anew."""
    sheets = "".join(
        f'<sheet name="{n}" sheetId="{n}" r:id="rId1" xmlns:r="{REL_NS}"/>' for n in range(2, 400)
    )
    return workbook((BOOK, "</sheets>", sheets), rows("<row>" + "<c/>" * 400_000 + "</row>"))
