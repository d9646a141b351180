"""The reports. The scorer makes them; here they only become JSON, JSON Lines or CSV."""

import asyncio
import contextlib
import functools
from collections.abc import AsyncGenerator
from typing import Any

import msgspec
from aiohttp import web

from ripplerank_scorer import reports
from ripplerank_scorer.errors import Refused

from ..node import Node
from ..routing import JSON, JSON_LINES, Operation, json_response, route, stream_response
from ..tables import csv_text

# Lookups share this thread, and get their turn after each so many rows.
_CSV_ROWS_PER_TURN = 50
_decode_lines = msgspec.json.Decoder().decode_lines


async def _report(name: str, node: Node, request: web.BaseRequest) -> web.StreamResponse:
    params: dict[str, Any] = dict(request.query)
    if request.method == "POST":
        params |= await node.bodies.json(request, dict[str, Any])
    query, form = name.replace("-", "_"), params.get("format")
    try:
        if form not in ("csv", "jsonl"):
            return json_response(await node.scorer.ask(query, params))
        parts = _rows(node.scorer.stream(query, params), as_csv=form == "csv")
        if form == "jsonl":
            return await stream_response(request, parts)
        saved_as = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
        return await stream_response(request, parts, "text/csv; charset=utf-8", saved_as)
    except OverflowError:
        raise Refused("a number in the JSON is too large") from None


async def _rows(parts: AsyncGenerator[bytes], *, as_csv: bool) -> AsyncGenerator[bytes]:
    async with contextlib.aclosing(parts):
        columns = msgspec.json.decode(await anext(parts))
        if as_csv:
            yield csv_text([], columns, header=True).encode()
        async for part in parts:
            yield await _csv(part.splitlines(), columns) if as_csv else part


async def _csv(lines: list[bytes], columns: list[str]) -> bytes:
    texts = []
    for first in range(0, len(lines), _CSV_ROWS_PER_TURN):
        rows = _decode_lines(b"\n".join(lines[first : first + _CSV_ROWS_PER_TURN]))
        texts.append(csv_text(rows, columns, header=False).encode())
        await asyncio.sleep(0)
    return b"".join(texts)


for _one in map(reports.load, reports.NAMES):
    _answer = {JSON: _one.answer_type, JSON_LINES: list[dict[str, Any]], "text/csv": None}
    _takes: Operation = {"query": _one.params} if _one.method == "GET" else {"body": {JSON: _one.params}}
    _operation: Operation = {"summary": _one.help, "answer": _answer, **_takes}
    route(_one.method, _one.path, **_operation)(functools.partial(_report, _one.name))
