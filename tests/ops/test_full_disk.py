"""A disk that fills up."""

import resource
import shutil
import signal
from pathlib import Path

import pytest

from tests.support.disk import files_holding, fill, free
from tests.support.local import Local, baseline, crawled, forgotten, link
from tests.support.sample import SAMPLE, one_line_error, sample_events
from tests.support.service import Service, json_lines, run_cli


def assert_holds(data, events):
    with Local(data) as local:
        local.history = events
        local.assert_exact()


def assert_serves_but_takes_nothing(service, events):
    answer = service.request(
        "POST", "/v1/events", json_lines([link("https://a.example/", "https://b.example/")])
    )
    assert answer.status == 507 and "disk is full" in answer.json()["error"]
    tried = [crawled("https://new.example/", *(f"https://new.example/{n}" for n in range(20_000)))]
    assert service.request("POST", "/v1/what-if", {"events": tried}).status in (200, 507)
    assert not any(rating["known"] for rating in service.ratings([f"{n}.example" for n in range(5000)]))
    service.assert_exact(events)
    assert service.get("/v1/top", site="site1.example")["rows"] and service.post("/v1/verify")["ok"]
    assert "never-linked.example" in service.cli("export").stdout


@pytest.mark.parametrize("left_mib", [0, 20])
def test_on_a_full_disk_lookups_go_on_through_restarts_and_ingest_resumes_with_room(disk, tmp_path, left_mib):
    service, later = Service(tmp_path), sample_events(4, 200)
    service.data = disk / "data"
    with service:
        service.send(SAMPLE)
        fill(disk, left_mib)
        assert_serves_but_takes_nothing(service, SAMPLE)
        for number, status in ((signal.SIGKILL, -signal.SIGKILL), (signal.SIGTERM, 0)):
            assert service.stop(number) == status
            fill(disk, left_mib)  # Whatever the stop freed is taken at once.
            service.start()
            assert_serves_but_takes_nothing(service, SAMPLE)
        assert "disk" in one_line_error(service.cli("backup", tmp_path / "b.zip"))
        free(disk)
        service.send(later)
        service.assert_exact(SAMPLE + later)
        assert service.cli("backup", tmp_path / "b.zip").returncode == 0
    assert service.process.returncode == 0 and "Traceback" not in service.log.read_text()
    assert not list(Path("/dev/shm").glob(f"ripplerank-{service.data.stat().st_dev}-*"))
    assert_holds(service.data, SAMPLE + later)


def test_a_view_that_does_not_fit_is_built_in_memory(disk, stored, monkeypatch):
    monkeypatch.setattr("ripplerank_scorer.disk.room.MARGIN_BYTES", 0)
    with Local(stored) as local:
        local.send([baseline(f"{'long' * 15}{n}.example", 5) for n in range(100_000)])
    shutil.copytree(stored, disk / "data", ignore=shutil.ignore_patterns("view"))
    fill(disk, 5)
    with Local(disk / "data") as local:
        assert local.graph.folder.is_relative_to("/dev/shm")
        local.history = SAMPLE
        local.assert_exact()


def test_a_forgotten_site_is_erased_once_there_is_room_and_no_backup_is_made_before(disk, tmp_path):
    service, secret = Service(tmp_path), "9c41be07d2a85f36e1b0"
    service.data = disk / "data"
    with service:
        service.send([link(f"https://{secret}.example/", "https://b.example/")])
        fill(disk, 90)
        service.send([forgotten(f"{secret}.example")])
        assert "not yet erased" in service.log.read_text()
        assert service.request("GET", "/v1/backup").status == 507
        free(disk)
        assert secret.encode() not in service.request("GET", "/v1/backup").body
        assert files_holding(service.data, secret) == []


def test_a_copy_that_does_not_fit_leaves_no_file_and_no_store(served, disk, tmp_path):
    assert served.cli("backup", backup := tmp_path / "b.zip").returncode == 0
    fill(disk, 0)
    for command in ("backup", "export"):
        assert "No space left" in one_line_error(served.cli(command, disk / "out"))
    assert "No space left" in one_line_error(run_cli("restore", backup, "--data", disk / "data"))
    assert sorted(path.name for path in disk.rglob("*")) == ["ballast", "data", "lock"]


def test_a_write_that_fails_half_way_stops_the_service_and_is_not_acknowledged(stored, tmp_path):
    with Service(tmp_path) as service:
        log_bytes = max(path.stat().st_size for path in stored.glob("store/*.log"))
        resource.prlimit(service.scorer_pid, resource.RLIMIT_FSIZE, (log_bytes + 100,) * 2)
        # These need no new room in the view, so it is the store's log that meets the limit.
        removals = [{**event, "type": "link_removed"} for event in SAMPLE if event["type"] == "link_added"]
        assert service.request("POST", "/v1/events", json_lines(removals)).status == 503
        assert service.process.wait(60) == 1
    assert "File too large" in service.log.read_text().splitlines()[-1]
    assert_holds(stored, SAMPLE)
