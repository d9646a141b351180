import contextlib
import os
import signal
from pathlib import Path

import click

from ripplerank_scorer.disk.durable import sync_folder
from ripplerank_scorer.errors import CannotRun, Refused
from ripplerank_scorer.store.manifest import MANIFEST
from ripplerank_scorer.view import VIEW
from ripplerank_server import folder

from ..connection import data_option
from ..logs import set_up_logging
from ..output import printable, progress
from .backup import DATED_NAME


@click.command("restore")
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@data_option
def command(source: Path, data: Path) -> None:
    """Check a backup, and make a new data folder from it.

    SOURCE is a file that `backup` wrote, or a folder of dated ones, of which the newest is taken.
    """
    from ripplerank_server.archive import unpack

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if source.is_dir():
        source = _newest(source)
    _check_no_store(data, MANIFEST)
    with contextlib.ExitStack() as stack:
        stack.callback(os.close, folder.lock_folder(data))
        draft, bar = stack.enter_context(folder.scratch(data)), stack.enter_context(progress("none"))
        task = bar.add_task("Unpacking", total=None)
        unpack(source, draft)
        bar.update(task, description="Loading and checking")
        _check_no_store(data, *(part.name for part in draft.iterdir()), VIEW)
        try:
            summary = _load(draft)
        except (CannotRun, Refused) as error:
            raise CannotRun(
                f"cannot restore {source}: {str(error).replace(str(draft), source.name)}"
            ) from None
        # The manifest is moved last, since its presence marks the folder as a store.
        for part in sorted(draft.iterdir(), key=lambda part: part.name == MANIFEST):
            part.rename(data / part.name)
        sync_folder(data)
    click.echo(printable(f"Restored {source} into {data}: {summary}"))


def _newest(backups: Path) -> Path:
    if not (dated := sorted(backups.glob(DATED_NAME.format("[0-9]*Z")))):
        raise CannotRun(f"{backups} holds no dated backup; name a file that `ripplerank backup` wrote")
    return dated[-1]


def _check_no_store(data: Path, *parts: str) -> None:
    if any((data / name).exists() for name in parts):
        raise CannotRun(
            f"{data} holds a store already; restore into a new folder with --data, or move it away"
        )


def _load(draft: Path) -> str:
    """Load the store, which checks every value and builds the view that makes the next start quick."""
    from ripplerank_scorer.index import Index
    from ripplerank_scorer.runtime.warm import compile_once

    set_up_logging(as_json=False)  # A first compile says how long it takes.
    compile_once()
    index = Index(draft)
    pages, links = index.graph.record["page_names"]["count"], index.graph.record["link_count"]
    summary = f"{pages:,} pages and {links:,} links."
    if position := index.head.position:
        summary += f" Serve it with --kafka to catch up with the topic {position.topic!r}."
    index.close()
    return summary
