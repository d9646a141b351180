"""A disk that fills up."""

import resource

from tests.support.disk import fill, free
from tests.support.local import Local
from tests.support.sample import SAMPLE, one_line_error, sample_events
from tests.support.service import Service, json_lines, run_cli


def assert_holds(data, events):
    with Local(data) as local:
        local.history = events
        local.assert_exact()


def test_on_a_full_disk_writes_are_refused_while_lookups_go_on_and_nothing_is_lost(disk, tmp_path):
    service, later = Service(tmp_path), sample_events(4, 200)
    service.data = disk / "data"
    with service:
        service.send(SAMPLE)
        fill(disk, 20)
        answer = service.request("POST", "/v1/events", json_lines(later))
        assert answer.status == 507 and "disk is full" in answer.json()["error"]
        service.assert_exact(SAMPLE)
        free(disk)
        service.send(later)

        fill(disk, 0)
        assert "disk" in one_line_error(service.cli("backup", tmp_path / "b.zip"))
        assert "never-linked.example" in service.cli("export").stdout
        service.stop()
    assert "disk" in service.log.read_text().splitlines()[-1] and "Traceback" not in service.log.read_text()
    assert "is full" in one_line_error(service.cli("serve", "--port", 0))
    free(disk)
    assert_holds(service.data, SAMPLE + later)


def test_a_copy_that_does_not_fit_leaves_no_file_and_no_store(served, disk, tmp_path):
    assert served.cli("backup", backup := tmp_path / "b.zip").returncode == 0
    fill(disk, 0)
    for command in ("backup", "export"):
        assert "No space left" in one_line_error(served.cli(command, disk / "out"))
    assert "No space left" in one_line_error(run_cli("restore", backup, "--data", disk / "data"))
    assert sorted(path.name for path in disk.rglob("*")) == ["ballast-0", "data", "lock"]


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
