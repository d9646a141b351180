"""Rows as CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec

# A spreadsheet set to split on semicolons or tabs ignores our quotes, and starts a cell after each of those and
# each line end. What may stand before a formula's sign includes none of them, so no text is scanned twice.
# The extension's csv.js has the same rule.
_FORMULA_START = re.compile(
    r"\A(?=[\t\r\n])|(?<![^;\t\r\n])"
    r'(?=[\0-\x08\v\f\x0e-\x20"\x7f-\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]*+[-=+@＝＋－＠])'
)


def csv_text(rows: Iterable[Mapping[str, Any]], columns: Sequence[str], *, header: bool) -> str:
    out = io.StringIO()
    writer = csv.writer(out)
    if header:
        writer.writerow(columns)
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return out.getvalue()


def _cell(value: Any) -> Any:
    if type(value) in (bool, list, dict):
        value = msgspec.json.encode(value).decode()
    # Nearly all text starts with a letter and has no separator, which is far quicker to see than to search it.
    if type(value) is not str or (value[:1].isalnum() and ";" not in value and value.isprintable()):
        return value
    return _FORMULA_START.sub("'", value)
