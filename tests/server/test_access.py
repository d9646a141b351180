import http.client
import json
import ssl

import pytest

from ripplerank_server import dispatch
from ripplerank_server.access import Right
from tests.support.local import link
from tests.support.sample import READ_TOKEN, WRITE_TOKEN, announced_url, one_line_error
from tests.support.secure_broker import make_certificate
from tests.support.service import Service, json_lines, run_cli
from tests.support.sockets import Closed, WebSocket, connect, head, read_status

ROUTES = [
    (method, path, route.needs)
    for path, methods in dispatch.ROUTES.items()
    for method, route in methods.items()
]
GUARDED = [(method, path) for method, path, needs in ROUTES if needs is not Right.OPEN]
WRITES = [(method, path) for method, path, needs in ROUTES if needs is Right.WRITE]
EXTENSION = "chrome-extension://abcdefghijklmnop"
FOREIGN = [
    {"Origin": "https://other.example"},
    {"Origin": "null"},
    {"Origin": "http://127.0.0.1:1"},
    {"Origin": "http://localhost.other.example"},
    {"Host": "rebound.example"},
    {"Host": "rebound.example", "Origin": "http://rebound.example"},
    {"Host": "127.0.0.1.other.example"},
    {"Host": "localhost@other.example"},
    {"X-Forwarded-For": "192.0.2.1"},
    {"Forwarded": "for=192.0.2.1"},
]


def status(service, method, path, token=None, **headers):
    headers["Authorization"] = token and f"Bearer {token}"
    return service.request(method, path, b"" if method == "POST" else None, headers).status


def test_under_v1_only_the_websocket_checks_its_token_itself():
    assert [path for _, path, needs in ROUTES if needs is Right.OPEN and path.startswith("/v1/")] == [
        "/v1/watch"
    ]
    assert ("GET", "/metrics") in GUARDED and ("POST", "/v1/events") in WRITES


@pytest.mark.parametrize("headers", FOREIGN, ids=str)
def test_without_tokens_a_foreign_origin_host_or_proxy_can_use_no_request(served, headers):
    assert {status(served, method, path, **headers) for method, path, _ in ROUTES} == {403}
    with WebSocket(served, **headers) as watcher:
        assert watcher.status == 403


@pytest.mark.parametrize(("mode", "place"), [("no-cors", "image"), ("navigate", "iframe")])
def test_another_pages_image_or_frame_cannot_time_a_lookup(served, mode, place):
    headers = {"Sec-Fetch-Mode": mode, "Sec-Fetch-Dest": place, "Sec-Fetch-Site": "cross-site"}
    assert {status(served, method, path, **headers) for method, path in GUARDED} == {403}


@pytest.mark.parametrize("host", ["localhost:8714", "LOCALHOST", "127.0.0.1", "[::1]:8714"])
def test_without_tokens_programs_and_the_servers_own_page_may_write(served, host):
    assert status(served, "POST", "/v1/events", Host=host) == 200
    assert status(served, "POST", "/v1/events", Host=host, Origin=f"http://{host}") == 200


def test_without_tokens_an_extension_may_read_but_not_write(served):
    assert status(served, "GET", "/v1/status", Origin=EXTENSION) == 200
    assert {status(served, method, path, Origin=EXTENSION) for method, path in WRITES} == {403}
    with WebSocket(served, Origin="moz-extension://0a1b") as watcher:
        assert watcher.status == 101


def test_the_page_cannot_be_framed_and_no_answer_is_shared_with_other_origins(locked):
    assert "frame-ancestors 'none'" in locked.request("GET", "/").headers["Content-Security-Policy"]
    for method in ("GET", "OPTIONS"):
        answer = locked.request(method, "/v1/status", headers={"Origin": "https://other.example"})
        assert not any(name.lower().startswith("access-control") for name in answer.headers)


@pytest.mark.parametrize("token", [None, "wrong", READ_TOKEN[:-1], READ_TOKEN + "0", "é"])
def test_with_tokens_nothing_is_told_without_the_right_one(locked, token):
    assert {status(locked, method, path, token) for method, path in GUARDED} == {401}


def test_the_read_token_reads_and_the_write_token_does_both_under_any_host(locked):
    proxied = {"Host": "ranks.example", "X-Forwarded-For": "192.0.2.1"}
    assert {status(locked, "GET", "/v1/status", token, **proxied) for token in (READ_TOKEN, WRITE_TOKEN)} == {
        200
    }
    assert {status(locked, method, path, READ_TOKEN) for method, path in WRITES} == {403}
    assert status(locked, "POST", "/v1/events", WRITE_TOKEN, **proxied) == 200


def test_the_read_token_gives_no_backup_and_no_whole_export(locked):
    for path in ("/v1/backup", "/v1/export", "/v1/export?sites=site1.example", "/v1/export/ratings"):
        for method in ("GET", "HEAD"):
            assert [status(locked, method, path, token) for token in (READ_TOKEN, WRITE_TOKEN)] == [403, 200]
    assert status(locked, "GET", "/v1/export?site=site1.example", READ_TOKEN) == 200
    assert status(locked, "GET", "/v1/export?site=", READ_TOKEN) == 400


def test_probes_need_no_token(locked):
    assert {status(locked, "GET", path) for path in ("/healthz", "/readyz", "/openapi.json")} == {200}


def test_a_token_in_the_url_is_not_taken(locked):
    assert status(locked, "GET", f"/v1/status?token={READ_TOKEN}&access_token={READ_TOKEN}") == 401


def test_a_websocket_takes_the_token_in_a_header_or_in_its_first_message(locked):
    for headers, proof in (({"Authorization": f"Bearer {READ_TOKEN}"}, {}), ({}, {"token": READ_TOKEN})):
        with WebSocket(locked, **headers) as watcher:
            watcher.send({"urls": ["site1.example"], **proof})
            assert watcher.receive()["known"]
    with WebSocket(locked, Authorization="Bearer wrong") as watcher:
        assert watcher.status == 401


@pytest.mark.parametrize(
    "message", [{"urls": ["site1.example"]}, {"urls": ["site1.example"], "token": "wrong"}, {}]
)
def test_a_websocket_without_the_token_is_told_no_rating_and_closed(locked, message):
    with WebSocket(locked, f"/v1/watch?token={READ_TOKEN}") as watcher:
        watcher.send(message)
        assert list(watcher.receive()) == ["error"]
        with pytest.raises(Closed) as closed:
            watcher.receive()
    assert closed.value.code == 4401


def test_tokens_and_looked_up_addresses_reach_no_log_metric_or_file(locked):
    secret = "clinic-visited"
    url = f"https://{secret}.example/{secret}"
    for asked in (url, f"ftp://{secret}"):
        for method, path in GUARDED:
            locked.request(
                method, path, {"urls": [asked]} if method == "POST" else None, url=asked, site=asked
            )
        with WebSocket(locked) as watcher:
            watcher.send({"urls": [asked], "token": READ_TOKEN})
            watcher.receive()
    locked.request("GET", f"/{secret}", headers={"Authorization": f"Bearer {secret}"})
    with connect(locked) as sender, sender.makefile("rb") as answers:
        sender.sendall(head("GET", f"/v1/rating?url={url} broken", Authorization=f"Bearer {WRITE_TOKEN}"))
        assert read_status(answers) == 400
    locked.send([link("https://logged-a.example/", "https://logged-b.example/")])

    files = [locked.log, *(path for path in locked.data.rglob("*") if path.is_file())]
    for text in (locked.request("GET", "/metrics").body, *(path.read_bytes() for path in files)):
        assert not any(word.encode() in text for word in (secret, READ_TOKEN, WRITE_TOKEN))
    assert {"time", "level", "message"} <= set.intersection(*map(set, map(json.loads, locked.log.open())))


def test_the_data_folder_and_the_note_with_the_owners_token_are_for_the_owner_alone(served):
    assert [path.stat().st_mode & 0o077 for path in (served.data, served.data / "serve.json")] == [0, 0]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "needs tokens"),
        (["--read-token", "r"], "needs tokens"),
        (["--write-token", "w", "--read-token", ""], "needs tokens"),
        (["--write-token", "w", "--read-token", " "], "printable ASCII"),
        (["--write-token", "same", "--read-token", "same\n"], "are the same"),
    ],
)
def test_a_public_address_is_refused_without_two_real_tokens(tmp_path, options, words):
    done = run_cli(
        "serve", "--data", tmp_path / "data", "--host", "0.0.0.0", "--port", 0, *options, timeout=30
    )
    assert words in one_line_error(done)
    assert not (tmp_path / "data").exists()


def test_https_serves_those_who_trust_its_certificate_and_a_write_token_alone_locks_only_writes(
    stored, tmp_path
):
    certificate, key = make_certificate(tmp_path, "server")
    with Service(
        tmp_path, "--tls-cert", certificate, "--tls-key", key, "--write-token", WRITE_TOKEN + "\n"
    ) as service:
        url, trusting = announced_url(service), {"SSL_CERT_FILE": certificate}
        assert url.startswith("https://")
        assert run_cli("lookup", "--server", url, "site1.example", env=trusting).returncode == 0
        assert "certificate" in one_line_error(run_cli("lookup", "--server", url, "site1.example"))
        assert service.cli("lookup", "site1.example").returncode == 0

        client = http.client.HTTPSConnection(url[8:], context=ssl.create_default_context(cafile=certificate))
        body = json_lines([link("https://a.example/", "https://b.example/")])
        for headers, expected in (({}, 401), ({"Authorization": f"Bearer {WRITE_TOKEN}"}, 200)):
            client.request("POST", "/v1/events", body, headers)
            assert client.getresponse().status == expected
            client.close()
        backup = ("backup", "--server", url, tmp_path / "b.zip")
        assert "needs a valid token" in one_line_error(run_cli(*backup, env=trusting))
        assert run_cli(*backup, "--token", WRITE_TOKEN, env=trusting).returncode == 0
        assert status(service, "GET", "/v1/status", Origin="https://other.example") == 403


def test_a_key_that_does_not_match_its_certificate_is_refused(tmp_path):
    (certificate, _), (_, key) = make_certificate(tmp_path, "one"), make_certificate(tmp_path, "other")
    done = run_cli("serve", "--data", tmp_path, "--port", 0, "--tls-cert", certificate, "--tls-key", key)
    assert "matching PEM files" in one_line_error(done)
