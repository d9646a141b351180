"""An opportunity's gain is what really adding the link does."""

import gzip
import json
import random
from importlib import resources

import pytest

from tests.reports.asking import Reports, by, column, report
from tests.reports.expected import Expected, key, points
from tests.reports.webs import SHOP, WEB, random_events
from tests.support.local import crawled, link, unlink


def check_gains(local, url, rows):
    """Against the exact solver."""
    events, assumed_links = local.history, local.index.manifest.assumed_links
    before = Expected(events, assumed_links).ur.get(key(url), 0)
    for row in rows:
        after = Expected([*events, link(row["source"], url)], assumed_links).ur[key(url)]
        assert (row["gain"], row["ur_after"]) == (points(after - before), points(after)), row


def test_the_sources_are_the_live_pages_without_a_followed_link_and_the_menu_is_set_apart(api, expected):
    url = SHOP + "deep"
    answer, apart = (
        report(api, "opportunities", url=url),
        report(api, "opportunities", url=url, sitewide="true"),
    )
    assert set(column(apart, "source")) == {SHOP, SHOP + "privacy"} and answer["set_apart"] == 2
    posts = {f"{SHOP}blog/{number}" for number in range(24)}
    assert set(column(answer, "source")) == {SHOP + "new", SHOP + "orphan", *posts}
    assert set(column(report(api, "opportunities", url=url, path="/blog/"), "source")) == posts
    assert SHOP + "blog/4" not in column(report(api, "opportunities", url=SHOP + "blog/5"), "source")
    assert column(answer, "gain") == sorted(column(answer, "gain"), reverse=True)
    assert answer["ur"] == api.rating(url)["ur"]
    for row in answer["rows"][:4] + apart["rows"]:
        assert row["ur_after"] == points(Expected([*WEB, link(row["source"], url)]).ur[key(url)])
        assert row["links"] == len(expected.links[key(row["source"])])
    api.assert_exact(WEB)


@pytest.mark.parametrize("seed", range(12))
def test_gains_are_right_on_small_tangled_webs(tmp_path, seed):
    chance = random.Random(seed)
    with Reports(tmp_path, (10, 10, 1)[seed % 3]) as local:
        local.send(list(random_events(chance, 120, sites=(1, 3)[seed % 2], pages=20)))
        for url in ("https://s0.example/7", "https://s0.example/unpublished"):
            answers = [local.ask("opportunities", url=url, sitewide=apart) for apart in (False, True)]
            rows = [row for answer in answers for row in answer["rows"]]
            assert rows
            check_gains(local, url, chance.sample(rows, min(len(rows), 6)))


def test_gains_are_right_on_a_real_site_from_the_first_row_to_the_last(local):
    lines = gzip.decompress((resources.files("ripplerank_cli.demo") / "python.jsonl.gz").read_bytes())
    local.send(list(map(json.loads, lines.splitlines())))
    pages = local.ask("top", site="python.org", path="/3/library/", limit=1000)["rows"]
    for page in (pages[8], pages[len(pages) // 2], pages[-1]):
        url = page["url"]
        rows = local.ask("opportunities", url=url, limit=1000)["rows"]
        for row in rows[:5] + rows[5::60] + local.ask("opportunities", url=url, sitewide=True)["rows"]:
            local.send([link(row["source"], url)])
            assert local.rating(url)["ur"] == points(row["ur_after"])
            local.send([unlink(row["source"], url)])


def test_strength_that_comes_round_a_ring_is_counted(tmp_path):
    with Reports(tmp_path, 1) as local:
        local.send([crawled(SHOP + a, SHOP + b) for a, b in ("ab", "bc", "ca")])
        answer = local.ask("opportunities", url=SHOP + "c")
        assert list(by(answer, "source")) == [SHOP + "a"]
        check_gains(local, SHOP + "c", answer["rows"])
