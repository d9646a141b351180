"""Compiling everything once, before the first event, so that no request ever waits for the compiler."""

import contextlib
import fcntl
import logging
import tempfile
from pathlib import Path

from ripplerank_ingest import events as ev

from .graph import reading
from .index import Index
from .native.jit import CACHE
from .queries.verify import Nothing, verify
from .trial import trial

log = logging.getLogger(__name__)

_HOME, _OTHER = "https://a.example/", "https://b.example/"


def compile_once() -> None:
    """Processes that start together take turns, so that only the first compiles."""
    with contextlib.suppress(OSError):  # Without a cache, each function is compiled when it is first called.
        CACHE.mkdir(parents=True, exist_ok=True)
        with (CACHE / "complete").open("a") as marker:
            fcntl.flock(marker, fcntl.LOCK_EX)
            if not Path(marker.name).stat().st_size:
                log.info("Compiling the scorer for this machine. That takes about a minute, this once.")
                with tempfile.TemporaryDirectory() as folder:
                    _use_everything(Path(folder))
                marker.write("\n")


def _use_everything(data: Path) -> None:
    index = Index(data)
    index.apply(
        [ev.DomainBaseline("a.example", 50), ev.LinkAdded(_HOME, _OTHER), ev.LinkAdded(_OTHER, _HOME)]
    )
    index.commit()
    with trial(index, [ev.PageDeleted(_HOME)]):
        reading.links_between(index.graph, reading.site_pages(index.graph, 0), [1])
    reading.site_domain(index.graph, "a.example")
    verify(index, Nothing()).work()
    index.abandon()
    Index(data).close()
    Index(data).abandon()
