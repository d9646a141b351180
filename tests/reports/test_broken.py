"""Deleted pages that still have links, the site's own links to them, and redirects."""

from tests.reports.asking import by, column, report
from tests.reports.expected import Expected, key, near
from tests.reports.webs import SHOP, WEB
from tests.support.local import link, redirected


def short(value):
    return value and value.removeprefix(SHOP)


def test_deleted_pages_with_links_are_listed_by_what_a_redirect_would_really_pass_on(api):
    answer = report(api, "broken", site="shop.example")
    assert set(map(short, column(answer, "url"))) == {"gone", "blog/gone"}
    assert column(answer, "reclaims") == sorted(column(answer, "reclaims"), reverse=True)
    for row in answer["rows"]:
        mended = Expected([*WEB, redirected(row["url"], SHOP + "fresh")])
        assert row == {**api.rating(row["url"]), "reclaims": near(mended.strength["shop.example/fresh"] - 1)}
    assert column(report(api, "broken", site=SHOP, path="/blog/"), "url") == [SHOP + "blog/gone"]


def test_links_to_deleted_and_redirected_pages_are_listed_with_where_they_end(api, expected):
    rows = report(api, "broken-links", site=SHOP)["rows"]
    assert {
        tuple(short(row[name]) for name in ("source", "target", "status", "ends_at")) for row in rows
    } == {
        ("", "old", "redirect", "new"),
        ("", "one", "redirect", "new"),
        ("", "ping", "redirect", None),
        ("", "dead-end", "redirect", "gone"),
        ("", "gone", "gone", None),
        ("deep", "gone", "gone", None),
    }
    for row in rows:
        assert row["passes"] == near(expected.passes[key(row["source"]), key(row["target"])])
    assert column(report(api, "broken-links", site=SHOP, status="gone"), "status") == ["gone", "gone"]


def test_chains_loops_and_dead_ends_are_listed_and_sound_redirects_on_request(api):
    rows = by(report(api, "redirects", site=SHOP), "url")
    assert {
        short(url): (row["hops"], row["outcome"], short(row["ends_at"]), list(map(short, row["chain"])))
        for url, row in rows.items()
    } == {
        "one": (3, "live", "new", ["two", "three", "new"]),
        "two": (2, "live", "new", ["three", "new"]),
        "ping": (2, "loop", None, ["pong", "ping"]),
        "pong": (2, "loop", None, ["ping", "pong"]),
        "dead-end": (1, "gone", "gone", ["gone"]),
    }
    every = by(report(api, "redirects", site=SHOP, all="true"), "url")
    assert set(map(short, every.keys() - rows.keys())) == {"old", "three"}


def test_more_than_twenty_hops_count_as_a_loop(local):
    local.send([link(SHOP, SHOP + "0"), *(redirected(f"{SHOP}{at}", f"{SHOP}{at + 1}") for at in range(21))])
    rows = by(local.ask("redirects", site=SHOP), "url")
    assert [(rows[SHOP + at]["hops"], rows[SHOP + at]["outcome"]) for at in "01"] == [
        (21, "loop"),
        (20, "live"),
    ]
