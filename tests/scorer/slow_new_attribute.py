"""The manual's way to add a page attribute, tried on a copy of the source. It compiles anew, so `make soak` runs it."""

import os
import re
import shutil
import subprocess
import sys

from tests.support.local import Local, link
from tests.support.needs import ROOT

_SCRIPT = """
import json, pathlib, sys
from ripplerank_scorer.runtime.query_runner import run_query
from tests.support.local import Local, deleted, forgotten, structs

def timed(path, milliseconds):
    return {"type": "page_timed", "url": "https://a.example/" + path, "milliseconds": milliseconds}

def exported(**params):
    lines = b"".join(run_query(local.index, "export", params)).splitlines()
    return [event for event in map(json.loads, lines) if event["type"] == "page_timed"]

def shown(path):
    id = local.index.reader.find_pages(["a.example/" + path]).ids[0]
    return local.graph["shown_pages"].all["load_ms"][2 * id]

with Local(pathlib.Path(sys.argv[1])) as local:
    assert local.rating("b.example")["backlinks"] == 1, "the store from before the attribute opens whole"
    errors = local.send([timed("", 5), timed("", 120), {**timed("", 1), "url": "?"}, timed("alone", 900)])
    assert list(errors) == [2]
    expected = [timed("", 120), timed("alone", 900)]
    assert exported() == exported(site="a.example") == expected and shown("") == 120
    with local.index.trial(structs([timed("", 7), timed("alone", 0), timed("new", 3)])):
        assert local.index.reader.find_pages(["a.example/"]).attribute("load_ms") == [7] and shown("") == 120
    assert exported() == expected and not local.rating("a.example/new")["known"]
    for clean in (True, False):
        local.restart(clean=clean)
        assert exported() == expected and shown("alone") == 900
    local.send([timed("alone", 0)])
    local.restart(clean=False)
    assert exported() == expected[:1] and not local.rating("a.example/alone")["known"]
    local.send([forgotten("a.example")])
    assert local.index.reader.sizes["pages"] == 0
"""


def test_one_marked_field_is_stored_shown_undone_exported_and_forgotten(tmp_path):
    with Local(tmp_path / "data") as local:
        local.send([link("https://a.example/", "https://b.example/")])
    for name in ("ingest", "scorer"):
        shutil.copytree(ROOT / name / f"ripplerank_{name}", tmp_path / f"ripplerank_{name}")
    manual = (ROOT / "docs/architecture.md").read_text()
    declaration = re.search(r"```python\n(class PageTimed.*?)```", manual, re.DOTALL)[1]
    events = tmp_path / "ripplerank_ingest/events.py"
    events.write_text(
        events.read_text().replace("GraphEvent = ", f"{declaration}\nGraphEvent = PageTimed | ", 1)
    )

    environment = {**os.environ, "PYTHONPATH": str(ROOT), "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    command = [sys.executable, "-c", _SCRIPT, tmp_path / "data"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
