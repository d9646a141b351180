"""A running import holds up neither the service's stop nor, for ever, the next upload."""

import asyncio
import contextlib
import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ripplerank_ingest.files.options import Options
from ripplerank_scorer.errors import Refused
from ripplerank_server.folder import ServiceInfo
from ripplerank_server.routes import upload
from tests.support.service import Service, eventually
from tests.support.workbooks import rows, slow_workbook, workbook


def descendants(pid):
    found = []
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        for file in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in map(int, file.read_text().split()):
                found += [child, *descendants(child)]
    return found


def test_uploads_go_on_after_a_refusal_and_a_stop_ends_the_import_and_its_child(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    with Service(tmp_path) as service, ThreadPoolExecutor(1) as thread:
        endless = workbook(rows(f'<row r="{10**12}"><c/></row>'))
        assert "past row" in service.post("/v1/import", endless)["error"]
        assert service.post("/v1/import", workbook())["links_added"] == 1

        idle = set(descendants(service.process.pid))
        thread.submit(service.request, "POST", "/v1/import", slow_workbook())
        eventually(lambda: len(descendants(service.process.pid)) == len(idle) + 2)
        importing = set(descendants(service.process.pid)) - idle
        started = time.monotonic()
        assert service.stop() == 0
        assert time.monotonic() - started < 25
        assert not [pid for pid in importing if Path(f"/proc/{pid}").exists()]
        assert not list(scratch.iterdir())


def test_an_import_is_ended_at_its_time_limit(monkeypatch):
    monkeypatch.setattr(upload, "MAX_IMPORT_SECONDS", 1)
    before = set(descendants(os.getpid()))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        running = ServiceInfo(f"http://127.0.0.1:{silent.getsockname()[1]}", "token", os.getpid())
        with pytest.raises(Refused, match="stopped after 1 second"):
            asyncio.run(upload.run_import(workbook(), Options(), running))
    assert set(descendants(os.getpid())) <= before


def test_an_import_that_cannot_reach_the_service_is_refused_with_the_cause():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        running = ServiceInfo(f"http://127.0.0.1:{closed.getsockname()[1]}", "token", os.getpid())
        with pytest.raises(Refused, match=r"^cannot talk to") as refusal:
            asyncio.run(
                upload.run_import(b'{"type":"page_deleted","url":"https://a.example/"}', Options(), running)
            )
    assert refusal.value.status == 503
