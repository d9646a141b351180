"""Pages side by side, and the link gap."""

import pytest

from tests.reports.asking import by, column
from tests.reports.expected import Expected, key, near, points
from tests.reports.webs import SHOP, WEB
from tests.support.local import link

FRESH = "https://fresh.example/a"


def test_pages_come_in_the_order_given_with_a_bad_address_in_its_place(api):
    urls = ["rival.example", "not a url", SHOP, "nowhere.example/a", SHOP]
    rows = api.post("/v1/compare", {"urls": urls})["rows"]
    assert [(row["position"], row["url"]) for row in rows] == list(enumerate(urls, 1))
    for row, rating in zip(rows, api.ratings(urls), strict=True):
        assert row.items() >= rating.items() and bool(row["error"]) == ("error" in rating)
    assert column(api.post("/v1/compare", {"urls": urls}, sort="links"), "position") == [3, 5, 1, 4, 2]


@pytest.mark.parametrize(
    "url",
    [
        "news.example",
        "news.example/story",
        "unseen.example",
        "nowhere.example/a",
        "former.example/a",
        "farm.example",
    ],
)
def test_would_pass_is_what_a_new_link_really_carries(api, url):
    (row,) = api.post("/v1/compare", {"urls": [url]})["rows"]
    linked = Expected([*WEB, link(f"https://{url}", FRESH)])
    assert row["would_pass"] == near(linked.strength[key(FRESH)] - 1)


def test_a_deleted_or_redirected_page_would_pass_nothing(api):
    assert column(api.post("/v1/compare", {"urls": [SHOP + "gone", SHOP + "old"]}), "would_pass") == [0, 0]


def test_a_thousand_pages_or_none_can_be_compared(api):
    urls = [f"farm.example/{number}" for number in range(1000)]
    assert sum(column(api.post("/v1/compare", {"urls": urls, "limit": 1000}), "known")) == 200
    assert api.post("/v1/compare", {"urls": []})["rows"] == []


def test_the_gap_has_the_followed_links_to_competitors_alone(api, expected):
    competitors = [
        "https://rival.example/a",
        "foe.example",
        "www.foe.example",
        "nowhere.example",
        "shop.example",
    ]
    answer = api.post("/v1/gap", {"site": SHOP, "competitors": competitors})
    assert [(row["domain"], row["competitors"], row["links_to"]) for row in answer["rows"]] == [
        ("both.example", 2, ["rival.example", "foe.example"]),
        ("one.example", 1, ["foe.example"]),
    ]


def test_the_gap_puts_the_strongest_first_and_knows_the_vote_that_each_would_give(api, expected):
    answer = api.post("/v1/gap", {"site": FRESH, "competitors": ["rival.example"]})
    assert column(answer, "domain")[:2] == ["news.example", "former.example"] and answer["total"] == 4
    for site, row in by(answer, "domain").items():
        linked = Expected([*WEB, link(f"https://{site}/a", FRESH)])
        assert row["would_pass"] == near(linked.domain_strength["fresh.example"] - 1)
        assert row["dr"] == points(expected.dr[site])
