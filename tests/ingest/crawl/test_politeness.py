import time
from email.utils import formatdate
from itertools import pairwise

import pytest

from ripplerank_ingest.crawl.throttle import retry_after_seconds
from tests.ingest.crawl.sites import Answer, in_turn, page, redirect, text

MANY = [f"/{n}" for n in range(6)]


def test_robots_txt_is_obeyed_by_our_own_name_before_any_other(site, crawl, index):
    rules = (
        "\ufeffUser-agent: Ripplerank\nDisallow: /private\nAllow: /private/open\n\nUser-agent: *\nDisallow: /"
    )
    site.otherwise = page()
    site.routes = {
        "/robots.txt": redirect("/rules.txt"),
        "/rules.txt": text(rules),
        "/": page("/private/a", "/private/open", "/moved"),
        "/moved": redirect("/private/b"),
    }
    summary = crawl(site.url)
    assert sorted(site.visited) == ["/", "/moved", "/private/open", "/rules.txt"]
    assert summary.skipped == {"robots": 2}
    assert index.of(site, "/") == [{"/private/a", "/private/open", "/moved"}]
    assert all("Ripplerank/" in request.headers["User-Agent"] for request in site.requests)


def test_pages_that_robots_txt_forbids_do_not_use_up_the_page_limit(site, crawl):
    site.routes = {
        "/robots.txt": text("User-agent: *\nDisallow: /x"),
        "/": page("/x1", "/x2", "/a"),
        "/a": page(),
    }
    summary = crawl(site.url, max_pages=2)
    assert (len(summary.live), summary.stopped) == (2, None)


@pytest.mark.parametrize(("status", "visited"), [(403, ["/"]), (404, ["/"]), (429, []), (500, [])])
def test_a_missing_robots_txt_allows_all_and_a_failing_one_nothing(site, crawl, status, visited):
    site.routes = {"/robots.txt": Answer(status), "/": page()}
    summary = crawl(site.url)
    assert site.visited == visited
    assert [f"robots.txt: HTTP {status}" in cause for _, cause in summary.missed] == [True] * (not visited)


def test_an_owner_can_ignore_robots_txt(site, crawl):
    site.routes = {"/robots.txt": text("User-agent: *\nDisallow: /\nCrawl-delay: 999"), "/": page()}
    assert len(crawl(site.url, obey_robots=False).live) == 1


@pytest.mark.parametrize(("rules", "rate"), [("User-agent: *\nCrawl-delay: 0.05", 0), ("", 20)])
def test_requests_are_spaced_by_the_crawl_delay_or_the_rate(site, crawl, rules, rate):
    site.otherwise = page(*MANY)
    site.routes = {"/robots.txt": text(rules)}
    started = time.monotonic()
    crawl(site.url, requests_per_second=rate)
    assert len(site.requests) == 9
    assert all(request.at - started >= 0.05 * n for n, request in enumerate(site.requests))


def test_no_more_connections_are_opened_than_allowed(site, crawl):
    site.otherwise = page(*MANY)._replace(delay=0.02)
    crawl(site.url, connections=2)
    assert site.connections <= 2


@pytest.mark.parametrize("status", [429, 503])
def test_the_whole_host_is_left_alone_for_as_long_as_it_asks(site, crawl, status):
    site.otherwise = page()
    site.routes = {"/": page("/busy", "/next")}
    site.routes["/busy"] = in_turn(Answer(status, headers={"Retry-After": 1}), page())
    summary = crawl(site.url, connections=1)
    assert (len(summary.live), summary.failed) == (3, [])
    refused, following = next(pair for pair in pairwise(site.requests) if pair[0].path == "/busy")
    assert following.at - refused.at >= 1


def test_pauses_grow_while_a_host_keeps_refusing_and_then_it_is_given_up(site, crawl):
    site.otherwise = Answer(429)
    site.routes = {"/robots.txt": Answer(404), "/sitemap.xml": Answer(404), "/": page(*range(20))}
    summary = crawl(site.url, connections=1, backoff_seconds=0.005)
    times = [request.at for request in site.requests if request.path == "/1"]
    assert [b - a >= 0.005 * 2**n for n, (a, b) in enumerate(pairwise(times))] == [True] * 3
    assert len(summary.failed) == 20
    assert summary.failed[-1].cause == "the host kept answering 429 or 503"
    assert "/10" not in site.visited


def test_a_429_for_an_hour_ends_the_host_and_a_503_for_an_hour_only_the_page(site, crawl):
    site.otherwise = page(*MANY)
    site.routes["/0"] = Answer(503, headers={"Retry-After": 3600})
    assert len(crawl(site.url, connections=1).failed) == 1
    site.routes["/0"] = Answer(429, headers={"Retry-After": 3600})
    causes = [cause for _, cause in crawl(site.url, connections=1).failed]
    assert causes == ["the host asked for a pause of 60 minutes"] * len(MANY)


def test_a_host_that_stops_answering_is_given_up(site, crawl):
    site.otherwise = Answer(delay=200)
    urls = [f"{site.url}/{n}" for n in range(200)]
    summary = crawl(*urls, timeout_seconds=0.2, connections=10, obey_robots=False)
    assert summary.failed[-1].cause == "the host stopped answering"
    assert len(site.requests) < 100


def test_one_server_error_is_tried_again(site, crawl):
    site.routes = {"/": in_turn(Answer(502), page())}
    assert len(crawl(site.url).live) == 1


def test_retry_after_is_read_as_seconds_or_as_a_date():
    assert retry_after_seconds(" 7") == 7
    assert retry_after_seconds(formatdate(time.time() + 600, usegmt=True)) == pytest.approx(600, abs=30)
    assert [retry_after_seconds(bad) for bad in ("", "soon", "-1", "²", formatdate(0))] == [0] * 5
