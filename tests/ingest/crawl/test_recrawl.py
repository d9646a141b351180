import gzip

import pytest

from tests.ingest.crawl.sites import Answer, page, redirect, text

HALF = page("/")[1][:-20]


def test_a_second_crawl_removes_the_links_that_are_gone_and_counts_the_changes(site, crawl, index):
    site.routes = {"/": page("/a", "/b"), "/a": page("/b", "/"), "/b": page("/"), "/c": page()}
    crawl(site.url)
    unchanged = crawl(site.url)
    assert (unchanged.links_added, unchanged.links_removed) == (0, 0)
    site.routes |= {"/a": page("/c"), "/b": Answer(410)}
    summary = crawl(site.url)
    assert index.of(site, "/", "/a", "/b") == [{"/a", "/b"}, {"/c"}, "gone"]
    assert (summary.links_added, summary.links_removed, summary.gone) == (1, 3, 1)


def test_pages_that_nothing_links_to_any_more_are_checked_and_lead_on(site, crawl, index):
    site.routes = {"/": page("/a", "/b"), "/a": page("/"), "/b": page("/")}
    crawl(site.url)
    site.routes = {"/": page(), "/b": page("/new"), "/new": page("/")}
    crawl(site.url)
    assert index.of(site, "/a", "/b", "/new") == ["gone", {"/new"}, {"/"}]


def test_pages_known_only_from_imported_backlinks_are_checked(site, crawl, index, shared_service):
    # The backlinks name the site with https, which it does not serve.
    secure = site.url.replace("http:", "https:")
    paths = ["/lost", "/moved", "/alive"]
    shared_service.send(
        [{"type": "link_added", "source": "https://fan.example/", "target": secure + p} for p in paths]
    )
    site.routes = {"/": page(), "/moved": redirect("/"), "/alive": page("/")}
    assert crawl(site.url).failed == []
    assert index.of(site, *paths) == ["gone", "-> /", {"/"}]


def test_a_page_that_is_back_is_live_again(site, crawl, index):
    site.routes = {"/": page("/a", "/b.pdf")}
    crawl(site.url)
    site.routes |= {"/a": page("/"), "/b.pdf": Answer(headers={"Content-Type": "application/pdf"})}
    crawl(site.url)
    assert index.of(site, "/a", "/b.pdf") == [{"/"}, set()]


def test_the_imported_links_of_a_pdf_stay(site, crawl, index, shared_service):
    shared_service.send([{"type": "link_added", "source": f"{site.url}/a.pdf", "target": f"{site.url}/"}])
    site.routes = {"/": page(), "/a.pdf": Answer(body=b"%PDF", headers={"Content-Type": "application/pdf"})}
    crawl(site.url)
    assert index.of(site, "/a.pdf") == [{"/"}]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Answer(500), "HTTP 500 Internal Server Error"),
        (Answer(503), "HTTP 503 Service Unavailable"),
        (Answer(429), "HTTP 429 Too Many Requests"),
        (page()._replace(status=403), "HTTP 403 Forbidden"),
        (Answer(302), "a redirect to no web address"),
        (Answer(body=HALF, headers={"Content-Length": 999}), "the body was cut off"),
        (Answer(body=HALF, headers={"Content-Length": None}), "the body was cut off"),
        (
            Answer(body=b"3\r\n<p>\r\n", headers={"Content-Length": None, "Transfer-Encoding": "chunked"}),
            "the body was cut off",
        ),
        (
            Answer(body=gzip.compress(HALF)[:-12], headers={"Content-Encoding": "gzip"}),
            "the compressed body was damaged or cut off",
        ),
        (Answer(body=bytes(2**21), headers={"Content-Length": None}), "the body is larger than 1 MiB"),
        (
            Answer(body=gzip.compress(bytes(2**21)), headers={"Content-Encoding": "gzip"}),
            "the body is larger than 1 MiB",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_page_that_fails_stays_as_it_was(site, crawl, index, answer, cause):
    site.routes = {"/": page("/a"), "/a": page("/")}
    crawl(site.url)
    site.routes["/a"] = answer
    summary = crawl(site.url, max_body_mib=1)
    assert (summary.failed, summary.links_removed) == ([(f"{site.url}/a", cause)], 0)
    assert index.of(site, "/a") == [{"/"}]


def test_a_page_that_times_out_stays_as_it_was(site, crawl, index):
    site.routes = {"/": page("/a"), "/a": page("/")}
    crawl(site.url)
    site.routes["/"] = Answer(404, delay=200)
    # No other request has to be answered in time.
    summary = crawl(site.url, timeout_seconds=0.2, obey_robots=False, max_depth=0)
    assert summary.failed == [(f"{site.url}/", "timed out after 0.2 s")]
    assert index.of(site, "/") == [{"/a"}]


def test_a_site_that_is_blocked_or_down_stays_as_it_was(site, crawl, index):
    site.routes = {"/": page("/a"), "/a": page("/")}
    crawl(site.url)
    site.routes = {"/robots.txt": text("User-agent: *\nDisallow: /")}
    assert crawl(site.url).skipped == {"robots": 2}
    site.close()
    assert len(crawl(site.url).failed) == 2
    assert index.of(site, "/", "/a") == [{"/a"}, {"/"}]


def test_a_page_read_earlier_is_checked_even_past_the_depth_limit(site, crawl, index):
    site.routes = {"/": page("/1"), "/1": page("/2"), "/2": page("/")}
    crawl(site.url)
    del site.routes["/2"]
    crawl(site.url, max_depth=1)
    assert index.of(site, "/2") == ["gone"]
