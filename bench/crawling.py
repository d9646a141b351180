"""`ripplerank crawl` beside Scrapy, on Python's manual served on loopback, with rate limits off.

Each is timed as a whole command with 8 connections, and both must find the same links. Ripplerank's time also
covers storing and rating them. It needs Debian's python3.11-doc.
"""

import contextlib
import functools
import json
import statistics
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from ripplerank_ingest.identity import default_identity

from .figures import Figure, Scale, seconds
from .harness import RIPPLERANK, check_exact, serving

MANUAL = Path("/usr/share/doc/python3.11/html")
_SPIDER = Path(__file__).with_name("crawling_spider.py")

Links = set[tuple[str, str]]


def run(scale: Scale) -> Iterator[Figure]:
    if not MANUAL.exists():
        raise RuntimeError("this benchmark needs Debian's python3.11-doc")
    times: dict[str, list[float]] = {"ours": [], "standard": [], "by-hand": []}
    with _manual() as origin:
        site = f"{origin}/tutorial/" if scale.is_tiny else f"{origin}/"
        for round_ in range(1 if scale.is_tiny else 3):
            took, links = _ripplerank(site, scale.scratch / f"data-{round_}")
            times["ours"].append(took)
            for extractor in ("standard", "by-hand"):
                took, theirs = _scrapy(site, extractor, scale.scratch / "scrapy.jsonl")
                times[extractor].append(took)
                if theirs != links:
                    raise AssertionError(f"the crawlers disagree on {sorted(theirs ^ links)[:5]}")
    ours, standard, by_hand = map(statistics.median, times.values())
    pages = len({source for source, _ in links})
    target = None if scale.is_tiny else 3
    yield Figure(f"Crawl and rate {pages:,} pages with {len(links):,} links", ours, "s")
    yield Figure("Scrapy with its LinkExtractor", standard, "s")
    yield Figure("Scrapy with extraction tuned by hand", by_hand, "s")
    yield Figure("Speed against Scrapy with its LinkExtractor", standard / ours, "×", at_least=target)
    yield Figure("Speed against Scrapy with extraction tuned by hand", by_hand / ours, "×")


def _ripplerank(site: str, data: Path) -> tuple[float, Links]:
    options = ["--data", str(data), "--within", "folder", "--rate", "0", "--connections", "8"]
    with serving(data) as api:
        api.changes()
        took = _time([*RIPPLERANK, "crawl", site, *options])
        check_exact(api)
        pages = api.pages(list(api.site_pages(site)))
    return took, _links((page.url, target) for page in pages if page for target in page.links)


def _scrapy(site: str, extractor: str, output: Path) -> tuple[float, Links]:
    options = ["-a", f"site={site}", "-a", f"extractor={extractor}", "-O", str(output), "-L", "ERROR"]
    took = _time([sys.executable, "-m", "scrapy", "runspider", str(_SPIDER), *options])
    pages = map(json.loads, output.read_bytes().splitlines())
    return took, _links((page["url"], link[0]) for page in pages for link in page["links"])


def _time(command: list[str]) -> float:
    return seconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))


def _links(pairs: Iterable[tuple[str, str]]) -> Links:
    page = default_identity().page
    keys = {(page(source).key, page(target).key) for source, target in pairs}
    return {(source, target) for source, target in keys if source != target}


class _Files(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: object) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextlib.contextmanager
def _manual() -> Iterator[str]:
    with _Server(("127.0.0.1", 0), functools.partial(_Files, directory=str(MANUAL))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
