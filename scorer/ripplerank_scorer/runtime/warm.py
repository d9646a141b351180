"""Compiling everything once, before the first event, so that no request ever waits for the compiler."""

import contextlib
import fcntl
import hashlib
import logging
import sys
import tempfile
from pathlib import Path

import numba
from llvmlite.binding import get_host_cpu_name

from ripplerank_ingest import events as ev

from ..index import Index
from ..native.jit import CACHE
from .query_runner import run_query

log = logging.getLogger(__name__)

_HOME, _OTHER = "https://a.example/", "https://b.example/"


def compile_once() -> None:
    """Processes that start together take turns, so that only the first compiles."""
    with contextlib.suppress(OSError):  # Without a cache, each function is compiled when it is first called.
        CACHE.mkdir(parents=True, exist_ok=True)
        with (CACHE / _marker_name()).open("a") as marker:
            fcntl.flock(marker, fcntl.LOCK_EX)
            if not Path(marker.name).stat().st_size:
                log.info("Compiling the scorer for this machine. That takes about a minute, this once.")
                with tempfile.TemporaryDirectory(dir=CACHE) as folder:
                    _use_everything(Path(folder))
                marker.write("\n")


def _marker_name() -> str:
    """numba compiles again if any of these differs, even when the source is the same."""
    files = [(path, path.stat().st_mtime) for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
    setting = repr((files, sys.version, numba.__version__, get_host_cpu_name()))
    return f"complete-{hashlib.sha256(setting.encode()).hexdigest()[:16]}"


def _use_everything(data: Path) -> None:
    index = Index(data)
    index.apply(
        [ev.DomainBaseline("a.example", 50), ev.LinkAdded(_HOME, _OTHER), ev.LinkAdded(_OTHER, _HOME)]
    )
    index.commit()
    run_query(index, "what_if", {"events": [{"type": "page_deleted", "url": _HOME}]})
    run_query(index, "verify", {}).work()
    index.history.begin_day(index.graph, index.today + 1)
    index.apply([ev.LinkAdded(_HOME + "a", _OTHER), ev.LinkRemoved(_OTHER, _HOME)])
    index.commit()
    run_query(index, "overview", {"url": _HOME})
    run_query(index, "anchors", {"url": _OTHER, "format": "csv"})
    run_query(index, "opportunities", {"url": _HOME, "path": "/"})
    list(run_query(index, "export", {}))
    index.apply([ev.SiteForgotten("a.example")])
    index.commit()
    index.abandon()
    Index(data).close()
    Index(data).abandon()
