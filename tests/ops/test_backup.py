import io
import itertools
import json
import subprocess
import threading
import zipfile

import pytest

from tests.support.local import Local, link
from tests.support.sample import SAMPLE, WRITE_TOKEN, one_line_error, sample_events
from tests.support.service import RIPPLERANK, Service, eventually, json_lines, run_cli
from tests.support.topics import expire


@pytest.fixture(scope="module")
def backup(locked, tmp_path_factory):
    path = tmp_path_factory.mktemp("backups") / "sample.zip"
    done = run_cli("backup", path, "--server", locked.url, "--token", WRITE_TOKEN)
    assert done.returncode == 0, done.stderr
    return path


def test_a_backup_from_another_server_restores_to_exact_ratings_and_takes_new_events(backup, tmp_path):
    assert "links" in run_cli("restore", backup, "--data", tmp_path).stdout
    with Local(tmp_path) as copy:
        copy.history += SAMPLE
        copy.assert_exact()
        copy.send(sample_events(2, 200))
        copy.assert_exact()
    assert backup.stat().st_mode & 0o077 == 0


def test_a_backup_taken_during_writes_holds_whole_batches_and_all_that_were_acknowledged(stored, tmp_path):
    def batch(n):
        return [link(f"https://w{n}.example/", f"https://site{k}.example/busy") for k in range(20)]

    acknowledged, stop = [], threading.Event()

    def write():
        for n in itertools.takewhile(lambda _: not stop.is_set(), itertools.count()):
            service.send(batch(n))
            acknowledged.append(n)

    (backups := tmp_path / "backups").mkdir()
    (backups / "ripplerank-20200101T000000Z.zip").write_text("an older one")
    with Service(tmp_path) as service:
        (writer := threading.Thread(target=write)).start()
        try:
            before = len(eventually(lambda: acknowledged))
            assert service.cli("backup", backups).returncode == 0
        finally:
            stop.set()
            writer.join()
        assert not list(stored.glob(".scratch*"))
    assert run_cli("restore", backups, "--data", tmp_path / "copy").returncode == 0
    with Local(tmp_path / "copy") as copy:
        count = copy.rating("site0.example/busy")["backlinks"]
        assert before <= count <= len(acknowledged)
        copy.history = SAMPLE + [event for n in range(count) for event in batch(n)]
        copy.assert_exact()


def test_a_restored_node_catches_up_from_the_topic_to_the_same_ratings(broker, tmp_path):
    kafka = ("--kafka", broker.servers, "--topic", topic := broker.new_topic())
    with Service(tmp_path, *kafka) as first:
        first.send(SAMPLE[:700])
        assert first.cli("backup", tmp_path / "b.zip").returncode == 0
        offset = first.get("/v1/status")["offsets"]["0"]
        first.send(SAMPLE[700:])
    expire(broker, topic, offset)  # So that only the backup holds the start.
    second = Service(tmp_path / "second", *kafka)
    assert topic in second.cli("restore", tmp_path / "b.zip").stdout
    with second:
        second.assert_exact(SAMPLE)


def test_a_backup_can_be_piped(served):
    piped = subprocess.run(
        [*RIPPLERANK, "backup", "-", "--server", served.url], capture_output=True, check=True
    )
    with zipfile.ZipFile(io.BytesIO(piped.stdout)) as archive:
        assert archive.testzip() is None
        assert archive.read("manifest.json") == (served.data / "manifest.json").read_bytes()


def test_a_backup_replaces_no_file_and_names_a_place_that_it_cannot_write(served, tmp_path):
    (kept := tmp_path / "kept").write_text("mine")
    assert "exists already" in one_line_error(served.cli("backup", kept))
    assert "cannot write" in one_line_error(served.cli("backup", f"{tmp_path}/no-such-folder/"))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("command", ["backup -", "export", "verify"])
def test_a_mistyped_data_folder_does_not_pass_for_an_empty_index(tmp_path, command):
    assert "no store" in one_line_error(run_cli(*command.split(), "--data", tmp_path / "typo"))
    assert not list(tmp_path.iterdir())


def test_restore_leaves_a_folder_that_holds_a_store_alone(backup, stored):
    before = {path: path.stat().st_mtime_ns for path in stored.rglob("*")}
    assert "holds a store" in one_line_error(run_cli("restore", backup, "--data", stored))
    assert {path: path.stat().st_mtime_ns for path in stored.rglob("*")} == before


def repacked(whole, change):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(whole)) as old, zipfile.ZipFile(out, "w") as new:
        for name, content in change({name: old.read(name) for name in old.namelist()}).items():
            new.writestr(name, content)
    return out.getvalue()


NEWER = {"manifest.json": json.dumps({"format": 99})}
SPOILED = {
    "cut": (lambda whole: whole[:-1], "cut off"),
    "holed": (lambda whole: whole[:5000] + whole[6000:], "damaged"),
    "altered": (lambda whole: whole[:5000] + bytes(8) + whole[5008:], "damaged"),
    "an export": (lambda _: json_lines(SAMPLE), "use `import`"),
    "another zip": (lambda whole: repacked(whole, lambda _: {"a.csv": ""}), "not a backup"),
    "newer": (lambda whole: repacked(whole, lambda files: files | NEWER), "upgrade"),
    "lacking tables": (
        lambda whole: repacked(whole, lambda files: {n: c for n, c in files.items() if ".sst" not in n}),
        "damaged",
    ),
}


@pytest.mark.parametrize("kind", SPOILED)
def test_restore_refuses_what_is_not_a_whole_backup_and_leaves_no_store(backup, tmp_path, kind):
    spoil, words = SPOILED[kind]
    (source := tmp_path / "b.zip").write_bytes(spoil(backup.read_bytes()))
    assert words in one_line_error(run_cli("restore", source, "--data", tmp_path / "data"))
    assert [path.name for path in (tmp_path / "data").iterdir()] == ["lock"]


def test_a_store_that_rots_while_serving_gives_no_backup_and_can_still_be_exported(stored, tmp_path):
    with Service(tmp_path) as service:
        with max(stored.glob("store/*.sst"), key=lambda path: path.stat().st_size).open("r+b") as table:
            table.seek(1000)
            table.write(bytes(8))
        assert "damaged" in one_line_error(service.cli("backup", tmp_path / "b.zip"))
        assert not (tmp_path / "b.zip").exists()
        assert "never-linked.example" in service.cli("export").stdout
