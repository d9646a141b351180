"""Imports a file that was dropped on the explorer.

The importer runs in a child process, and calls the API like any client. That way it holds up no lookup, and its
memory is given back.
"""

import asyncio
import contextlib
import os
import subprocess
import sys
import tempfile
from subprocess import PIPE
from typing import cast, get_args

import msgspec
from aiohttp import web

from ripplerank_ingest.files.options import DateOrder, Options
from ripplerank_ingest.files.report import ImportReport
from ripplerank_ingest.limits import MAX_MESSAGE_BYTES
from ripplerank_scorer.errors import Refused

from .. import folder, upload_process
from ..access import Right
from ..node import Node
from ..routing import JSON, json_response, route

MAX_IMPORT_SECONDS = 600
_GRACE_SECONDS = 2
# An import counts its links by the change in the index's counters, and may take much memory.
_one_at_a_time = asyncio.Lock()
_ImportReport = msgspec.defstruct(
    "ImportReport",
    [(one.name, one.type) for one in msgspec.structs.fields(ImportReport) if one.name != "file"],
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


def _options(node: Node, request: web.BaseRequest) -> Options:
    identity, _ = node.opened()
    target = identity.typed(text).url if (text := request.query.get("target")) else None
    dates = request.query.get("dates") or None
    if dates and dates not in get_args(DateOrder):
        raise Refused(f"`dates` is {' or '.join(get_args(DateOrder))}")
    return Options(target=target, dates=cast(DateOrder | None, dates))


async def run_import(content: bytes, options: Options, running: folder.ServiceInfo) -> dict[str, object]:
    """Return the report. The child is ended at the time limit, and when this is cancelled by a stopping service."""
    job = msgspec.json.encode(upload_process.UploadJob(running.url, running.token, options)).decode()
    # A child that has to be killed cannot delete its own temporary files.
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-P", "-m", upload_process.__name__]
        environment = os.environ | {upload_process.JOB_VARIABLE: job, "TMPDIR": scratch}
        process = subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=environment)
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
        cause = errors.decode().strip().rpartition("\n")[2]
        raise Refused(cause or "the import was stopped; try `ripplerank import FILE`", 503)
    report = msgspec.json.decode(output, type=dict[str, object])
    del report["file"]
    return report


def _end(process: subprocess.Popen[bytes]) -> None:
    """Send SIGTERM first, since only the importer can end its own child, which is in another process group."""
    process.terminate()
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(_GRACE_SECONDS)
    process.kill()
    process.wait()
