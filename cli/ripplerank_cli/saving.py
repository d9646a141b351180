"""Saves a stream, so that the file appears only when it is complete and never replaces another."""

import contextlib
import os
import signal
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import click

from ripplerank_scorer.disk.durable import sync_folder
from ripplerank_scorer.errors import CannotRun

from .output import printable, progress

STANDARD_OUTPUT = Path("-")
# This ends inside a string, so readers of JSON Lines and strict readers of CSV reject the output.
_CUT_OFF = b'\n"CUT OFF: this output is not complete'


def save(parts: Iterable[bytes], path: Path) -> None:
    """Returns once the file is on disk. Only its owner may read it."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # SIGTERM must clean up too.
    if path == STANDARD_OUTPUT:
        _print(parts)
        return
    _refuse_to_replace(path)
    try:
        with (
            tempfile.TemporaryDirectory(prefix=".ripplerank-partial-", dir=path.parent) as drafts,
            tempfile.NamedTemporaryFile(dir=drafts, delete=False) as draft,
            progress("bytes") as bar,
        ):
            task = bar.add_task("Saving", total=None)
            for part in parts:
                bar.advance(task, draft.write(part))
            draft.flush()
            os.fsync(draft.fileno())
            _refuse_to_replace(path)
            os.rename(draft.name, path)
            sync_folder(path.parent)
    except OSError as error:
        raise CannotRun(f"cannot write {path}: {error.strerror}; choose another place") from None
    from rich.filesize import decimal

    click.echo(f"Saved {printable(str(path))} ({decimal(path.stat().st_size)}).")


def _refuse_to_replace(path: Path) -> None:
    if os.path.lexists(path):
        raise CannotRun(f"{path} exists already; choose another name, or remove it first")


def _print(parts: Iterable[bytes]) -> None:
    out, size = sys.stdout.buffer, 0
    try:
        for part in parts:
            size += out.write(part)
        out.flush()
    except BaseException:
        with contextlib.suppress(OSError):
            out.write(_CUT_OFF if size else b"")
            out.flush()
        raise
