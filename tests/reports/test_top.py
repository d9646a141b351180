"""Top pages, top sites and the overview."""

import random

import pytest

from tests.reports.asking import by, column, report
from tests.reports.expected import Expected, key, points
from tests.reports.webs import SHOP, random_events
from tests.support.local import crawled


def paths(api, **params):
    return {url.removeprefix(SHOP) for url in column(report(api, "top", site=SHOP, **params), "url")}


def test_top_pages_are_the_lookups_of_the_whole_site_with_their_depth(api, expected):
    answer, depths = report(api, "top", site="www.shop.example/nothing"), expected.depths("shop.example/")
    urls = column(answer, "url")
    assert answer["home"] == SHOP and sorted(map(key, urls)) == sorted(expected.site_pages("shop.example"))
    assert column(answer, "ur") == sorted(column(answer, "ur"), reverse=True)
    assert answer["rows"] == [
        {**rating, "depth": depths.get(key(url)), "links": len(expected.links.get(key(url), ()))}
        for url, rating in zip(urls, api.ratings(urls), strict=True)
    ]


def test_a_redirect_costs_no_click_and_an_unfollowed_link_costs_one(api):
    rows = by(report(api, "top", site=SHOP), "url")
    assert [rows[SHOP + path]["depth"] for path in ("three", "new", "deep", "orphan")] == [1, 1, 2, None]


@pytest.mark.parametrize("seed", range(10))
def test_depth_is_the_fewest_clicks_on_any_site(local, seed):
    local.send(list(random_events(random.Random(seed), 150, sites=2, pages=60)))
    answer = local.ask("top", site="s0.example", limit=1000)
    depths = Expected(local.history).depths(key(answer["home"]))
    assert {key(row["url"]): row["depth"] for row in answer["rows"] if row["depth"] is not None} == depths


def test_filters_keep_orphans_deep_pages_and_a_prefix(api):
    docs = "https://docs.shop.example/blog/%C3%A9"
    assert paths(api, orphans="true") == {"orphan"}
    assert paths(api, min_depth=12) == {"blog/21", "blog/22", "blog/23"}
    for prefix in ("/blog/2", "blog/2", "shop.example/blog/2", "http://www.shop.example/blog/2"):
        assert paths(api, path=prefix) == {"blog/2", "blog/20", "blog/21", "blog/22", "blog/23"}
    assert paths(api, path="docs.shop.example") == paths(api, path="/blog/é") == {docs}
    assert paths(api, path="/Blog/") == set()


def test_depth_starts_at_the_address_given_or_else_the_shortest_with_links(local):
    local.send([crawled(SHOP + "v1/", SHOP, SHOP + "v1/a"), crawled(SHOP + "v1/a", SHOP + "v1/b")])
    assert local.ask("top", site="shop.example")["home"] == SHOP + "v1/"
    assert local.ask("top", site=SHOP + "v1/a")["home"] == SHOP + "v1/a"


def test_depth_starts_at_a_folders_index_file_though_another_name_is_shorter(local):
    local.send([crawled(SHOP + "3/bugs.html", SHOP + "3/index.html"), crawled(SHOP + "3/index.html", SHOP)])
    assert local.ask("top", site="shop.example")["home"] == SHOP + "3/index.html"


def test_top_sites_have_their_exact_dr_and_counts(api, expected):
    answer = report(api, "sites")
    assert column(answer, "dr") == sorted(column(answer, "dr"), reverse=True)
    assert by(answer, "domain") == {
        site: {
            "domain": site,
            "dr": points(dr),
            "baseline": expected.baselines.get(site),
            "ref_domains": expected.site_ref_domains[site],
            "pages": len(expected.site_pages(site)),
        }
        for site, dr in expected.dr.items()
    }
    assert set(expected.dr) - set(column(report(api, "sites", crawled="true"), "domain")) == {
        "unseen.example"
    }


def test_the_overview_places_a_page_in_its_site_and_the_site_among_all(api, expected):
    pages, url = expected.site_pages("shop.example"), SHOP + "blog/3"
    overview, rating = api.get("/v1/overview", url=url), api.rating(url)
    assert overview.items() >= rating.items()
    assert overview["place"] == 1 + sum(other["ur"] > rating["ur"] for other in api.ratings(list(pages)))
    assert (overview["depth"], overview["links"]) == (3, 4)
    assert overview["site"] == {
        "pages": len(pages),
        "gone": 3,
        "redirects": 7,
        "orphans": 1,
        "home": SHOP,
        "backlinks": len(expected.into(pages, "external")),
        "internal_links": len(expected.into(pages, "internal")),
        "place": 1 + sum(dr > expected.dr["shop.example"] for dr in expected.dr.values()),
        "sites": len(expected.dr),
    }


def test_the_overview_of_a_site_is_that_of_its_home_page(api):
    assert api.get("/v1/overview", site="docs.shop.example") == api.get("/v1/overview", url=SHOP)


def test_an_unknown_page_has_no_place_but_its_site_does(api):
    overview = api.get("/v1/overview", url=SHOP + "nothing")
    assert (overview["known"], overview["place"], overview["depth"], overview["ur"]) == (False, None, None, 0)
    assert overview["site"]["place"] and not api.get("/v1/overview", site="nowhere.example")["site"]["place"]
