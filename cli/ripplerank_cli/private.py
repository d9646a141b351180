"""Runs the service that commands start for themselves when none runs on their data folder."""

import asyncio
import secrets
import sys
from pathlib import Path

from ripplerank_scorer.errors import CannotRun
from ripplerank_server import folder
from ripplerank_server.service import serve
from ripplerank_server.settings import ServiceSettings

from .connection import CLIENTS_LOCK
from .logs import set_up_logging
from .output import printable


def main(data: Path) -> None:
    clients = folder.open_lock(data, CLIENTS_LOCK)

    async def until_unused(*_: object) -> None:
        while not folder.try_lock(clients):
            await asyncio.sleep(0.1)

    set_up_logging(as_json=False)
    try:
        # Nobody knows this read token, so only the owner's token in the data folder gives access.
        serve(ServiceSettings(data, port=0, read_token=secrets.token_urlsafe()), until_unused)
    except folder.InUse:
        pass  # Another command started a service first, and that one is used.
    except CannotRun as error:
        sys.exit(f"Error: {printable(str(error))}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
