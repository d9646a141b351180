"""Connects a command to its service: the named server, the one on the data folder, or a private one."""

import contextlib
import fcntl
import functools
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click
import platformdirs

from ripplerank_scorer.errors import CannotRun
from ripplerank_scorer.store.manifest import MANIFEST
from ripplerank_server import folder
from ripplerank_server.client import Api, ApiError

from .output import was_typed

CLIENTS_LOCK = "clients.lock"
"""Commands share this lock. A private service ends when it can take it, and keeps it until it has ended."""
_POLL_S = 0.02

data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    default=platformdirs.user_data_path("ripplerank"),
    show_default=True,
    help="The data folder.",
)


def with_api(function: Callable[..., None], *, may_create: bool = True) -> Callable[..., None]:
    """Adds --data, --server and --token, and passes the command an `api` that is ready for lookups."""

    @data_option
    @click.option("--server", metavar="URL", help="Use the server at this address, and no data folder.")
    @click.option("--token", help="The token for --server.")
    @functools.wraps(function)
    def command(data: Path, server: str | None, token: str | None, **options: Any) -> None:
        typed = {name for name in ("data", "server") if was_typed(name)}
        if len(typed) == 2:
            raise click.UsageError("choose one of --data and --server")
        server = None if "data" in typed else server
        if not (may_create or server or (data / MANIFEST).exists()):
            raise CannotRun(f"there is no store in {data}; name its folder with --data, or use --server")
        with connect(data, server, token) as api:
            function(api=api, **options)

    return command


with_stored_api = functools.partial(with_api, may_create=False)
"""Commands that copy or check the index use this, so that a mistyped folder is not taken for an empty index."""


@contextlib.contextmanager
def connect(data: Path, server: str | None = None, token: str | None = None) -> Iterator[Api]:
    if server:
        api = Api(server, token)
        while not api.get("/v1/status")["serving"]:
            time.sleep(10 * _POLL_S)
        yield api
        return
    clients = folder.open_lock(data, CLIENTS_LOCK)
    fcntl.flock(clients, fcntl.LOCK_SH)
    private = None
    try:
        while not (found := _find(data)):
            if private and private.poll() is not None:
                if private.returncode:
                    raise click.exceptions.Exit(1)  # The private service has printed the reason.
                private = None
            if not private and not folder.is_in_use(data):
                private = _start_private(data)
            time.sleep(_POLL_S)
        yield found
    finally:
        is_last = folder.try_lock(clients)
        if private and is_last:
            private.terminate()
            private.wait()
        os.close(clients)


def _find(data: Path) -> Api | None:
    if folder.is_in_use(data) and (info := folder.read_service_info(data)):
        api = Api(info.url, info.token)
        with contextlib.suppress(ApiError):  # It is starting or ending.
            return api if api.get("/v1/status")["serving"] else None
    return None


def _start_private(data: Path) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "ripplerank_cli.private", str(data)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    )
