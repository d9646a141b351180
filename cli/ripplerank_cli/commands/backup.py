import sys
from datetime import UTC, datetime
from pathlib import Path

import click

from ripplerank_server.client import Api

from ..connection import with_stored_api
from ..saving import STANDARD_OUTPUT, save

DATED_NAME = "ripplerank-{}.zip"


@click.command("backup")
@click.argument("typed", metavar="DEST", type=click.Path(allow_dash=True))
@with_stored_api
def command(api: Api, typed: str) -> None:
    """Save a consistent copy of the index, while it serves.

    DEST is a new file, a folder to put a dated file in, or - for standard output.
    """
    dest = Path(typed)
    if dest == STANDARD_OUTPUT:
        if sys.stdout.isatty():
            raise click.UsageError("a backup is not text; name a file, or pipe it to a program")
    elif dest.is_dir() or typed.endswith("/"):
        dest /= DATED_NAME.format(f"{datetime.now(UTC):%Y%m%dT%H%M%S}Z")
    save(api.parts("/v1/backup"), dest)
