"""Measures memory, disk, and the time to start after a clean stop and after a crash."""

import contextlib
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from ripplerank_ingest.events import encode_events
from ripplerank_scorer.view import VIEW
from ripplerank_server.client import Api, ApiError
from ripplerank_server.folder import read_service_info

from .figures import Figure, Scale
from .harness import check_exact, generated, serving


def run(scale: Scale) -> Iterator[Figure]:
    web, data = generated(scale)
    memory, disk, lookups, ingest = (24, 40, 2, 30) if scale.name == "100m" else (None,) * 4
    started = time.perf_counter()
    with serving(data) as api:
        looked_up = _until(lambda: api.get("/v1/rating", url=web.urls[0])) - started
        yield Figure("After a clean stop: first lookup", looked_up, "s", at_most=lookups)
        yield Figure("After a clean stop: first event", _first_event(api) - started, "s", at_most=ingest)
        for _ in range(50):
            api.send(encode_events(web.changes(min(scale.links // 1000, 20_000))))
        links = api.get("/v1/status")["links"]
        own, mapped = (_resident_bytes(data, kind) / links for kind in ("RssAnon", "RssFile"))
        yield Figure("Memory of both processes, mapped files apart", own, "B/link", at_most=memory)
        yield Figure("Mapped files that they have touched", mapped, "B/link")
        check_exact(api)
    size = sum(path.stat().st_blocks * 512 for path in data.rglob("*"))
    yield Figure("Disk, with short anchors", size / links, "B/link", at_most=disk)

    shutil.rmtree(data / VIEW)  # A start after a crash discards the view too.
    started = time.perf_counter()
    with serving(data) as api:
        yield Figure("After a crash: first lookup and first event", _first_event(api) - started, "s")
        check_exact(api)


def _first_event(api: Api) -> float:
    return _until(
        lambda: api.send(b'{"type":"domain_baseline","domain":"first.example","rating":1}', wait=True)
    )


def _until(succeeds: Callable[[], object]) -> float:
    deadline = time.perf_counter() + 600
    while time.perf_counter() < deadline:
        with contextlib.suppress(ApiError):
            succeeds()
            return time.perf_counter()
        time.sleep(0.01)
    raise AssertionError("the service did not come up")


def _resident_bytes(data: Path, kind: str) -> int:
    """Add up one kind of resident memory for the server and its child, the scorer."""
    info = read_service_info(data)
    assert info
    children = Path(f"/proc/{info.pid}/task/{info.pid}/children").read_text(encoding="ascii").split()
    lines = [
        line
        for pid in (info.pid, *children)
        for line in Path(f"/proc/{pid}/status").read_text(encoding="ascii").splitlines()
    ]
    return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith(kind))
