"""Clients that send faster than the scorer works, or that stop reading."""

import contextlib
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from ripplerank_scorer.channel.protocol import Ask
from ripplerank_scorer.runtime import query_runner
from tests.support.local import Local, baseline, crawled, link
from tests.support.sample import metric
from tests.support.service import Service, eventually, json_lines
from tests.support.sockets import Closed, WebSocket, connect, head
from tests.support.streams import memory_mib


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("overload")) as running:
        yield running


def resident_mib(service):
    return metric(service, "ripplerank_server_process_resident_memory_bytes") / 2**20


@contextlib.contextmanager
def scorer_held_still(service):
    os.kill(service.scorer_pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(service.scorer_pid, signal.SIGCONT)


def test_producers_that_outrun_the_scorer_get_429_and_exactly_the_acknowledged_events_count(service):
    def produce(n):
        body = json_lines([link(f"https://fast{n}.example/", "https://flooded.example/")]).ljust(8 << 20)
        return service.request("POST", "/v1/events", body)

    before = resident_mib(service)
    with ThreadPoolExecutor(80) as pool, scorer_held_still(service):
        sent = [pool.submit(produce, n) for n in range(80)]
        eventually(lambda: sum(future.done() for future in sent) >= 80 - 16, 120)  # 128 MiB may wait.
        assert not service.ratings(["flooded.example"])[0]["known"]
        assert resident_mib(service) - before < 450  # Of 640 MiB offered.
    answers = [future.result() for future in sent]
    assert {(answer.status, answer.headers["Retry-After"]) for answer in answers} == {(200, None), (429, "1")}
    counted = [rating["known"] for rating in service.ratings([f"fast{n}.example" for n in range(80)])]
    assert counted == [answer.status == 200 for answer in answers]


def test_a_watcher_that_stops_reading_is_cut_off_and_holds_up_nobody(service):
    urls = [f"https://stalled.example/{n}/{'x' * 900}" for n in range(1000)]
    before, ratings = resident_mib(service), iter(range(10**6))

    def is_cut_off_after_a_change():
        rating = next(ratings) % 90 + 1
        service.send([baseline("stalled.example", rating)])
        assert reading.receive()["dr"] == rating
        return metric(service, "ripplerank_watchers") == 1

    with WebSocket(service, receive_buffer=4096) as stalled, WebSocket(service) as reading:
        stalled.send({"urls": urls})
        reading.send({"urls": ["stalled.example"]})
        reading.receive()
        eventually(is_cut_off_after_a_change, 60)
        assert resident_mib(service) - before < 50
        with pytest.raises(Closed):
            for _ in range(100_000):
                stalled.receive()


def test_a_crowd_of_checks_is_not_given_a_copy_of_the_links_each(service):
    service.send(
        link(f"https://crowd.example/{n}", f"https://crowd.example/{(n + 1) % 20_000}") for n in range(20_000)
    )
    with ThreadPoolExecutor(12) as pool:
        statuses = set(pool.map(lambda _: service.request("POST", "/v1/verify").status, range(12)))
    assert statuses == {200, 429}


def test_exports_that_their_clients_drop_give_their_places_back(service):
    for path in ["/v1/export", "/v1/backup"] * 20:
        with connect(service) as client:
            client.sendall(head("GET", path))
            client.recv(1)
    for path in ("/v1/export", "/v1/backup"):
        eventually(lambda path=path: service.request("GET", path).status == 200)
    eventually(lambda: not list(service.data.glob(".scratch*")))


def test_exports_that_nobody_reads_hold_little_shut_no_crawl_out_and_are_cut_off(tmp_path):
    home = "https://long.example/"
    with Service(tmp_path) as service, contextlib.ExitStack() as stack:
        for page in range(40):
            service.send([crawled(f"{home}{page}", *(f"{home}{page}/{n}/{'x' * 2000}" for n in range(500)))])
        processes = service.process.pid, service.scorer_pid
        before = sum(map(memory_mib, processes))
        idle = [stack.enter_context(connect(service, receive_buffer=4096)) for _ in range(16)]
        for client, path in zip(idle, ["/v1/export", "/v1/export/ratings"] * 8, strict=True):
            client.sendall(head("GET", path))
            client.recv(1)
        assert service.request("GET", "/v1/export").status == 429
        assert service.post("/v1/pages", {"urls": [f"{home}1"]})["status"] == "live"
        assert service.request("GET", "/v1/site-pages", site=home).status == 200
        assert service.request("GET", "/v1/export", site="other.example").status == 200
        assert sum(map(memory_mib, processes)) - before < 150  # Each export is 40 MB.

        eventually(
            lambda: metric(service, 'ripplerank_http_requests_total{route="/v1/export",status="408"}') == 8,
            90,
        )
        assert service.request("GET", "/v1/sites", format="csv").status == 200
        with pytest.raises(ConnectionResetError):
            while idle[0].recv(1 << 20):
                pass


def test_sorted_exports_hold_only_so_many_rows_beside_the_largest(tmp_path, monkeypatch):
    monkeypatch.setattr(query_runner, "_MAX_HELD_ROWS", 100)
    with Local(tmp_path) as local:
        local.send([link(f"https://s{n}.example/", f"https://to{int(n < 40)}.example/") for n in range(500)])
        answers = []
        runner = query_runner.QueryRunner(local.index, answers.append)
        for id, site in enumerate([0, 0, 1, 1, 1]):
            runner.handle(Ask(id, "backlinks", {"site": f"to{site}.example", "format": "csv"}))
    assert [getattr(answer, "status", 200) for answer in answers] == [200, 429, 200, 200, 429]
