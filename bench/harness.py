"""Starts a real service to measure, and checks its ratings after each timed run."""

import contextlib
import copy
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from ripplerank_cli.connection import connect
from ripplerank_ingest.events import Event
from ripplerank_scorer.index import Index
from ripplerank_scorer.queries.registry import Nothing
from ripplerank_scorer.queries.verify import verify
from ripplerank_scorer.runtime.warm import compile_once
from ripplerank_server.client import Api
from ripplerank_server.folder import read_service_info

from .figures import Scale, seconds
from .web import GeneratedWeb

RIPPLERANK = [sys.executable, "-m", "ripplerank_cli"]


@contextlib.contextmanager
def serving(data: Path, *options: str) -> Iterator[Api]:
    """Run `serve` on a data folder. Yields a client as soon as lookups are answered."""
    command = [*RIPPLERANK, "serve", "--data", str(data), "--port", "0", *options]
    log = data.with_suffix(".log")
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            while not read_service_info(data):
                if process.poll() is not None:
                    raise RuntimeError("serve did not start")
                time.sleep(0.01)
            with connect(data) as api:
                yield api
        except Exception as error:
            error.add_note(f"The service wrote:\n{log.read_text(encoding='utf-8')}")
            raise
        finally:
            process.terminate()


def command_seconds(*arguments: str | Path) -> float:
    """Time a `ripplerank` command from its start to its end."""
    return seconds(lambda: subprocess.run([*RIPPLERANK, *arguments], check=True, stdout=subprocess.DEVNULL))


def build_index(data: Path, batches: Iterable[list[Event]]) -> Index:
    """Fill a new data folder in this process. Close the index before serving the folder."""
    compile_once()
    data.mkdir()
    index = Index(data)
    for events in batches:
        index.apply(events)
        index.commit()
    return index


def generated(scale: Scale) -> tuple[GeneratedWeb, Path]:
    """Return the generated web, and a fresh copy of a data folder that holds it. A run builds it only once."""
    master = scale.scratch.parent / "generated"
    web = copy.copy(_generate(scale.links, scale.seed, master))
    web.restart()
    return web, shutil.copytree(master, scale.scratch / "data")


@cache
def _generate(links: int, seed: int, data: Path) -> GeneratedWeb:
    web = GeneratedWeb(links, seed)
    build_index(data, web.pages()).close()
    return web


def check_exact(target: Api | Index) -> None:
    if isinstance(target, Api):
        error = target.post("/v1/verify")["largest_error"]
    else:
        error = verify(target, Nothing()).work().largest_error
    if error > 0.1:
        raise AssertionError(f"a rating is {error} from the exact one")
