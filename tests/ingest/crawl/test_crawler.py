import gzip
import re

import pytest

from tests.ingest.crawl.sites import (
    ENDLESS_HTML,
    Answer,
    Hosts,
    page,
    parser_processes,
    redirect,
    sitemap,
    text,
)


def test_every_linked_page_is_fetched_once_and_other_sites_are_only_linked_to(site, new_site, crawl, index):
    other = new_site()
    site.routes = {
        "/": page("/a", "/a#x", "/a?utm_source=x", "/b", "/broken", "/logo.png", f"{other.url}/"),
        "/a": page("/", "/b"),
        "/b": redirect("/c"),
        "/c": page("/"),
        "/logo.png": Answer(body=b"<a href=/hidden>", headers={"Content-Type": "image/png"}),
    }
    summary = crawl(site.url)
    assert sorted(site.visited) == ["/", "/a", "/b", "/broken", "/c", "/logo.png"]
    assert other.connections == 0
    assert index.of(site, "/", "/a", "/b", "/c", "/broken") == [
        {"/a", "/b", "/broken", "/logo.png", f"{other.url}/"},
        {"/", "/b"},
        "-> /c",
        {"/"},
        "gone",
    ]
    assert (len(summary.live), summary.redirects, summary.gone, summary.files) == (3, 1, 1, 1)
    assert (summary.links_added, summary.links_removed, summary.failed, summary.stopped) == (9, 0, [], None)


def test_a_canonicalised_page_is_a_redirect_and_its_links_find_more_pages(site, crawl, index):
    site.routes = {
        "/": page("/list?page=2"),
        "/list?page=2": page("/item", head='<link rel="canonical" href="/list">'),
        "/list": page(),
        "/item": page("/"),
    }
    crawl(site.url)
    assert index.of(site, "/list?page=2", "/list", "/item") == ["-> /list", set(), {"/"}]


def test_a_nofollow_page_passes_nothing_but_the_pages_behind_it_are_read(site, crawl, index, shared_service):
    site.routes = {
        "/": page("/a")._replace(headers={"X-Robots-Tag": "nofollow"}),
        "/a": page("/b"),
        "/b": page(),
    }
    crawl(site.url)
    assert shared_service.rating(f"{site.url}/a")["ur"] == 0
    assert shared_service.rating(f"{site.url}/b")["ur"] > 0


def test_an_address_without_a_scheme_falls_back_to_http(site, crawl):
    site.routes = {"/": page("/a"), "/a": page()}
    summary = crawl(site.url.removeprefix("http://"))
    assert (summary.live, summary.failed) == ([f"{site.url}/", f"{site.url}/a"], [])


def test_the_address_is_sent_exactly_as_a_browser_would_send_it(site, crawl):
    site.routes = {"/": page("/a b/é?q=a%26b+c", "/x%2Fy", "/[1]?a[]=1")}
    crawl(site.url)
    assert sorted(site.visited) == ["/", "/[1]?a[]=1", "/a%20b/%C3%A9?q=a%26b+c", "/x%2Fy"]


def test_a_password_goes_to_the_named_host_alone_and_stays_out_of_the_index(site, new_site, crawl, index):
    other = new_site()
    site.routes = {"/": page("/a", other.url.replace("//", "//link:word@") + "/b"), "/a": page()}
    other.routes = {"/": page()}
    summary = crawl(site.url.replace("//", "//me:s%40me@"), other.url)
    assert {request.headers.get("Authorization") for request in site.requests} == {"Basic bWU6c0BtZQ=="}
    assert {request.headers.get("Authorization") for request in other.requests} == {None}
    assert index.of(site, "/") == [{"/a", f"{other.url}/b"}]
    assert "me:" not in str(summary)


def test_a_named_address_that_leaves_the_site_is_not_followed_and_says_so(site, new_site, crawl, index):
    other = new_site()
    site.routes = {"/": redirect(f"{other.url}/")}
    summary = crawl(site.url)
    assert (other.connections, index.of(site, "/")) == (0, [f"-> {other.url}/"])
    assert summary.notes == [f"{site.url}/ redirects to {other.url}/, which is outside the crawl."]


def test_a_named_address_that_is_down_or_missing_is_reported_and_not_indexed(site, new_site, crawl, index):
    down = new_site()
    down.close()
    summary = crawl(f"{site.url}/typo", down.url)
    assert [cause for _, cause in summary.missed] == [
        "there is no such page (HTTP 404 or 410)",
        "connection refused",
    ]
    assert index.of(site, "/typo") == index.of(down, "/") == [None]


@pytest.mark.parametrize("start", ["/docs", "/docs/", "/docs/index.html"])
def test_a_crawl_within_a_folder_leaves_the_rest_of_the_site(site, crawl, start):
    site.routes = {start: page("/", "/docs/a", "/docs-old/b")}
    crawl(site.url + start, within="folder")
    assert site.visited == [start, "/docs/a"]


def test_excluded_pages_are_linked_to_but_not_fetched(site, crawl, index):
    site.routes = {"/": page("/a", "/a?sort=up"), "/a": page()}
    summary = crawl(site.url, exclude=(re.compile(r"\?sort="),))
    assert (site.visited, summary.skipped) == (["/", "/a"], {"excluded": 1})
    assert index.of(site, "/") == [{"/a", "/a?sort=up"}]


def test_sitemaps_of_every_kind_bring_pages_that_nothing_links_to(site, new_site, crawl):
    other = new_site()
    site.otherwise = page()
    site.routes = {
        "/robots.txt": text(f"Sitemap: {site.url}/index.xml\nSitemap: /plain.txt"),
        "/index.xml": sitemap(
            *(f"{site.url}/{name}" for name in ("moved.xml", "index.xml", "lost.xml")), tag="sitemap"
        ),
        "/moved.xml": redirect("/one.xml.gz"),
        "/one.xml.gz": text(gzip.compress(sitemap(f"{site.url}/x?a=1&amp;b=2", other.url, "nonsense").body)),
        "/plain.txt": text(f"{site.url}/y\r\n{site.url}/z\r\n"),
        "/lost.xml": Answer(404),
    }
    summary = crawl(site.url)
    assert sorted(summary.live) == [site.url + path for path in ("/", "/x?a=1&b=2", "/y", "/z")]
    assert other.connections == 0
    assert summary.notes == [f"The sitemap {site.url}/lost.xml was not read: HTTP 404 Not Found."]


def test_the_usual_sitemap_is_read_when_robots_txt_names_none(site, crawl):
    site.routes = {"/": page(), "/sitemap.xml": sitemap(f"{site.url}/orphan"), "/orphan": page()}
    assert len(crawl(site.url).live) == 2


def endless(request):
    return page(f"{request.path}a/", f"{request.path}b/")


def test_the_page_limit_ends_a_trap_nearest_pages_first(site, crawl):
    site.otherwise = endless
    summary = crawl(site.url, max_pages=7, connections=1)
    assert [path.count("/") for path in site.visited] == [1, 2, 2, 3, 3, 3, 3]
    assert (summary.stopped, len(summary.live), summary.waiting) == ("max_pages", 7, 8)


def test_the_depth_limit_ends_a_trap_and_a_second_crawl_goes_no_further(site, crawl):
    site.otherwise = endless
    first, second = crawl(site.url, max_depth=2), crawl(site.url, max_depth=2)
    assert (len(first.live), first.skipped, first.stopped) == (7, {"depth": 8}, None)
    assert (sorted(second.live), second.links_added) == (sorted(first.live), 0)


def test_depth_is_that_of_the_shortest_path_even_through_a_slow_page(site, crawl):
    site.routes = {"/": page("/slow", "/1"), "/slow": page("/3")._replace(delay=0.2)}
    site.routes |= {f"/{n}": page(f"/{n + 1}") for n in range(1, 9)}
    crawl(site.url, max_depth=4)
    assert sorted(site.visited) == ["/", "/1", "/2", "/3", "/4", "/5", "/slow"]


def test_the_time_limit_ends_a_crawl_and_keeps_what_was_read(site, crawl, index):
    site.routes = {"/": page("/stuck"), "/stuck": Answer(404, delay=200)}
    summary = crawl(site.url, max_seconds=8)
    assert (summary.stopped, summary.waiting) == ("max_seconds", 1)
    assert index.of(site, "/", "/stuck") == [{"/stuck"}, set()]


def test_redirects_that_never_end_are_given_up(site, crawl):
    site.routes = {"/": page("/self", "/tagged"), "/self": redirect("/self")}
    site.otherwise = lambda request: redirect(f"/tagged?utm_id={len(site.requests)}")
    site.routes |= {"/robots.txt": Answer(404), "/sitemap.xml": Answer(404)}
    assert dict(crawl(site.url).failed) == dict.fromkeys(
        [f"{site.url}/self", f"{site.url}/tagged"], "a redirect loop"
    )


def test_a_page_that_the_parser_cannot_finish_fails_alone(site, crawl, monkeypatch):
    monkeypatch.setattr("ripplerank_ingest.responses.parsers.MAX_PARSE_SECONDS", 3)
    site.routes = {"/": page("/nested", "/after"), "/nested": Answer(body=ENDLESS_HTML), "/after": page()}
    summary = crawl(site.url, connections=1)
    assert summary.failed == [(f"{site.url}/nested", "it took more than 3 s to parse")]
    assert (len(summary.live), parser_processes()) == (2, [])


def test_odd_addresses_and_headers_fail_their_own_page_at_most(site, crawl):
    name = "odd.example"
    labels = ["a_b", "a!$&(*+,;={}`b", "-", "x" * 70, "", "é", "xn--a", "a%20b", "1", "*"]
    hosts = [f"http://{label}.{name}:{site.port}/" for label in labels]
    paths = ["/%", "/%zz%00", "//a//b", "/a?", "/a?&", "/[", "/\\|^{}", "/;x", "/?[=]", "/" + "y" * 9000]
    headers = [
        {"Content-Type": f"text/html; charset={charset}"}
        for charset in ("x-user-defined", "iso-2022-kr", "utf-16", "rot13", '"', "gb18030", "iso-8859-8-i")
    ]
    headers += [{"Content-Encoding": ",,none"}, {"Link": "<http://[>; rel=canonical, <"}, {"Bad Name": "\0"}]
    site.otherwise = page()
    site.routes = {f"/{n}": page("/?q=é")._replace(headers=odd) for n, odd in enumerate(headers)}
    site.routes |= {f"/r{n}": redirect(url) for n, url in enumerate(["", "\xff", "http://[", "data:,", "//"])}
    site.routes["/"] = page(*hosts, *paths, *site.routes, "/last")
    site.routes["/robots.txt"] = text(
        "User-agent: *\nCrawl-delay: nan\nDisallow: /*$*%\n"
        + "".join(f"Sitemap: {url}\n" for url in [*hosts, "mailto:x", "ftp://odd.example/", "http://["])
    )
    summary = crawl(f"http://{name}:{site.port}", resolver=Hosts({name: site.server_address[0]}))
    assert f"http://{name}:{site.port}/last" in summary.live
    assert (summary.stopped, summary.missed) == (None, [])
