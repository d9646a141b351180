"""One server answers as both `NAME.example` and `www.NAME.example`, which are URL variants of the same pages."""

import pytest

from tests.ingest.crawl.sites import Answer, Hosts, page, redirect
from tests.ingest.files.test_web_archive import http, opened, read, record


@pytest.fixture
def twins(site, crawl):
    name = f"site-{site.server_address[0].replace('.', '-')}.example"
    hosts = Hosts(dict.fromkeys([name, f"www.{name}"], site.server_address[0]))

    class Twins:
        bare, www = f"http://{name}:{site.port}", f"http://www.{name}:{site.port}"
        url = www

        def crawl(self, url):
            return crawl(url, resolver=hosts)

        def route(self, path, bare, www):
            site.routes[path] = lambda request: www if request.headers["Host"].startswith("www.") else bare

    return Twins()


def test_a_redirect_to_the_same_page_is_followed_and_the_url_variant_that_works_is_kept(twins, site, index):
    twins.route("/", bare=redirect(f"{twins.www}/"), www=page(f"{twins.bare}/a"))
    twins.route("/a", bare=redirect(f"{twins.www}/a"), www=page("/"))
    summary = twins.crawl(twins.bare)
    assert (summary.live, summary.redirects) == ([f"{twins.www}/", f"{twins.www}/a"], 0)
    assert site.visited == ["/", "/", "/a"]
    assert index.of(twins, "/a") == [{"/"}]


@pytest.mark.parametrize("broken", [Answer(404), redirect("/")])
def test_the_url_variant_that_last_worked_is_tried_before_a_redirect_or_404_is_reported(twins, index, broken):
    twins.route("/", bare=page("/a"), www=page("/a"))
    twins.route("/a", bare=broken, www=page("/"))
    twins.crawl(twins.www)
    summary = twins.crawl(twins.bare)
    assert (summary.links_added, summary.links_removed, summary.failed) == (0, 0, [])
    assert index.of(twins, "/a") == [{"/"}]


def test_a_url_variant_found_after_the_404_still_wins(twins, site, index):
    site.routes = {"/": page("/a", "/slow"), "/slow": page(f"{twins.www}/a")._replace(delay=0.2)}
    twins.route("/a", bare=Answer(404), www=page("/"))
    assert twins.crawl(twins.bare).gone == 0
    assert index.of(twins, "/a") == [{"/"}]


@pytest.mark.parametrize("failing", ["/a", "/robots.txt"])
def test_a_404_changes_nothing_while_the_url_variant_that_worked_fails(twins, index, failing):
    twins.route("/", bare=page("/a"), www=page("/a"))
    twins.route("/a", bare=Answer(404), www=page("/"))
    twins.crawl(twins.www)
    twins.route(failing, bare=Answer(404), www=Answer(500))
    [(_, cause)] = twins.crawl(twins.bare).failed
    assert "HTTP 500" in cause
    assert index.of(twins, "/a") == [{"/"}]


def test_a_page_is_gone_when_every_url_variant_says_so(twins, site, index):
    site.routes = {"/": page("/a"), "/a": page("/")}
    twins.crawl(twins.www)
    del site.routes["/a"]
    twins.crawl(twins.bare)
    assert index.of(twins, "/a") == ["gone"]


def test_a_page_that_needs_its_tracking_parameter_is_read_with_it(site, crawl, index):
    site.routes = {"/": page("/a?utm_source=x"), "/a?utm_source=x": page("/")}
    crawl(site.url)
    assert index.of(site, "/a") == [{"/"}]


def test_an_archive_of_another_url_variant_does_not_wipe_a_crawled_page(twins, site, api):
    site.routes = {"/": page("/a"), "/a": page("/")}
    twins.crawl(twins.www)
    archive = record(f"{twins.bare}/", http(404)) + record(f"{twins.www}/a", http(404))
    events = read(opened(archive), api.pages, accept_loss=False)
    assert [event.url for event in events] == [f"{twins.www}/a"]
