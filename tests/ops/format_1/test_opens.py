"""A store of format 1 opens with everything in it, in this version and in every later one."""

import msgspec
import pytest

from ripplerank_scorer.runtime.query_runner import run_query
from tests.ops.format_1.make import ASSUMED_LINKS, BACKUP, BLOG, DAYS, FORUM, NEWS, POSITION, SHOP, clock_at
from tests.support.exact import Exact
from tests.support.local import Local, link
from tests.support.service import run_cli

TEA = SHOP + "tea"


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    done = run_cli("restore", BACKUP, "--data", data := tmp_path_factory.mktemp("format-1"))
    assert done.returncode == 0, done.stderr
    with Local(data, clock=clock_at("2026-03-06")) as opened:
        yield opened


def ask(local, name, **params):
    return msgspec.to_builtins(run_query(local.index, name, params))


def events_until(last):
    return [event for day, events in DAYS.items() if day <= last for event in events]


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_it_keeps_its_settings_and_its_place_in_the_topic(local):
    assert (local.index.manifest.assumed_links, local.index.head.position) == (ASSUMED_LINKS, POSITION)
    assert local.rating("anna.hosted.example")["domain"] == "anna.hosted.example", "by its own suffix list"


def test_its_links_have_their_spellings_anchors_and_first_seen_days(local):
    rows = ask(local, "backlinks", url=TEA, kind="all")["rows"]
    assert set(columns(rows, "source", "target", "anchor", "rel", "first_seen")) == {
        (BLOG, TEA, "green tea", None, "2019-07-05"),
        (SHOP, TEA, "Thé vert", None, "2026-03-01"),
        (SHOP + "old", TEA, None, None, "2026-03-02"),
        (FORUM, TEA, "a comment", "nofollow ugc", "2026-03-02"),
    }


def test_its_pages_have_their_statuses_and_its_domains_their_baselines(local):
    urls = [SHOP + "old", SHOP + "gone", NEWS + "empty", NEWS, BLOG, "never-linked.example"]
    assert columns(local.ratings(urls), "known", "status", "redirects_to", "baseline") == [
        (True, "redirect", TEA, None),
        (True, "gone", None, None),
        (True, "live", None, 70),
        (False, "live", None, 70),
        (True, "live", None, 60),
        (False, "live", None, 72.5),
    ]


def test_its_history_has_the_exact_ratings_of_each_day(local):
    points = ask(local, "overview", url=TEA)["history"]
    assert [point["day"] for point in points] == ["2026-03-01", "2026-03-02", "2026-03-04", "2026-03-06"]
    for point in points:
        then = Exact(events_until(point["day"]), ASSUMED_LINKS)
        assert (point["ur"], point["dr"]) == pytest.approx(
            (then.ur["shop.example/tea"], then.dr["shop.example"]), abs=0.1
        )


def test_it_remembers_its_lost_link(local):
    (row,) = ask(local, "changes", url=TEA, change="lost")["rows"]
    assert (row["day"], row["source"], row["anchor"]) == ("2026-03-04", NEWS, "soon lost") and row[
        "passes"
    ] < 0


def test_its_ratings_are_exact_and_stay_so_with_a_new_link(local):
    local.history = events_until(max(DAYS))
    local.assert_exact()
    local.send([link(BLOG, NEWS + "new")])
    local.assert_exact()
