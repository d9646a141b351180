"""Saving a stream, so that a file under its name is always whole and no other file is replaced."""

import contextlib
import os
import signal
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from ripplerank_scorer.errors import CannotRun
from ripplerank_scorer.store.manifest import sync_folder

from .output import progress

STANDARD_OUTPUT = Path("-")
# Breaks off inside a string, which no reader of JSON Lines and no strict reader of CSV accepts.
_CUT_OFF = b'\n"CUT OFF: this output is not complete'


def save(parts: Iterable[bytes], path: Path) -> int:
    """Returns the size. The file is on disk by then, and only its owner may read it."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that a timeout cleans up too.
    if path == STANDARD_OUTPUT:
        return _print(parts)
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
            return draft.tell()
    except OSError as error:
        raise CannotRun(f"cannot write {path}: {error.strerror}; choose another place") from None


def _refuse_to_replace(path: Path) -> None:
    if os.path.lexists(path):
        raise CannotRun(f"{path} exists already; choose another name, or remove it first")


def _print(parts: Iterable[bytes]) -> int:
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
    return size
