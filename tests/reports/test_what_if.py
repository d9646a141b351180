"""A what-if says what the events would really do, and leaves no trace."""

import json
import random

import numpy as np
import pytest

from ripplerank_scorer.errors import Refused
from ripplerank_scorer.graph import trial
from ripplerank_scorer.reports.what_if import MAX_TRIED_LINKS
from tests.reports.asking import Reports
from tests.reports.expected import Expected, key, points
from tests.reports.webs import SHOP, WEB, random_events
from tests.support.local import baseline, crawled, deleted, link, redirected

URLS = [f"https://s{site}.example/{page or ''}" for site in range(5) for page in range(16)]


def everything(local):
    """All that anybody could see of an index, and what its store holds."""
    sites = [f"s{site}.example" for site in range(5)]
    links = [
        row for site in sites for row in local.ask("backlinks", site=site, kind="all", limit=1000)["rows"]
    ]
    return {
        "ratings": local.ratings(URLS),
        "links": {(row["source"], row["target"]): row | {"passes": round(row["passes"], 7)} for row in links},
        "losses": [local.ask("changes", site=site, kind="all", change="lost")["total"] for site in sites],
        "sites": sorted(map(json.dumps, local.ask("sites")["rows"])),
        "names": [int(table.part["count"][0]) for table in local.graph.tables],
        "counters": [
            int(local.graph.record[name]) for name in ("link_count", "links_added", "links_removed")
        ],
        "store": list(local.index.rocks.scan(b"")),
    }


@pytest.mark.parametrize("seed", range(16))
def test_a_what_if_leaves_no_trace_and_equals_really_applying_its_events(tmp_path, seed):
    chance = random.Random(seed)
    with Reports(tmp_path, (10, 1)[seed % 2]) as local:
        local.send(list(random_events(chance, 150)))
        for _ in range(5):
            # These reach pages and a site that the index lacks.
            events = list(random_events(chance, chance.choice([1, 3, 20]), sites=5, pages=16))
            before = everything(local)
            local.ask("what_if", events=list(random_events(chance, 30, sites=5, pages=16)))
            answer = local.ask("what_if", events=events, urls=URLS, limit=1000)
            assert everything(local) == before
            local.send(events)
            check_outcome(answer, before["ratings"], local.ratings(URLS))
        local.restart(clean=seed % 4 < 2)
        local.assert_exact()


def check_outcome(answer, before, after):
    pages = {row["url"]: row for row in answer["pages"]}
    moved = {row["url"]: row for row in answer["winners"] + answer["losers"]}
    sites = {row["domain"]: row for row in answer["sites"]}
    assert (len(moved), len(sites)) == (answer["moved_pages"], answer["moved_sites"])
    for old, new in zip(before, after, strict=True):
        page = pages[old["url"]]
        assert (page["before"], page["after"]) == (old["ur"], points(new["ur"]))
        assert page["change"] == pytest.approx(page["after"] - page["before"])
        # A home page that only its baseline speaks for is in no list.
        if old["known"] or new["known"]:
            assert moved.get(old["url"]) == (page if page["change"] else None)
        site = sites.get(old["domain"], {"before": old["dr"], "after": old["dr"]})
        assert (site["before"], site["after"]) == (old["dr"], points(new["dr"]))
    for group, sign in (("winners", 1), ("losers", -1)):
        sizes = [sign * row["change"] for row in answer[group]]
        assert sizes == sorted(sizes, reverse=True) and min(sizes, default=1) > 0


def test_over_http_typed_addresses_give_the_exact_ratings_and_nothing_is_committed(api, expected):
    status = api.get("/v1/status")
    typed = [redirected("shop.example/blog/gone", "shop.example/blog/20"), deleted("former.example")]
    real = Expected(
        [*WEB, redirected(SHOP + "blog/gone", SHOP + "blog/20"), deleted("https://former.example/")]
    )
    answer = api.post("/v1/what-if", {"events": typed, "limit": 3})
    assert [len(answer[group]) for group in ("pages", "winners", "losers", "sites")] == [3, 3, 3, 2]
    for row in answer["pages"] + answer["winners"] + answer["losers"]:
        page = key(row["url"])
        assert (row["before"], row["after"]) == (points(expected.ur[page]), points(real.ur[page]))
    assert answer["sites"][0]["after"] == points(real.dr["shop.example"])
    assert api.get("/v1/status") == status
    api.assert_exact(WEB)


def test_a_page_is_shown_in_the_spelling_that_opens_however_it_was_typed(api):
    answer = api.post("/v1/what-if", {"events": [link("news.example/story", "fresh.example")]})
    assert [row["url"] for row in answer["pages"]] == [
        "https://www.news.example/story",
        "https://fresh.example/",
    ]


def test_an_export_of_a_what_if_names_the_group_of_each_row(api):
    body = {"events": [baseline("rival.example", 60)], "limit": 1}
    answer = api.post("/v1/what-if", body)
    assert api.request("POST", "/v1/what-if", body, format="csv").body.decode().splitlines() == [
        "group,url,domain,before,after,change",
        "winners,https://rival.example/,,{before},{after},{change}".format_map(answer["winners"][0]),
        "sites,,rival.example,{before},60.0,{change}".format_map(answer["sites"][0]),
    ]


def test_a_rejected_event_is_named_and_the_others_are_taken_back(local):
    local.send(list(random_events(random.Random(1), 150)))
    before = everything(local)
    with pytest.raises(Refused, match="event 2 cannot be tried"):
        local.ask("what_if", events=[deleted(URLS[0]), baseline("not a domain", 5)])
    assert everything(local) == before


def test_a_wide_ripple_is_settled_in_steps_and_refused_once_its_time_is_up(local, monkeypatch):
    local.send(list(random_events(random.Random(1), 300)))
    before, events = everything(local), [baseline("s0.example", 100), crawled(URLS[0], *URLS)]
    monkeypatch.setattr(trial, "_WORK_PER_CHECK", 10)
    monkeypatch.setattr(trial, "MAX_SECONDS", -1)
    with pytest.raises(Refused, match="ripples too far"):
        local.ask("what_if", events=events)
    assert everything(local) == before
    monkeypatch.setattr(trial, "MAX_SECONDS", np.inf)
    answer = local.ask("what_if", events=events, urls=URLS, limit=1000)
    local.send(events)
    check_outcome(answer, before["ratings"], local.ratings(URLS))


def test_too_many_links_are_refused_whether_listed_or_on_the_pages_replaced(local):
    sitemap = crawled(SHOP, *(f"{SHOP}{number}" for number in range(MAX_TRIED_LINKS + 1)))
    with pytest.raises(Refused, match="25,001 links, and the limit is 25,000"):
        local.ask("what_if", events=[sitemap])
    local.send([sitemap])
    with pytest.raises(Refused, match="25,001 links"):
        local.ask("what_if", events=[deleted("shop.example")])
    assert local.ask("what_if", events=[link(SHOP + "1", SHOP + "2")])["moved_pages"] == 1
