"""`ripplerank import`, from the start of the command until its events are visible."""

import csv
import json
import subprocess
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ripplerank_ingest.events import encode_events

from .figures import Figure, Scale
from .harness import RIPPLERANK, check_exact, serving
from .web import GeneratedWeb

_CRAWL_COLUMNS = (
    *("Type", "Source", "Destination", "Size (Bytes)", "Alt Text", "Anchor", "Status Code", "Status"),
    *("Follow", "Target", "Rel", "Path Type", "Link Path", "Link Position", "Link Origin"),
)
_CRAWL_CELLS = (
    "200",
    "OK",
    "true",
    "",
    "",
    "Absolute",
    "//body/div[2]/main/article/p[3]/a",
    "Content",
    "HTML",
)
# About 250 bytes a row, so that the export is a gigabyte where the targets are set.
_EXPORT_SHARE = 0.42


class _Run(NamedTuple):
    seconds: float
    megabytes: float


def run(scale: Scale) -> Iterator[Figure]:
    web = GeneratedWeb(int(scale.links * _EXPORT_SHARE), scale.seed)
    links = len(web.sources)
    file = scale.scratch / "input"

    _write_table(file, _CRAWL_COLUMNS, _crawl_rows(web))
    done = _import(file, scale.scratch / "crawl", "links_added", links)
    yield Figure("Crawl export (CSV, 15 columns): size", file.stat().st_size / 1e6, "MB")
    yield Figure("Crawl export: import", links / done.seconds, "rows/s", at_least=150_000)
    yield Figure("Crawl export: peak memory of the command", done.megabytes, "MB", at_most=1000)

    rows = min(links, 1_000_000)
    _write_table(file, ("Referring page URL", "Target URL", "Anchor", "Nofollow"), _backlink_rows(web, rows))
    done = _import(file, scale.scratch / "backlinks", "links_added", rows)
    name = "Backlink export, a new source page on every row: import"
    yield Figure(name, rows / done.seconds, "rows/s", at_least=150_000)

    with file.open("wb") as events:
        events.writelines(map(encode_events, web.pages()))
    done = _import(file, scale.scratch / "events", "links_added", links)
    yield Figure("Page snapshots (JSON Lines): import", links / done.seconds, "links/s", at_least=300_000)

    ranks = (
        (rank, f"{'uk.co' if rank % 8 == 0 else 'com'}.site{rank}") for rank in range(1, scale.links + 1)
    )
    _write_table(file, ("#harmonicc_pos", "#host_rev"), ranks)
    done = _import(file, scale.scratch / "ranks", "baselines", scale.links, "--top", str(scale.links))
    limit = 120 * max(scale.links / 1e7, 1)
    yield Figure(f"{scale.links:,} ranked domains: import", done.seconds, "s", at_most=limit)
    yield Figure("Ranked domains: peak memory of the command", done.megabytes, "MB", at_most=1000)


def _crawl_rows(web: GeneratedWeb) -> Iterator[Sequence[object]]:
    for source, target in zip(web.sources, web.targets, strict=True):
        yield ("Hyperlink", web.urls[source], web.urls[target], 47373, "", f"Page {target}", *_CRAWL_CELLS)


def _backlink_rows(web: GeneratedWeb, count: int) -> Iterator[Sequence[object]]:
    for row in range(count):
        source = f"https://blog{row % (count // 20)}.example/post/{row}"
        yield source, web.urls[row % 500], f"Page {row % 500}", row % 12 == 0


def _write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow(header)
        writer.writerows(rows)


def _import(file: Path, data: Path, counted: str, expected: int, *options: str) -> _Run:
    """Into a new service, whose own memory is not counted."""
    with serving(data) as api:
        api.changes()
        started = time.perf_counter()
        command = [*RIPPLERANK, "import", "--json", "--data", str(data), *options, str(file)]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            peak = 0
            while process.poll() is None:
                peak = max(peak, _peak_bytes(process.pid))
                time.sleep(0.02)
            seconds = time.perf_counter() - started
            report = json.loads(process.communicate()[0])
        if report["error"] or report[counted] != expected:
            raise AssertionError(f"expected {expected} {counted}, but got {report}")
        check_exact(api)
    return _Run(seconds, peak / 1e6)


def _peak_bytes(pid: int) -> int:
    """Unlike `ru_maxrss`, this leaves out what the process held of its parent's memory before `exec`."""
    for line in Path(f"/proc/{pid}/status").read_text(encoding="utf-8").splitlines():
        if line.startswith("VmHWM:"):
            return int(line.split()[1]) * 1024
    return 0
