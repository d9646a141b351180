"""What every table shares: sorting, paging, exports and the refusal of bad parameters."""

import csv
import io
import json

import numpy as np
import pytest

from ripplerank_scorer.reports.parts import paging
from tests.reports.asking import column, rows_in
from tests.reports.webs import HOSTILE, SHOP
from tests.support.local import crawled, deleted, link, unlink

TABLES = {
    "top": {"site": SHOP},
    "sites": {},
    "backlinks": {"site": SHOP, "kind": "all"},
    "domains": {"site": SHOP},
    "anchors": {"site": SHOP, "kind": "all"},
    "changes": {"site": SHOP, "kind": "all"},
    "broken": {"site": SHOP},
    "broken-links": {"site": SHOP},
    "redirects": {"site": SHOP, "all": "true"},
    "opportunities": {"url": SHOP + "deep"},
    "compare": {"urls": [SHOP, "news.example", "farm.example/1", "?", "unseen.example"]},
    "gap": {"site": "a.example", "competitors": ["rival.example", "foe.example", "shop.example"]},
}


def request(api, name, **params):
    if name in ("compare", "gap"):
        return api.request("POST", f"/v1/{name}", TABLES[name], **params)
    return api.request("GET", f"/v1/{name}", **TABLES[name], **params)


def csv_rows(answer):
    return list(csv.DictReader(io.StringIO(answer.body.decode(), newline="")))


@pytest.mark.parametrize("name", TABLES)
def test_every_sortable_column_sorts_both_ways(api, name):
    first = request(api, name).ok()
    assert first["total"] > 1 and first["sort"] == first["sortable"][0]
    for sort in first["sortable"]:
        for order in ("asc", "desc"):
            rows = request(api, name, sort=sort, order=order, limit=1000).ok()["rows"]
            values = [row[sort] for row in rows if row[sort] is not None and row.get("outcome") != "loop"]
            assert len(rows) == first["total"] and values == sorted(values, reverse=order == "desc"), sort


@pytest.mark.parametrize("name", TABLES)
def test_pages_and_exports_hold_the_same_rows(api, name):
    sort = "links" if name == "opportunities" else ""
    rows = request(api, name, sort=sort, limit=1000).ok()["rows"]
    size = len(rows) // 5 + 1
    pages = [request(api, name, sort=sort, limit=size, offset=size * at).ok()["rows"] for at in range(7)]
    assert [row for page in pages for row in page] == rows
    assert rows_in([request(api, name, sort=sort, format="jsonl").body]) == rows
    assert rows_in([request(api, name, sort=sort, format="jsonl", offset=1, limit=2).body]) == rows[1:3]
    exported = request(api, name, sort=sort, format="csv")
    assert exported.headers["Content-Disposition"] == f'attachment; filename="{name}.csv"'
    for cells, row in zip(csv_rows(exported), rows, strict=True):
        read = {
            name: cell if isinstance(row[name], str) else json.loads(cell or "null")
            for name, cell in cells.items()
        }
        assert read == row | ({"error": cells["error"]} if row.get("error") else {})


@pytest.mark.parametrize("name", sorted(TABLES.keys() - {"compare", "gap", "sites"}))
def test_what_the_index_lacks_gives_an_empty_table_that_says_so(api, name):
    params = {"url" if name == "opportunities" else "site": "www.nowhere.example"}
    answer = api.get(f"/v1/{name}", **params)
    assert (answer["rows"], answer["total"], answer["known"], answer["domain"]) == (
        [],
        0,
        False,
        "nowhere.example",
    )
    header = request(api, name, format="csv").body.splitlines(keepends=True)[0]
    assert api.request("GET", f"/v1/{name}", **params, format="csv").body == header


def test_every_report_answers_on_an_empty_index(local):
    for name, params in TABLES.items():
        assert local.ask(name.replace("-", "_"), **params)["total"] == (5 if name == "compare" else 0)
    assert local.ask("overview", site=SHOP)["site"]["sites"] == 0
    assert local.ask("what_if", events=[link(SHOP, SHOP + "a")])["moved_pages"] == 1


@pytest.mark.parametrize("distinct", [1, 3, 40, 10**6])
def test_any_stretch_of_ranks_is_that_of_a_stable_sort(distinct):
    chance = np.random.default_rng(distinct)
    keys = chance.integers(0, distinct, 200).astype(float)
    ranking, order = paging.Ranking(keys), keys.argsort(kind="stable").tolist()
    for first, beyond in np.sort(chance.integers(0, 201, (300, 2))).tolist():
        assert ranking.places(range(first, beyond)).tolist() == order[first:beyond]


def test_an_export_comes_in_parts_and_drops_the_rows_whose_ids_have_gone_to_others(local, monkeypatch):
    monkeypatch.setattr(paging, "_ROWS_SORTED_AT_ONCE", 2000)
    urls = [f"{SHOP}{number}" for number in range(4500)]
    local.send([link(url, SHOP + "hub") for url in urls])
    exports = [
        ("url", local.export("top", site=SHOP, offset=1)),
        ("source", local.export("backlinks", url=SHOP + "hub", kind="all")),
        ("source", local.export("changes", url=SHOP + "hub")),
    ]
    firsts = [rows_in([next(parts)]) for _, parts in exports]
    local.send([unlink(url, SHOP + "hub") for url in urls[2000:3000]])
    local.send([link(url + "-new", SHOP + "hub") for url in urls])
    for (name, parts), first in zip(exports, firsts, strict=True):
        assert len(first) == 1000
        assert [row[name] for row in first + rows_in(parts)] == urls[:2000] + urls[3000:]


def test_an_export_outlives_its_whole_site(local):
    pages = [f"{SHOP}{number}" for number in range(30)]
    local.send(
        [crawled(SHOP, *pages), link("https://a.example/", SHOP), link(pages[0], "https://rival.example/")]
    )
    local.send([link(page, SHOP) for page in pages[1:9]])
    exports = [
        local.export(name.replace("-", "_"), **params) for name, params in TABLES.items() if name != "compare"
    ]
    local.send([unlink("https://a.example/", SHOP), *map(deleted, [SHOP, *pages])])
    local.send(
        [event for url in [SHOP, *pages] for event in (link(url, SHOP + "z"), unlink(url, SHOP + "z"))]
    )
    assert [rows_in(parts) for parts in exports] == [[]] * len(exports)


def test_hostile_anchors_are_exact_in_json_and_no_formula_in_csv(api):
    for name in ("backlinks", "anchors", "changes"):
        assert sorted(column(api.get(f"/v1/{name}", url="victim.example"), "anchor")) == sorted(HOSTILE)
        rows = csv_rows(api.request("GET", f"/v1/{name}", url="victim.example", format="csv"))
        assert {row["anchor"] for row in rows} == {"'" * (text[0] in "=+@") + text for text in HOSTILE}


@pytest.mark.parametrize(
    ("path", "body", "words"),
    [
        ("top", None, "needs `site`"),
        ("backlinks", None, "one page with `url`, or one site with `site`"),
        ("overview?url=a.example&site=a.example", None, "one page with `url`, or one site"),
        ("overview?url=", None, "not a valid URL"),
        ("top?site=ftp://a.example", None, "only http and https"),
        ("top?site=a.example&depth=3", None, "no parameter 'depth'; it takes format, limit, min_depth,"),
        ("top?site=a.example&sort=url&format=csv", None, "cannot be sorted by 'url'; choose one of ur,"),
        ("top?site=a.example&orphans=maybe", None, "`orphans` must be true or false"),
        ("sites?limit=-1", None, "`limit` must be a whole number from 0 up"),
        ("sites?offset=99999999999999999999", None, "`offset` must be a whole number"),
        ("sites?limit=1001", None, "at most 1,000"),
        ("sites?format=xml", None, "`format` must be one of csv, json, jsonl"),
        ("anchors?url=a.example&kind=some", None, "`kind` must be one of all, external, internal"),
        ("changes?url=a.example&days=366", None, "`days` must be a whole number from 1 to 365"),
        ("compare", {"urls": ["a.example"] * 1001}, "`urls` must be a JSON list of 0 to 1,000 items"),
        ("compare", {"urls": [7]}, "urls[0]"),
        ("compare", {"urls": [], "limit": 10**30}, "too large"),
        ("gap", {"site": "a.example", "competitors": []}, "list of 1 to 100 items"),
        ("gap", {"site": 7, "competitors": ["b.example"]}, "`site` must be text"),
        ("gap", {"site": "a.example", "competitors": ["b c"]}, "b c"),
        ("what-if", {}, "needs `events`"),
        (
            "what-if",
            {"events": [{"type": "link_added", "source": "a.example"}]},
            "`target` - at `$.events[0]`",
        ),
        ("what-if", {"events": [link("a.example", "mailto:a@b.example")]}, "mailto:a@b.example"),
    ],
)
def test_a_bad_parameter_is_a_400_that_names_it(api, path, body, words):
    answer = api.request("GET" if body is None else "POST", f"/v1/{path}", body)
    assert answer.status == 400 and words in answer.json()["error"]
