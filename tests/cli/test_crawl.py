import csv
import html
import io
import json
import re
import signal
import subprocess
from contextlib import closing
from pathlib import Path
from urllib.parse import urljoin

import pytest

from tests.ingest.crawl.sites import ENDLESS_HTML, Answer, Site, page, parser_processes, redirect, text
from tests.ingest.crawl.test_outages import PATHS, archive_of, ring, serve
from tests.support.local import crawled, deleted, redirected
from tests.support.needs import lacking
from tests.support.service import RIPPLERANK, Service, eventually, run_cli

PYTHON_MANUAL = Path("/usr/share/doc/python3.11/html")


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("crawl")) as service:
        yield service


@pytest.fixture
def site():
    with closing(Site("127.0.0.1")) as site:
        yield site


def crawl(service, site, *args):
    return service.cli("crawl", site.url, "--within", "host", "--rate", 0, *args)


def true_events(site, paths):
    """What the site serves at these paths and wherever they lead, read without the product's parser."""
    events, paths = {}, list(paths)
    for path in paths:
        if path in events:
            continue
        url = site.url + path
        answer = site.routes.get(path, Answer(404))
        links = []
        if answer.status == 301:
            links = [{"url": urljoin(url, answer.headers["Location"])}]
            events[path] = redirected(url, links[0]["url"])
        elif answer.status == 200:
            hrefs = {
                (html.unescape(href).partition("#")[0].strip(), "nofollow" if 'rel="nofollow"' in tag else "")
                for tag, href in re.findall(r'(<a [^>]*?href="([^"]*)[^>]*)', answer.body.decode())
            }
            links = [{"url": urljoin(url, href), "rel": rel} for href, rel in hrefs]
            events[path] = crawled(url, *links)
        else:
            events[path] = deleted(url)
        paths += [link["url"].removeprefix(site.url) for link in links if link["url"].startswith(site.url)]
    return events


def test_a_real_site_that_is_crawled_edited_and_crawled_again_has_the_exact_ratings(tmp_path, site):
    if not PYTHON_MANUAL.exists():
        lacking("needs Debian's python3.11-doc")
    for file in PYTHON_MANUAL.rglob("*.html"):
        site.routes[f"/{file.relative_to(PYTHON_MANUAL)}"] = Answer(body=file.read_bytes())
    for file in PYTHON_MANUAL.glob("_downloads/*/*"):
        site.routes[f"/{file.relative_to(PYTHON_MANUAL)}"] = text(file.read_bytes())
    site.routes["/"] = site.routes["/index.html"]

    with Service(tmp_path) as service:
        first = json.loads(crawl(service, site, "--json").stdout)
        before = true_events(site, ["/"])
        service.assert_exact(before.values())
        assert first["pages"] > 500

        # Nothing links to the FAQ any more, and one of its pages is deleted out of sight.
        for path, answer in site.routes.items():
            body = re.sub(rb'href="(\.\./)*faq/[^"]*"', b"", answer.body)
            body = body.replace(b'href="../bugs.html"', b'rel="nofollow" href="../bugs.html"')
            site.routes[path] = answer._replace(body=body)
        del site.routes["/faq/general.html"], site.routes["/library/os.html"]
        site.routes["/glossary.html"] = redirect("/new/terms.html")
        site.routes["/new/terms.html"] = page("../library/re.html", "https://elsewhere.example/")

        second = json.loads(crawl(service, site, "--json").stdout)
        service.assert_exact([*before.values(), *true_events(site, before).values()])
        counters = service.get("/v1/status")
        for name in ("links_added", "links_removed"):
            assert first[name] + second[name] == counters[name] > 0
        assert first["failed"] == second["failed"] == []


def test_the_summary_tells_pages_links_failures_and_top_pages(service, site):
    site.routes = {
        "/robots.txt": text("User-agent: *\nDisallow: /admin"),
        "/": page("/a", "/admin", "/broken", "/error", "/old"),
        "/a": page("/"),
        "/old": redirect("/a"),
        "/error": Answer(500),
    }
    done = crawl(service, site)
    assert (done.returncode, done.stderr) == (0, "")
    assert re.sub(r"in [\d.]+ s", "in 1 s", done.stdout).replace(site.url, "").splitlines() == [
        "Crawled 2 pages in 1 s, and found 1 redirect, 1 page gone.",
        "Links: 7 added, 0 removed.",
        "Skipped 1 page forbidden by robots.txt.",
        "",
        "1 page failed, and nothing was changed there:",
        "  HTTP 500 Internal Server Error",
        "    /error",
        "",
        " UR   DR  Backlinks  Internal  Top pages",
        "1.0  0.0          0         2  /a",
        "0.6  0.0          0         1  /",
    ]
    rows = csv.DictReader(io.StringIO(crawl(service, site, "--csv").stdout))
    assert [(row["url"].removeprefix(site.url), row["ur"], row["error"]) for row in rows] == [
        ("/a", "1.0", ""),
        ("/", "0.6", ""),
        ("/error", "", "HTTP 500 Internal Server Error"),
    ]


def test_a_crawl_that_meets_a_limit_names_the_option_that_lifts_it(service, site):
    site.routes = {"/": page("/a", "/b")}
    done = crawl(service, site, "--max-pages", 1)
    assert done.returncode == 0
    assert "with 2 known pages left. Raise --max-pages" in done.stdout


def test_ctrl_c_keeps_what_was_crawled_and_prints_the_summary(tmp_path, site):
    site.routes = {"/": page("/a"), "/a": page("/stuck"), "/stuck": Answer(404, delay=200)}
    command = [*RIPPLERANK, "crawl", "--data", tmp_path, site.url]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        eventually(lambda: "/stuck" in site.visited, timeout=200)
        process.send_signal(signal.SIGINT)
        out, errors = process.communicate(timeout=60)
    assert (process.returncode, errors) == (130, "")
    assert "Crawled 2 pages" in out
    assert "Interrupted, with 1 known page left." in out
    stuck = json.loads(run_cli("lookup", "--data", tmp_path, "--json", f"{site.url}/stuck").stdout)
    assert (stuck["internal_links"], stuck["status"]) == (1, "live")


def start(service, *args):
    command = [*RIPPLERANK, *map(str, args), "--data", service.data]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_a_site_that_is_down_in_disguise_is_refused_until_its_loss_is_accepted(service, site, tmp_path):
    site.routes = ring(PATHS)
    crawl(service, site)
    serve(site, page())
    host = site.url.removeprefix("http://")
    message = (
        f"{host} seems to be down, so nothing was changed there. Of its 30 known pages that answered, "
        "30 answer alike. If the change is real, run the command again with --accept-loss."
    )
    done = crawl(service, site, "--json")
    assert (done.returncode, done.stderr) == (1, f"Error: {message}\n")
    assert json.loads(done.stdout)["outages"] == [{"host": host, "error": message}]
    rows = csv.DictReader(io.StringIO(crawl(service, site, "--csv").stdout))
    assert [row["error"] for row in rows] == ["the site seems to be down"] * 30

    archive = tmp_path / "down.warc"
    archive.write_bytes(archive_of(site, PATHS))
    done = service.cli("import", archive)
    assert (done.returncode, done.stderr) == (1, f"Error: {archive}: {message}\n")
    assert "0 added, 30 removed" in service.cli("import", archive, "--accept-loss", "--dry-run").stdout
    done = crawl(service, site, "--accept-loss")
    assert (done.returncode, "0 added, 30 removed" in done.stdout) == (0, True)


def test_ctrl_c_during_an_outage_changes_nothing(service, site):
    site.routes = ring(PATHS)
    crawl(service, site)
    serve(site, Answer(404, delay=200))
    site.routes["/"], site.requests = page("/stuck"), []
    with start(service, "crawl", site.url, "--within", "host") as process:
        eventually(lambda: "/stuck" in site.visited, timeout=200)
        process.send_signal(signal.SIGINT)
        out, errors = process.communicate(timeout=60)
    assert (process.returncode, "seems to be down" in errors) == (130, True)
    assert "0 added, 0 removed" in out


@pytest.mark.parametrize("command", ["crawl", "import"])
def test_ctrl_c_ends_the_parsing_of_a_hostile_page_and_leaves_no_process(service, site, tmp_path, command):
    serve(site, Answer(body=ENDLESS_HTML))
    (archive := tmp_path / "hostile.warc").write_bytes(archive_of(site, PATHS[:3]))
    sources = [archive] if command == "import" else [site.url + path for path in PATHS[:3]]
    with start(service, command, *sources) as process:
        eventually(lambda: len(parser_processes(process.pid)) == 2, timeout=200)
        parsers = parser_processes(process.pid)
        process.send_signal(signal.SIGINT)
        # This is less than the limit on parsing time.
        _, errors = process.communicate(timeout=25)
    assert (process.returncode != 0, "Traceback" in errors) == (True, False)
    assert [pid for pid in parsers if Path(f"/proc/{pid}").exists()] == []


def test_a_site_that_is_down_is_one_line_and_a_failure(service, site):
    site.close()
    done = crawl(service, site)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == f"Error: cannot crawl {site.url}/: connection refused\n"


def test_an_index_that_goes_away_ends_the_crawl_with_one_line(tmp_path, site):
    with Service(tmp_path) as service:
        site.routes = {"/": page("/a"), "/a": lambda request: (service.stop(), page("/b"))[1]}
        done = crawl(service, site)
    assert done.returncode == 1
    assert re.fullmatch(r"Error: .*\n", done.stderr)


def test_what_a_site_wrote_stays_text_on_the_terminal(service, site):
    site.routes = {"/": page(), "/robots.txt": text(f"Sitemap: {site.url}/[bold]\x1b[2J\x9b.xml")}
    done = crawl(service, site)
    assert done.stderr == f"The sitemap {site.url}/[bold]%1B[2J%C2%9B.xml was not read: HTTP 404 Not Found.\n"


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["ftp://files.example"], "only http and https"),
        (["--exclude", "?sort"], "no regular expression"),
        (["--rate", "nan"], "not a finite number"),
        (["--user-agent", "a\nb"], "one line"),
    ],
)
def test_bad_input_is_refused_before_any_request(service, site, args, cause):
    done = crawl(service, site, *args)
    assert done.returncode != 0
    assert cause in done.stderr.splitlines()[-1]
    assert site.connections == 0
