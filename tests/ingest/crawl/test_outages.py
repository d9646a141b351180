"""A site that is down in disguise leaves the index as it was, whether it is crawled or comes in a web archive."""

import time
from http.client import HTTPConnection
from itertools import count
from urllib.parse import quote, unquote
from uuid import uuid4

import pytest

from ripplerank_ingest.destination import KnownPage
from ripplerank_ingest.events import PageRedirected, encode_events
from ripplerank_ingest.files.report import BadFile
from ripplerank_ingest.identity import default_identity
from ripplerank_ingest.outages.hold import HeldEvents
from ripplerank_ingest.responses.interpret import PageResult
from tests.ingest.crawl.sites import Answer, Hosts, page, redirect, text
from tests.ingest.files.test_web_archive import http, opened, read, record
from tests.support.service import eventually

PATHS = ["/", *(f"/p{n}" for n in range(1, 30))]
MENU = PATHS[:4]
AWAY = "https://elsewhere.example"
PROSE = " ".join(f"word{a}{b}" for a in "abcdef" for b in "abcdef")


def says(words, *hrefs):
    return Answer(body=page(*hrefs).body.replace(b"<body>", f"<body><p>{words}</p>".encode()))


def ring(paths, menu=()):
    """Each page links to the next, and has a word of its own."""
    return {
        path: says(f"{PROSE} {'x' * n}", *menu, after)
        for n, (path, after) in enumerate(zip(paths, [*paths[1:], paths[0]], strict=True))
    }


def serve(site, answer):
    site.routes, site.otherwise = {"/robots.txt": Answer(404), "/sitemap.xml": Answer(404)}, answer


def snapshot(api, site):
    """Every page, link and first-seen day of the site's domain."""
    return sorted(api.site_pages(site.url)), sorted(encode_events(api.site_events(site.url)).splitlines())


@pytest.fixture
def known(site, crawl):
    site.routes = ring(PATHS, MENU)
    assert len(crawl(site.url).live) == len(PATHS)
    return site


def challenge(request):
    return page()._replace(body=f"<title>Wait</title>Request {uuid4()} for {request.path}".encode())


def gate(bounce):
    def answer(request):
        if request.path.startswith("/gate?"):
            return bounce(unquote(request.path.partition("=")[2]))
        return redirect(f"/gate?return={quote(request.path, safe='')}", 302)

    return answer


def with_parameter(bounce):
    return lambda r: (
        bounce(r.path.partition("?")[0]) if "?" in r.path else redirect(f"{r.path}?cookie=1", 302)
    )


def mixed(request):
    if request.path not in PATHS:
        return page()
    return [Answer(404), redirect("/down"), challenge(request)][PATHS.index(request.path) % 3]


OUTAGES = {
    "challenge": (challenge, "30 answer alike"),
    "challenge with links": (
        lambda r: says(f"{PROSE} {uuid4()}", "/p9", f"{AWAY}/{uuid4()}", f"{AWAY}/?to={r.path}", AWAY + r.path),
        "answer alike",
    ),
    "notice in the template": (says("Back soon", *MENU), "answer alike"),
    "shell": (lambda r: page(head=f"<title>{'x' * len(r.path)}</title><script>{uuid4()}</script>"), "answer alike"),
    "not HTML": (text("down"), "30 answer alike"),
    "gone": (Answer(410), "30 are gone"),
    "one page": (lambda r: page("/help") if r.path == "/down" else redirect("/down"), "30 lead to 127"),
    "another site": (lambda r: redirect(f"{AWAY}/in?return={r.path}&state={uuid4()}"), "lead to elsewhere.example/in"),
    "refresh": (page(head=f'<meta http-equiv="refresh" content="0;url={AWAY}">'), "30 lead to elsewhere.example"),
    "canonical": (page(*MENU, head='<link rel="canonical" href="/">'), "29 lead to 127"),
    "login": (gate(lambda back: says(PROSE, back)), "/gate"),
    "cookie gate": (gate(lambda back: redirect(back, 302)), "30 redirect in a loop"),
    "parameter and back": (with_parameter(lambda back: redirect(back, 302)), "30 redirect in a loop"),
    "parameter and notice": (with_parameter(lambda back: says("Allow cookies", back)), "with a parameter"),
    "mixed": (mixed, "10 answer alike, 10 are gone, 10 lead to"),
}  # fmt: skip


def archive_of(site, paths):
    """What an archiver stores, following the redirects that stay on the site."""
    records, paths = [], list(paths)
    for path in paths:
        connection = HTTPConnection(site.url.removeprefix("http://"))
        connection.request("GET", path)
        answer = connection.getresponse()
        headers = "\r\n".join(f"{name}: {value}" for name, value in answer.getheaders())
        records.append(record(site.url + path, http(answer.status, answer.read(), headers)))
        connection.close()
        if (location := answer.getheader("Location", "")).startswith("/") and location not in paths:
            paths.append(location)
    return b"".join(records)


def take(api, archive, accept_loss=False):
    """The events of an archive, and the error that ends them."""
    events = []
    try:
        events.extend(read(opened(archive), api.pages, accept_loss=accept_loss))
    except BadFile as error:
        return events, str(error)
    return events, None


@pytest.mark.parametrize("name", ["challenge", "gone", "one page", "another site", "cookie gate"])
def test_an_outage_of_a_site_whose_other_pages_have_no_links_changes_nothing(site, crawl, api, name):
    site.routes = {path: says(f"{PROSE} {'x' * n}") for n, path in enumerate(PATHS)} | {"/": page(*PATHS)}
    crawl(site.url)
    before = snapshot(api, site)
    serve(site, OUTAGES[name][0])
    assert crawl(site.url).outages and snapshot(api, site) == before


def test_files_that_still_answer_do_not_hide_an_outage_of_the_pages(site, crawl, api):
    files = {f"/file{n}.txt": text("a file") for n in range(40)}
    site.routes = ring(PATHS, MENU) | {"/p9": page(*files, "/p10")} | files
    crawl(site.url)
    before = snapshot(api, site)
    serve(site, Answer(404))
    site.routes |= files
    assert crawl(site.url).outages and snapshot(api, site) == before


@pytest.mark.parametrize("name", OUTAGES)
def test_an_outage_changes_nothing_and_is_described(known, crawl, api, name):
    answer, seen = OUTAGES[name]
    before = snapshot(api, known)
    serve(known, answer)
    summary = crawl(known.url)
    assert snapshot(api, known) == before
    [message] = summary.outages.values()
    assert seen in message
    assert (summary.live, summary.redirects, summary.gone, summary.links_removed) == ([], 0, 0, 0)
    assert {known.url + path for path in PATHS} <= dict(summary.failed).keys()

    events, error = take(api, archive_of(known, PATHS))
    assert events == []
    assert seen in error


def test_an_accepted_outage_goes_through_and_is_not_sudden_the_next_time(known, crawl, api):
    serve(known, lambda request: page(f"{AWAY}/verify?nonce={uuid4()}"))
    events, error = take(api, archive_of(known, PATHS), accept_loss=True)
    assert (len(events), error) == (30, None)
    assert crawl(known.url, accept_loss=True).links_removed > 100
    summary = crawl(known.url)
    assert (summary.outages, summary.links_added) == ({}, 30)


def moved(target, new_paths=()):
    return {path: redirect(target(path)) for path in PATHS} | (ring(new_paths) if new_paths else {})


def by_id(path):
    return f"/item?id={PATHS.index(path)}"


CHANGES = {
    "new links": {path: page(f"{AWAY}/menu", f"{AWAY}/story-{n}") for n, path in enumerate(PATHS)},
    "new menu and no other link": {
        path: says(f"{PROSE} {'x' * n}", f"{AWAY}/menu") for n, path in enumerate(PATHS)
    },
    "shorter menu": ring(PATHS, MENU[:2]),
    "move to a folder": moved("/new{}".format, [f"/new{path}" for path in PATHS]),
    "move to another site": moved(lambda path: AWAY + path),
    "move to one script": moved(by_id, [*map(by_id, PATHS)]),
    "move to another site's script": moved(lambda path: f"{AWAY}/wiki?title={path[1:]}"),
    "move to a parameter": moved("{}?lang=en".format, [f"{path}?lang=en" for path in PATHS]),
    "a section removed": ring(PATHS[:18], MENU),
    "a section merged": ring(PATHS[:18], MENU) | dict.fromkeys(PATHS[18:], redirect("/")),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_real_change_goes_through(known, crawl, api, name):
    known.routes = CHANGES[name]
    events, error = take(api, archive_of(known, PATHS))
    assert (len(events) >= 30, error) == (True, None)
    summary = crawl(known.url)
    assert (summary.outages, summary.failed) == ({}, [])
    assert summary.links_removed > 30


def test_pages_that_were_alike_may_lose_a_link_but_not_most(site, crawl):
    footer = [f"{AWAY}/{name}" for name in "abc"]
    seeds = [site.url + path for path in PATHS]
    outages = []
    for links in (footer, footer[:2], []):
        serve(site, page(*links))
        outages.append(len(crawl(*seeds).outages))
    assert outages == [0, 0, 1]


@pytest.mark.parametrize("menu", [["/"], ["/", AWAY]])
def test_a_notice_is_an_outage_even_if_only_the_start_page_loses_much(site, crawl, api, menu):
    site.routes = dict.fromkeys(PATHS, says("Story", *menu)) | {"/": page(*PATHS)}
    crawl(site.url)
    before = snapshot(api, site)
    serve(site, says("Back soon", "/"))
    [message] = crawl(site.url).outages.values()
    assert "30 answer alike" in message
    assert snapshot(api, site) == before


def test_one_more_placeholder_among_many_is_no_outage(site, crawl):
    site.routes = dict.fromkeys(PATHS, says("Sold out", "/")) | {"/": page(*PATHS), "/p1": page(*PATHS)}
    crawl(site.url)
    site.routes["/p1"] = site.routes["/p2"]
    summary = crawl(site.url)
    assert (summary.outages, summary.links_removed) == ({}, 28)


def test_a_challenge_whose_links_use_up_the_page_limit_changes_nothing(known, crawl, api):
    before = snapshot(api, known)
    serve(known, lambda request: page(f"/verify?id={uuid4()}", f"/help/{uuid4()}"))
    summary = crawl(known.url, max_pages=50)
    assert (summary.stopped, len(summary.outages)) == ("max_pages", 1)
    assert snapshot(api, known) == before


@pytest.mark.parametrize(("size", "outages"), [(9, 0), (10, 1)])
def test_an_outage_needs_ten_pages(site, crawl, size, outages):
    site.routes = ring(PATHS[:size])
    crawl(site.url)
    serve(site, page(AWAY))
    assert len(crawl(site.url).outages) == outages


def test_dead_link_targets_do_not_count_against_a_site(known, crawl, shared_service):
    dead = [f"{known.url}/old{n}" for n in range(100)]
    shared_service.send([{"type": "link_added", "source": f"{AWAY}/", "target": url} for url in dead])
    for _ in range(2):
        summary = crawl(known.url)
        assert (summary.outages, summary.gone) == ({}, 100)


@pytest.mark.parametrize("down", [range(18, 99), range(5, 17)], ids=["begins", "begins and ends"])
@pytest.mark.parametrize("answer", [page(), Answer(404), redirect(AWAY)], ids=["alike", "gone", "one place"])
def test_an_outage_during_part_of_a_crawl_changes_nothing(known, crawl, api, down, answer):
    before, routes, turns = snapshot(api, known), ring(PATHS, [*MENU, AWAY]), count()
    serve(known, lambda request: answer if next(turns) in down else routes[request.path])
    [message] = crawl(known.url, connections=1).outages.values()
    assert "a second request did not confirm" in message
    assert snapshot(api, known) == before


@pytest.mark.parametrize("max_pages", [1, 2, 5])
def test_a_crawl_that_is_cut_short_is_judged_by_the_pages_that_it_reached(known, crawl, api, max_pages):
    known.routes = ring(PATHS, MENU[:3])
    summary = crawl(known.url, max_pages=max_pages)
    assert (summary.outages, len(summary.live)) == ({}, max_pages)
    before = snapshot(api, known)
    serve(known, page("/p9"))
    [message] = crawl(known.url, max_pages=max_pages).outages.values()
    assert "were not reached" in message
    assert snapshot(api, known) == before


def test_a_few_disguised_pages_among_plain_failures_change_nothing(known, crawl, api):
    before = snapshot(api, known)
    serve(known, lambda request: page() if request.path in MENU else Answer(403))
    assert len(crawl(known.url).outages) == 1
    assert snapshot(api, known) == before


def test_other_sites_and_subdomains_go_through_but_not_a_gate_on_one(site, new_site, crawl, api, index):
    domain = f"parts-{site.server_address[0].replace('.', '-')}.example"
    shop, blog, other = site, new_site(), new_site()
    hosts = Hosts({f"shop.{domain}": shop.server_address[0], f"blog.{domain}": blog.server_address[0]})
    shop.url, blog.url = f"http://shop.{domain}:{shop.port}", f"http://blog.{domain}:{blog.port}"
    shop.routes = blog.routes = other.routes = ring(PATHS)
    crawl(shop.url, blog.url, other.url, resolver=hosts)
    serve(shop, redirect(f"{blog.url}/gate"))
    blog.routes = other.routes = ring(PATHS, [AWAY]) | {"/gate": page("/gate/help"), "/gate/help": page("/")}
    summary = crawl(shop.url, blog.url, other.url, resolver=hosts)
    assert list(summary.outages) == [f"shop.{domain}:{shop.port}"]
    assert index.of(shop, "/") == [{"/p1"}]
    assert index.of(blog, "/", "/gate", "/gate/help") == [{"/p1", f"{AWAY}/"}, None, None]
    assert index.of(other, "/") == [{"/p1", f"{AWAY}/"}]


def test_an_archive_gives_its_other_sites_but_not_the_gate(known, api):
    serve(known, redirect(f"{AWAY}/gate"))
    archive = archive_of(known, PATHS) + record(f"{AWAY}/gate", http()) + record(f"{AWAY}/news", http())
    events, error = take(api, archive)
    assert [event.url for event in events] == [f"{AWAY}/news"]
    assert "--accept-loss" in error


def test_a_large_outage_is_judged_in_linear_time():
    size, started = 30_000, time.process_time()
    with HeldEvents(
        lambda urls: [KnownPage(url, "live", None, [AWAY]) for url in urls], default_identity()
    ) as hold:
        for n in range(size):
            hold.add(PageResult("redirect", PageRedirected(f"https://big.example/{n}", AWAY), []))
        assert len(hold.judge()) == 1
        assert sum(withheld for _, withheld in hold.release()) == size
    assert time.process_time() - started < 30


def test_a_first_crawl_reaches_the_index_while_it_runs(site, crawl, index):
    def last(request):
        eventually(lambda: index.of(site, "/") == [{"/p1"}])
        return page()

    site.routes = ring(PATHS) | {PATHS[-1]: last}
    assert len(crawl(site.url, timeout_seconds=100).live) == 30
