"""Input at each stated limit passes. Past it, it is refused at little cost in time and memory."""

import gzip
import re
from pathlib import Path

import pytest

from ripplerank_ingest.limits import MAX_JSON_DEPTH, MAX_LINKS_PER_PAGE, MAX_MESSAGE_BYTES, MAX_URL_BYTES
from tests.support.local import crawled, link
from tests.support.sample import metric
from tests.support.service import Service, json_lines
from tests.support.sockets import connect, head, read_status
from tests.support.streams import memory_mib

GZIP = {"Content-Encoding": "gzip"}
BOMB = gzip.compress(bytes(16 << 20)) * 1024  # 16 GiB, in 16 MiB.
MEMORY_CAP_MIB = 700


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("limits")) as service:
        yield service


@pytest.fixture
def service(running):
    yield running
    for pid in (running.process.pid, running.scorer_pid):
        peak_kib = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]
        assert int(peak_kib) >> 10 < MEMORY_CAP_MIB
    assert metric(running, "ripplerank_request_body_bytes") == 0
    assert " error " not in running.log.read_text()


def url_of_length(length, filler="a"):
    return "https://long.example/".ljust(length, filler)


def test_a_url_at_the_limit_is_stored_and_found_and_a_longer_one_is_rejected(service):
    fits, too_long = url_of_length(MAX_URL_BYTES, ","), url_of_length(MAX_URL_BYTES + 1, ",")
    events = [link("https://a.example/", fits), link("https://a.example/", too_long)]
    receipt = service.post("/v1/events", json_lines(events))
    assert receipt["accepted"] == 1 and "8,192 bytes" in receipt["rejected"][0]["error"]
    assert service.rating(fits)["backlinks"] == 1
    assert "8,192 bytes" in service.request("GET", "/v1/rating", url=too_long).json()["error"]


def test_a_long_anchor_is_cut(service):
    service.send([link("https://anchor.example/", "https://b.example/", anchor="é" * 100_000)])
    assert (
        f'"anchor":"{"é" * 256}"'.encode() in service.request("GET", "/v1/export", site="anchor.example").body
    )


def test_a_page_with_too_many_links_is_rejected_alone(service):
    targets = [f"https://wide.example/{n}" for n in range(MAX_LINKS_PER_PAGE + 1)]
    events = [
        crawled("https://wide.example/over", *targets),
        crawled("https://wide.example/at", *targets[1:]),
    ]
    receipt = service.post("/v1/events", json_lines(events))
    assert receipt["accepted"] == 1 and "100000" in receipt["rejected"][0]["error"]
    assert service.rating(targets[-1])["internal_links"] == 1


def test_a_thousand_of_the_longest_urls_pass_and_one_more_url_does_not(service):
    assert len(service.ratings([url_of_length(MAX_URL_BYTES)] * 1000)) == 1000
    answer = service.request("POST", "/v1/ratings", {"urls": ["a.example"] * 1001})
    assert answer.status == 400 and "1000" in answer.json()["error"]


def test_a_body_at_the_limit_passes_plain_and_packed(service):
    body = json_lines([link("https://a.example/", "https://b.example/")]).ljust(MAX_MESSAGE_BYTES)
    assert service.post("/v1/events", body)["accepted"] == 1
    assert service.request("POST", "/v1/events", gzip.compress(body, 1), GZIP).ok()["accepted"] == 1
    assert service.request("POST", "/v1/events", gzip.compress(body + b" ", 1), GZIP).status == 413


def test_a_body_announced_past_the_limit_is_refused_before_it_is_sent(service):
    with connect(service) as sender, sender.makefile("rb") as answers:
        sender.sendall(head("POST", "/v1/events", Content_Length=MAX_MESSAGE_BYTES + 1))
        assert read_status(answers) == 413


def test_a_chunked_body_is_refused_once_it_passes_the_limit(service):
    with connect(service) as sender, sender.makefile("rb") as answers:
        sender.sendall(head("POST", "/v1/events", Transfer_Encoding="chunked"))
        sender.sendall((b"100000\r\n" + bytes(1 << 20) + b"\r\n") * 33)
        assert read_status(answers) == 413


@pytest.mark.parametrize("path", ["/v1/events", "/v1/ratings", "/v1/import"])
def test_a_compression_bomb_is_not_unpacked_past_the_limit(service, path):
    assert service.request("POST", path, BOMB + b"an end that would get a 400", GZIP).status == 413


def test_deep_nesting_is_refused_in_a_request_and_rejected_in_an_event(service):
    nest = b"[" * 5_000_000
    assert "nested too deeply" in service.request("POST", "/v1/ratings", b'{"x":' + nest).json()["error"]
    receipt = service.post("/v1/events", b'{"type":"page_deleted","x":' + nest)
    assert "nested too deeply" in receipt["rejected"][0]["error"]


@pytest.mark.parametrize("path", ["/v1/ratings", "/v1/pages"])
@pytest.mark.parametrize("item", [b'"ab",', b"[],"])
def test_millions_of_items_are_refused_without_being_built(service, path, item):
    body = b'{"urls":[' + item * (MAX_MESSAGE_BYTES // len(item) - 10) + b'""]}'
    assert service.request("POST", path, body).status in (400, 413)


def test_a_request_line_without_end_is_refused(service):
    with connect(service) as sender, sender.makefile("rb") as answers:
        sender.sendall(b"GET /v1/rating?url=" + b"a" * 100_000)
        assert read_status(answers) == 400


def test_json_at_the_limit_on_nesting_reaches_the_scorer_and_leaves_it_answering(service):
    def what_if(depth):
        body = b'{"events":[{"type":"page_deleted","url":"a.example","x":%b1%b}]}' % (
            b"[" * depth,
            b"]" * depth,
        )
        return service.request("POST", "/v1/what-if", body)

    for depth in (MAX_JSON_DEPTH - 2, 20_000, 50_000):
        assert "nested too deeply" in what_if(depth).json()["error"]
    assert what_if(MAX_JSON_DEPTH - 3).status == 200


def repeated(item):
    return item * ((29 << 20) // len(item))


FEW_LINKS = json_lines([crawled("https://a.example/", *(f"http://b/{n % 10}" for n in range(1000)))])
BODIES = {
    "empty lists": ("/v1/what-if", lambda: b'{"events":[' + repeated(b"[],") + b"[]]}", 413),
    "numbers": ("/v1/compare", lambda: b'{"urls":[' + repeated(b"1.5,") + b"1]}", 413),
    "bad addresses": ("/v1/events", lambda: repeated(b'{"type":"page_deleted","url":"x"}\n'), 200),
    "short links": ("/v1/events", lambda: repeated(FEW_LINKS), 200),
    "a full page": (
        "/v1/events",
        lambda: FEW_LINKS[:-3] + repeated(b',{"url":"http://b/1"%b}' % (b" " * 300)) + b"]}",
        200,
    ),
    "an overfull page": ("/v1/events", lambda: FEW_LINKS[:-3] + repeated(b',{"url":"a"}') + b"]}", 200),
}


@pytest.mark.parametrize("shape", BODIES)
def test_a_large_body_takes_a_small_multiple_of_its_size(service, shape):
    path, body, status = BODIES[shape]
    processes = service.process.pid, service.scorer_pid
    for pid in processes:
        Path(f"/proc/{pid}/clear_refs").write_text("5")  # Starts the peak anew.
    before = sum(memory_mib(pid, "VmHWM") for pid in processes)
    assert service.request("POST", path, body()).status == status
    assert sum(memory_mib(pid, "VmHWM") for pid in processes) - before < 7 * 29


def test_a_page_of_addresses_full_of_percent_signs_holds_nothing_up(service):
    urls = [f"https://percent.example/{n}{'%' * 7900}" for n in range(800)]
    service.send([crawled("https://percent.example/", *urls)])
    assert {rating["internal_links"] for rating in service.ratings(urls)} == {1}
