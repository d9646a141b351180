"""Each input here takes minutes or hours where the work is quadratic. The bound is the limit on parsing time."""

import time

import pytest

from ripplerank_ingest.crawl.throttle import retry_after_seconds
from tests.ingest.crawl.sites import Answer, page, text

N = 200_000
MAX_SECONDS = 30


def test_a_robots_txt_with_many_robots_and_many_rules_is_obeyed_in_linear_time(site, crawl):
    robots = "".join(f"User-agent: a{n}\n" for n in range(12_000)) + "User agent Ripple*\n"
    rules = "Disallow: /a\n" * 15_000 + f"Disallow: /{'*b' * 30_000}c\n"
    site.routes = {"/robots.txt": text(robots + rules), "/": page("/a", "/" + "b" * 8000)}
    started = time.process_time()
    assert crawl(site.url).skipped == {"robots": 1}
    assert time.process_time() - started < MAX_SECONDS


def test_only_whole_rules_in_the_first_512_kib_of_robots_txt_count(site, crawl):
    start = "User-agent: *\nDisallow: /a\n".ljust(512 * 1024 - len("Disallow: /"), "\n")
    site.routes = {"/robots.txt": text(f"{start}Disallow: /b"), "/": page("/a", "/b"), "/b": page()}
    assert crawl(site.url).live == [f"{site.url}/", f"{site.url}/b"]


@pytest.mark.parametrize(
    "start",
    [
        f'<urlset xmlns="{"a" * 10 * N}">',
        f"""<!DOCTYPE urlset [<!ATTLIST a {" ".join(f'a{n} CDATA "x"' for n in range(5000))}>]><urlset>""",
        "<a>" * N,
    ],
    ids=["long namespace", "default attributes", "nesting"],
)
def test_a_sitemap_is_read_in_linear_time(site, crawl, start):
    site.routes = {"/": page(), "/sitemap.xml": text(start + "<a/>" * N)}
    assert crawl(site.url).notes == []


@pytest.mark.parametrize("unit", ["x", " a", ",", "1:", "-"])
def test_retry_after_is_read_in_linear_time(unit):
    started = time.process_time()
    assert retry_after_seconds(unit * 5 * N) == 0
    assert time.process_time() - started < MAX_SECONDS


def test_a_small_page_that_fills_the_parsers_memory_fails_alone(site, crawl, monkeypatch):
    monkeypatch.setattr("ripplerank_ingest.responses.parsers._MEMORY_PER_BYTE", 16)
    # Every paragraph gets a copy of each formatting element that is still open.
    bomb = "<p>" + "".join(f"<b a={n}>" for n in range(700)) + "<p>x" * 2200
    site.routes = {"/": page("/bomb", "/a"), "/bomb": Answer(body=bomb.encode()), "/a": page()}
    summary = crawl(site.url)
    assert summary.failed == [(f"{site.url}/bomb", "it took more than 256 MiB of memory to parse")]
    assert (len(bomb) < 16 * 1024, len(summary.live)) == (True, 2)
