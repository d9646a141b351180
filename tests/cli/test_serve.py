import json
import os
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from ripplerank_server.folder import is_in_use
from tests.support.sample import SAMPLE, one_line_error
from tests.support.service import RIPPLERANK, Service, eventually, run_cli
from tests.support.sockets import Closed, WebSocket, connect, head


def is_gone(pid):
    return not Path(f"/proc/{pid}").exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_a_signal_stops_it_cleanly_with_clients_connected_and_leaves_no_process(stored, tmp_path, number):
    with Service(tmp_path) as service, WebSocket(service) as watcher, connect(service) as idle:
        idle.sendall(head("GET", "/healthz"))
        scorer = service.scorer_pid
        eventually(lambda: "Ctrl-C" in service.log.read_text())
        os.kill(scorer, signal.SIGTERM)  # A service manager signals every process.
        assert service.stop(number) == 0
        with pytest.raises(Closed) as closed:
            watcher.receive()
    assert closed.value.code == 1001
    assert is_gone(scorer) and not is_in_use(stored) and not (stored / "serve.json").exists()
    assert (stored / "view/stamp").exists()
    log = service.log.read_text()
    assert f"serving at {service.url}" in log and "Next:" in log and log.endswith("Stopped.\n")


@pytest.mark.parametrize("compiling", [False, True], ids=["at once", "while compiling"])
def test_ctrl_c_during_the_first_start_is_a_clean_stop_too(tmp_path, monkeypatch, compiling):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with Service(tmp_path, wait=None) as service:
        eventually(Path(f"/proc/{service.process.pid}/task/{service.process.pid}/children").read_text)
        scorer = service.scorer_pid
        eventually(lambda: not compiling or "Compiling" in service.log.read_text(), 120)
        assert service.stop(signal.SIGINT) == 0
    assert "Traceback" not in service.log.read_text() and is_gone(scorer) and not is_in_use(service.data)
    assert not any(marker.read_text() for marker in tmp_path.glob("cache/*/complete-*"))


def test_a_port_in_use_is_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port} is in use" in one_line_error(
            run_cli("serve", "--data", tmp_path, "--port", port)
        )


def test_a_data_folder_in_use_is_one_line_and_its_service_goes_on(served):
    assert f"in use by process {served.process.pid}" in one_line_error(served.cli("serve", "--port", 0))
    assert served.cli("lookup", "site1.example").returncode == 0


def test_a_data_folder_that_cannot_be_made_is_one_line_and_json_if_the_log_is(tmp_path):
    (tmp_path / "file").touch()
    command = ("serve", "--data", tmp_path / "file/data", "--port", 0)
    assert "choose another with --data" in one_line_error(run_cli(*command))
    done = run_cli(*command, "--log-json")
    assert (done.returncode, json.loads(done.stderr)["level"]) == (1, "error")


def test_other_assumed_links_than_the_stores_are_refused(stored):
    assert "--assumed-links 10" in one_line_error(
        run_cli("serve", "--data", stored, "--port", 0, "--assumed-links", 1)
    )


def test_variables_set_its_options(tmp_path, monkeypatch):
    for name, value in {"ASSUMED_LINKS": "2", "READ_TOKEN": "from-variable", "LOG_JSON": "true"}.items():
        monkeypatch.setenv(f"RIPPLERANK_{name}", value)
    with Service(tmp_path) as service:
        service.send(SAMPLE)
        service.assert_exact(SAMPLE, assumed_links=2)
        for token, status in (("from-variable", 200), ("other", 401)):
            assert (
                service.request("GET", "/v1/status", headers={"Authorization": f"Bearer {token}"}).status
                == status
            )
    assert json.loads(service.log.read_text().splitlines()[-1])["message"] == "Stopped."


def test_the_demo_has_real_links_and_moving_ratings_and_leaves_nothing_behind(tmp_path):
    environment = {**os.environ, "TMPDIR": str(tmp_path), "RIPPLERANK_DATA": str(tmp_path / "own")}
    with subprocess.Popen(
        [*RIPPLERANK, "serve", "--demo", "--port", "0"], stdout=-1, text=True, env=environment
    ) as demo:
        try:
            client = Service(tmp_path)
            client.url, client.token = demo.stdout.readline().split()[-1], ""
            real = client.rating("docs.python.org/3/library/os.html")
            assert real["ur"] > 0 and real["internal_links"] > 50
            first = client.rating("coffee-shop.example")
            eventually(lambda: client.rating("coffee-shop.example") != first)
            assert client.rating(real["url"]) == real
            assert client.post("/v1/verify")["ok"]
        finally:
            demo.send_signal(signal.SIGHUP)  # As when its terminal is closed.
    assert demo.returncode == 0 and not list(tmp_path.iterdir())
