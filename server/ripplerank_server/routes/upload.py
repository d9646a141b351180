"""Importing a file that was dropped on the explorer.

It is piped to `ripplerank import`, which calls back like any client. In a process of its own the reading
holds up no lookup, and its memory is given back.
"""

import asyncio
import contextlib
import os
import subprocess
import sys
import tempfile
from subprocess import PIPE
from typing import get_args

import msgspec
from aiohttp import web

from ripplerank_ingest.files.options import DateOrder
from ripplerank_ingest.files.report import Report
from ripplerank_ingest.limits import MAX_MESSAGE_BYTES
from ripplerank_scorer.errors import Refused

from .. import folder
from ..access import Right
from ..node import Node
from ..routing import JSON, json_response, route

MAX_IMPORT_SECONDS = 600
_GRACE_SECONDS = 2
_IMPORT = (sys.executable, "-P", "-m", "ripplerank_cli", "import", "--json", "-")
# An import counts its links by the change in the index's counters, and may take much memory.
_one_at_a_time = asyncio.Lock()
_ImportReport = msgspec.defstruct(
    "ImportReport", [(one.name, one.type) for one in msgspec.structs.fields(Report) if one.name != "file"]
)


class _Query(msgspec.Struct):
    target: str | None = None
    dates: DateOrder | None = None


@route(
    "POST",
    "/v1/import",
    Right.WRITE,
    summary="Import a file, as `ripplerank import` does",
    query=_Query,
    body={"application/octet-stream": None},
    answer={JSON: _ImportReport},
)
async def upload(node: Node, request: web.BaseRequest) -> web.Response:
    """Answers with the importer's report. Its `error` says why a file was refused, or where it broke off."""
    options = _options(node, request)
    if (request.content_length or 0) > MAX_MESSAGE_BYTES:
        raise Refused(f"the file is over {MAX_MESSAGE_BYTES >> 20} MiB; use `ripplerank import FILE`", 413)
    async with node.bodies.hold(request) as content, _one_at_a_time:
        running = folder.read_service_info(node.settings.data)
        if running is None:
            raise Refused("the service is starting or ending; try again shortly", 503)
        return json_response(await run_import(content, options, running))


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


async def run_import(content: bytes, options: list[str], running: folder.ServiceInfo) -> dict[str, object]:
    """The command is ended at the time limit, and when this is cancelled, as it is when the service stops."""
    # Every option is also a variable, and one left in the server's environment must not steer an import.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RIPPLERANK_")}
    environment |= {"RIPPLERANK_SERVER": running.url, "RIPPLERANK_TOKEN": running.token}
    # A command that has to be killed cannot delete its own temporary files.
    with tempfile.TemporaryDirectory() as scratch:
        environment["TMPDIR"] = scratch
        process = subprocess.Popen(
            [*_IMPORT, *options], stdin=PIPE, stdout=PIPE, stderr=PIPE, env=environment
        )
        try:
            output, errors = await asyncio.wait_for(
                asyncio.to_thread(process.communicate, content), MAX_IMPORT_SECONDS
            )
        except TimeoutError:
            raise Refused(
                f"the import was stopped after {MAX_IMPORT_SECONDS} seconds, and may have added part of the file; "
                "use `ripplerank import FILE`",
                413,
            ) from None
        finally:
            # A stopping service cancels this a second time, and then waits for its threads.
            await asyncio.shield(asyncio.get_running_loop().run_in_executor(None, _end, process))
    if not output:
        cause = errors.decode().strip().rpartition("\n")[2].removeprefix("Error: ")
        raise Refused(cause or "the import was stopped; try `ripplerank import FILE`", 503)
    report = msgspec.json.decode(output, type=dict[str, object])
    del report["file"]
    return report


def _end(process: subprocess.Popen[bytes]) -> None:
    """SIGTERM comes first, since only the command can end its own child, which is in another process group."""
    process.terminate()
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(_GRACE_SECONDS)
    process.kill()
    process.wait()
