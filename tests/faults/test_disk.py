"""A full disk, damaged files and a newer store: a clear refusal, and nothing overwritten."""

import json
import shutil
import subprocess
from itertools import islice
from pathlib import Path

import pytest

from tests.support.needs import lacking, program
from tests.support.service import Service, json_lines
from tests.support.streams import assert_intact, last_words, random_events, refusal

EVENTS = list(islice(random_events(1), 6000))


@pytest.fixture
def small_disk(tmp_path):
    """A real file system of 256 MiB, mounted in a private namespace that ends with the test."""
    (folder := tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=256m none "$0" && echo mounted && cat'
    command = [program("unshare"), "--map-root-user", "--mount", "sh", "-c", script, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            lacking("needs user namespaces, to mount a small disk")
        yield Path(f"/proc/{holder.pid}/root{folder}")


@pytest.fixture(scope="module")
def crashed(tmp_path_factory):
    """A data folder with events both in RocksDB's tables and in its log."""
    with Service(tmp_path_factory.mktemp("crashed")) as service:
        service.send(EVENTS[:3000])
        service.stop()
        service.start()
        for first in range(3000, 6000, 500):
            service.send(EVENTS[first : first + 500])
        service.kill()
    return service.data


@pytest.fixture
def copy(tmp_path, crashed):
    service = Service(tmp_path)
    shutil.copytree(crashed, service.data)
    return service


def contents(folder, *patterns):
    return {path: path.read_bytes() for pattern in patterns for path in folder.glob(pattern)}


def largest(folder, pattern):
    return max(folder.glob(pattern), key=lambda path: path.stat().st_size)


def test_a_full_disk_stops_it_and_once_there_is_room_nothing_acknowledged_is_missing(tmp_path, small_disk):
    service, ballast = Service(tmp_path), small_disk / "ballast"
    service.data = small_disk / "data"
    with service:
        service.send(EVENTS[:3000])
        ballast.write_bytes(bytes(shutil.disk_usage(small_disk).free))
        answer = service.request("POST", "/v1/events", json_lines(EVENTS[3000:]))
        assert (answer.status, "is full" in answer.json()["error"]) == (503, True)
        assert "free some space" in last_words(service)
        with (small_disk / "more").open("wb") as more:
            more.write(bytes(shutil.disk_usage(small_disk).free))
        assert "free some space" in refusal(service)

        ballast.unlink()
        service.start()
        assert_intact(service, EVENTS[:3000])
        service.send(EVENTS[3000:])
        assert_intact(service, EVENTS)


@pytest.mark.parametrize("pattern", ["*.sst", "*.log", "MANIFEST-*"])
def test_a_damaged_store_file_is_refused_and_left_for_repair(copy, pattern):
    store = copy.data / "store"
    victim = largest(store, pattern)
    whole = victim.read_bytes()
    middle = len(whole) // 2
    victim.write_bytes(whole[:middle] + bytes(byte ^ 0xFF for byte in whole[middle : middle + 8]) + whole[middle + 8 :])
    damaged = victim.read_bytes()
    assert "damaged" in (reason := refusal(copy))
    assert "restore a backup" in reason
    assert victim.read_bytes() == damaged

    victim.write_bytes(whole)
    with copy:
        assert_intact(copy, EVENTS)


@pytest.mark.parametrize("pattern", ["*.sst", "*.log", "CURRENT"])
def test_a_missing_store_file_is_refused_not_taken_for_fewer_links(copy, pattern):
    largest(copy.data / "store", pattern).unlink()
    assert "restore a backup" in refusal(copy)


def test_a_store_from_a_newer_version_is_refused_untouched(copy):
    manifest = copy.data / "manifest.json"
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), "format": 999}))
    before = contents(copy.data, "manifest.json", "store/*", "view/*")
    assert "upgrade Ripplerank" in refusal(copy)
    assert contents(copy.data, "manifest.json", "store/*", "view/*") == before
