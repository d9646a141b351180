"""The server and the extension escape CSV alike, so that no spreadsheet finds a formula."""

import csv
import io
import itertools
import json
import re
import subprocess
import time

import pytest

from ripplerank_server.tables import csv_text
from tests.support.needs import ROOT, program

CASES = {
    "plain, with - and = inside": "plain, with - and = inside",
    "https://a.example/?a=1;b=2": "https://a.example/?a=1;b=2",
    "one; two\nthree": "one; two\nthree",
    "=1+1": "'=1+1",
    "x;=1+1": "x;'=1+1",
    "x\t+1;-1\n@A1\r=1": "x\t'+1;'-1\n'@A1\r'=1",
    "＝1;＋1;－1;＠A1": "'＝1;'＋1;'－1;'＠A1",
    " \xa0\u3000\ufeff\x1f=1": "' \xa0\u3000\ufeff\x1f=1",
    'x; " =1': "x;' \" =1",
    "\t=1": "'\t'=1",
    "x; \n =1": "x; \n' =1",
}
SHORT_TEXTS = ["".join(text) for n in range(1, 6) for text in itertools.product('x=;,"\t\n ', repeat=n)]
SCRIPT = """
import { json } from "node:stream/consumers";
const { toCsv } = await import(process.argv[1]);
process.stdout.write(toCsv((await json(process.stdin)).map((text) => [text, 1, text])));
"""


def by_server(texts):
    return csv_text(({"text": text, "n": 1} for text in texts), ["text", "n", "text"], header=False)


def by_extension(texts):
    module = (ROOT / "extension/worker/csv.js").as_uri()
    command = [program("node"), "--input-type=module", "--eval", SCRIPT, module]
    done = subprocess.run(
        command, input=json.dumps(texts).encode(), capture_output=True, check=True, timeout=60
    )
    return done.stdout.decode("utf-8-sig")


def rows(text, separator=","):
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator)


writers = pytest.mark.parametrize("write", [by_server, by_extension])


@writers
def test_text_that_could_start_a_formula_gets_an_apostrophe(write):
    assert list(rows(write(list(CASES)))) == [[safe, "1", safe] for safe in CASES.values()]


@writers
def test_no_formula_is_found_whatever_a_spreadsheet_splits_on(write):
    text = write([*CASES, *SHORT_TEXTS])
    cells = [cell for separator in ",;\t" for row in rows(text, separator) for cell in row]
    cells += re.split("[;\t\r\n]", text)
    assert [cell for cell in cells if re.match(r'[\s"]*[-=+@＝＋－＠]', cell)] == []


def test_both_agree_on_every_short_text_and_on_what_is_white_space():
    texts = SHORT_TEXTS + [f"{chr(code)}=1" for code in [*range(0x3100), *range(0xFE00, 0x10000)]]
    assert list(rows(by_server(texts))) == list(rows(by_extension(texts)))


@writers
def test_long_runs_of_separators_and_blanks_take_linear_time(write):
    texts = [f"x{run * 1_000_000}x" for run in ("\n", "\t ", '\r"', ";")] + [" " * 1_000_000]
    started = time.monotonic()
    assert write(texts).count("'") == 0
    assert time.monotonic() - started < 30


def test_a_list_written_as_json_is_escaped_too():
    assert list(rows(csv_text([{"a": ["x;=1"], "b": -1}], ["a", "b"], header=False))) == [
        ['["x;\'=1"]', "-1"]
    ]
