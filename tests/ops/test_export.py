import csv
import io
import json
import subprocess

import pytest

from ripplerank_ingest.identity import default_identity
from tests.support.exact import Exact
from tests.support.local import crawled
from tests.support.sample import SAMPLE, one_line_error
from tests.support.service import RIPPLERANK, Service, eventually
from tests.support.sockets import connect, head, read_status


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """An export of this is far more than pipes and sockets hold."""
    targets = [f"https://large.example/{n}/{'x' * 1000}" for n in range(200)]
    with Service(tmp_path_factory.mktemp("large"), "--assumed-links", 3) as service:
        for first in range(0, 300, 100):
            service.send(crawled(f"https://large.example/p{n}", *targets) for n in range(first, first + 100))
        yield service


def test_an_export_imported_into_a_new_folder_gives_the_same_ratings_anchors_and_dates(served, tmp_path):
    def links(service):
        events = map(json.loads, service.request("GET", "/v1/export").body.splitlines())
        return sorted(
            json.dumps(
                [
                    e.get("source", e.get("url")),
                    end.get("target", end.get("url")),
                    end.get("rel"),
                    end.get("anchor"),
                    e["at"],
                ]
            )
            for e in events
            for end in e.get("links", [e] if "target" in e else [])
        )

    assert served.cli("export", tmp_path / "all.jsonl.gz").returncode == 0
    with Service(tmp_path) as copy:
        assert copy.cli("import", tmp_path / "all.jsonl.gz").returncode == 0
        copy.assert_exact(SAMPLE)
        assert links(copy) == links(served)


def test_the_ratings_hold_every_known_page_and_every_baseline_as_lookups_give_them(served):
    lines = [json.loads(line) for line in served.cli("export", "--ratings", "--json").stdout.splitlines()]
    assert lines == served.ratings([line["url"] for line in lines])
    keys = [default_identity().page(line["url"]).key for line in lines]
    assert len(keys) == len(set(keys)) and {*Exact(SAMPLE, 10).known, "never-linked.example/"} <= set(keys)

    rows = list(csv.DictReader(io.StringIO(served.cli("export", "--ratings").stdout)))
    assert list(rows[0]) == list(lines[0])
    assert [(row["url"], float(row["ur"])) for row in rows] == [(line["url"], line["ur"]) for line in lines]


def test_a_file_named_csv_gets_the_ratings_and_is_not_replaced(served, tmp_path):
    assert served.cli("export", path := tmp_path / "all.csv").returncode == 0
    assert path.read_text().startswith("url,domain,known,ur,dr")
    assert "exists already" in one_line_error(served.cli("export", path))


def test_one_sites_export_has_only_events_that_touch_it(served):
    lines = served.cli("export", "--site", "site3.example").stdout.splitlines()
    assert lines and all("site3.example" in line for line in lines)


def test_a_full_standard_output_is_an_error(served):
    with open("/dev/full", "wb") as full:
        done = subprocess.run(
            [*RIPPLERANK, "export", "--server", served.url], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert "No space left" in one_line_error(done)


def test_an_export_says_which_setting_the_same_ratings_need(large):
    assert "--assumed-links 3" in large.cli("export", "--site", "other.example").stderr


def test_a_reader_that_has_seen_enough_ends_the_export_quietly(large):
    with subprocess.Popen([*RIPPLERANK, "export", "--server", large.url], stdout=-1, stderr=-1) as export:
        assert json.loads(export.stdout.readline())["type"] == "page_crawled"
        export.stdout.close()
        assert (export.stderr.read(), export.wait()) == (b"", 0)


def test_a_head_request_gets_no_body(large):
    with connect(large) as client, client.makefile("rb") as answers:
        client.sendall(head("HEAD", "/v1/export") + head("GET", "/healthz"))
        assert (read_status(answers), read_status(answers)) == (200, 200)


def test_an_export_that_is_told_to_stop_leaves_no_file(large, tmp_path):
    with subprocess.Popen([*RIPPLERANK, "export", tmp_path / "out.gz", "--data", large.data]) as export:
        eventually(lambda: list(tmp_path.glob("*/*")))
        export.terminate()
    assert export.returncode and not list(tmp_path.iterdir())


def test_an_export_that_the_server_breaks_off_never_looks_whole(large, served, tmp_path):
    command = [*RIPPLERANK, "export", "--server", large.url]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as piped,
        connect(large) as proxy,
        proxy.makefile("rb") as unchunked,
    ):
        proxy.sendall(head("GET", "/v1/export", "1.0"))
        assert read_status(unchunked) == 200
        text = piped.stdout.readline()
        with subprocess.Popen([*command, tmp_path / "out.gz"], stderr=subprocess.PIPE) as saved:
            eventually(lambda: list(tmp_path.glob("*/*")))
            large.kill()
            assert b"cannot talk to" in saved.stderr.read()
        text += piped.stdout.read()
        with pytest.raises(ConnectionResetError):
            unchunked.read()
    assert (piped.returncode, saved.returncode, list(tmp_path.iterdir())) == (1, 1, [])
    imported = served.cli("import", "-", "--dry-run", input=text)
    assert imported.returncode and "cut off" in imported.stdout + imported.stderr
