import gzip
import http.server
import json
import threading

import pytest

from tests.support.local import baseline, crawled, link
from tests.support.service import Service, json_lines, run_cli


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("import")) as service:
        yield service


@pytest.fixture(scope="module")
def web():
    class Files(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/missing":
                self.send_error(404)
                return
            body = b"1,first.example\n2,second.example\n"
            self.send_response(200)
            self.send_header("Content-Length", str(len(body) + (100 if self.path == "/cut" else 0)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Files) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_events_from_standard_input_reach_a_new_data_folder_without_a_running_service(tmp_path):
    events = [crawled("https://a.example/", "https://b.example/"), baseline("a.example", 60)]
    done = run_cli("import", "--data", tmp_path / "data", "-", input=gzip.compress(json_lines(events)))
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines() == [
        "standard input: events, 2 lines",
        "  Links      1 added, 0 removed",
        "  Baselines  1",
    ]
    with Service(tmp_path) as service:
        service.assert_exact(events)


def test_the_report_gives_rows_and_causes_and_a_cell_stays_text(service):
    table = (
        "Type,Source,Destination\nHyperlink,r.example,r.example/a\nImage,r.example,r.example/a.png\n"
        "Hyperlink,r.example,\x1b[2Joops\n"
    )
    done = service.cli("import", "--dry-run", "-", input=table)
    assert done.returncode == 0
    assert done.stdout.splitlines() == [
        "standard input: Screaming Frog links, 3 rows (dry run: nothing was changed)",
        "  Links      1 added, 0 removed",
        "  Skipped    1 × not a link: 'Image' (row 3)",
        r"  Rejected   row 4: Destination: '\x1b[2Joops' is not a web address; write it like https://example.com/a",
    ]
    assert not service.rating("r.example")["known"]


def test_an_address_is_downloaded_and_a_broken_download_changes_nothing(service, web):
    for path, cause in (("/missing", "404"), ("/cut", "ends after 33 of its 133 bytes")):
        done = service.cli("import", web + path)
        assert (done.returncode, done.stderr.count("\n")) == (1, 1)
        assert cause in done.stderr
    assert service.rating("first.example")["baseline"] is None

    report = json.loads(service.cli("import", "--json", "--top", 1, web + "/ranks").stdout)
    assert (report["format"], report["baselines"]) == ("ranked domains", 1)
    assert service.rating("first.example")["dr"] == 100


@pytest.mark.parametrize("bad", ["notes.txt", "absent.csv"])
def test_one_file_of_another_kind_stops_all_before_anything_changes(service, tmp_path, bad):
    (tmp_path / "good.jsonl").write_bytes(json_lines([link("https://g.example/", "https://h.example/")]))
    (tmp_path / "notes.txt").write_text("Remember the milk\n")
    done = service.cli("import", tmp_path / "good.jsonl", tmp_path / bad)
    assert done.returncode == 1
    assert done.stderr.startswith(f"Error: {tmp_path / bad}: ")
    assert "1 other file was not imported" in done.stderr
    assert not service.rating("g.example")["known"]


def test_a_cut_off_file_reports_what_it_gave_and_fails(service):
    events = json_lines([link("https://c.example/", f"https://d.example/{n}") for n in range(3)])
    done = service.cli("import", "-", input=events[:-10])
    assert done.returncode == 1
    assert "2 added" in done.stdout
    assert "cut off after line 2" in done.stderr


def test_replace_says_what_it_holds_back_and_how_to_confirm(service):
    rows = [f"https://blog.example/{n},https://shop.example/\n" for n in range(3)]
    header = "Referring page URL,Target URL\n"
    service.cli("import", "-", input=header + "".join(rows))
    done = service.cli("import", "--replace", "-", input=header + rows[0])
    assert done.returncode == 1
    assert "2 × a known link that it lacks; --replace --accept-loss removes these" in done.stdout
    assert "it lacks 2 of the 3 known backlinks of shop.example" in done.stderr

    done = service.cli("import", "--replace", "--accept-loss", "-", input=header + rows[0])
    assert (done.returncode, service.rating("shop.example")["backlinks"]) == (0, 1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--column", "origin=A"], "ROLE=NAME"),
        (["--encoding", "rot13"], "no known encoding"),
        (["--target", "mailto:a@a.example"], "not a web page"),
        (["--replace", "other.csv"], "one file at a time"),
    ],
)
def test_a_bad_option_is_explained(service, options, cause):
    done = service.cli("import", *options, "-")
    assert done.returncode == 2
    assert cause in done.stderr
