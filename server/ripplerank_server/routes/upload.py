"""Importing a file that was dropped on the explorer.

It is piped to `ripplerank import`, which calls back like any client. In a process of its own the reading
holds up no lookup, and its memory is given back.
"""

import asyncio
import os
import subprocess
import sys
from typing import get_args

import msgspec
from aiohttp import web

from ripplerank_ingest.files.options import DateOrder
from ripplerank_ingest.limits import MAX_MESSAGE_BYTES
from ripplerank_scorer.errors import Refused

from .. import folder
from ..access import Right
from ..node import Node
from ..routing import json_response, route

_IMPORT = (sys.executable, "-P", "-m", "ripplerank_cli", "import", "--json", "-")
# An import counts its links by the change in the index's counters, and may take much memory.
_one_at_a_time = asyncio.Lock()


@route("POST", "/v1/import", Right.WRITE)
async def upload(node: Node, request: web.BaseRequest) -> web.Response:
    """Answers with the importer's report. Its `error` says why a file was refused, or where it broke off."""
    options = _options(node, request)
    if (request.content_length or 0) > MAX_MESSAGE_BYTES:
        raise Refused(f"the file is over {MAX_MESSAGE_BYTES >> 20} MiB; use `ripplerank import FILE`", 413)
    async with node.bodies.hold(request) as content, _one_at_a_time:
        running = folder.read_note(node.settings.data)
        if running is None:
            raise Refused("the service is starting or ending; try again shortly", 503)
        return json_response(await asyncio.to_thread(_import, content, options, running))


def _options(node: Node, request: web.BaseRequest) -> list[str]:
    identity, _ = node.opened()
    options = []
    if target := request.query.get("target"):
        options.append(f"--target={identity.typed(target).url}")
    if dates := request.query.get("dates"):
        if dates not in get_args(DateOrder):
            raise Refused(f"`dates` is {' or '.join(get_args(DateOrder))}")
        options.append(f"--dates={dates}")
    return options


def _import(content: bytes, options: list[str], running: folder.Running) -> dict[str, object]:
    # Every option is also a variable, and one left in the server's environment must not steer an import.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RIPPLERANK_")}
    environment |= {"RIPPLERANK_SERVER": running.url, "RIPPLERANK_TOKEN": running.token}
    done = subprocess.run([*_IMPORT, *options], input=content, capture_output=True, env=environment)
    if not done.stdout:
        cause = done.stderr.decode().strip().rpartition("\n")[2].removeprefix("Error: ")
        raise Refused(cause or "the import was stopped; try `ripplerank import FILE`", 503)
    report = msgspec.json.decode(done.stdout, type=dict[str, object])
    del report["file"]
    return report
