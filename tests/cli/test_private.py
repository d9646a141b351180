"""Commands on a data folder that nothing serves."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

from ripplerank_cli.connection import connect
from ripplerank_server.folder import is_in_use, read_service_info
from tests.support.local import link
from tests.support.service import RIPPLERANK, Service, eventually, json_lines, run_cli


def test_a_command_starts_its_own_service_despite_a_stale_note_and_ends_it(stored, served):
    (stored / "serve.json").write_text(json.dumps({"url": served.url + "/stale", "token": "t", "pid": 1}))
    done = run_cli("lookup", "site1.example", "--json", "--data", stored)
    assert (json.loads(done.stdout), done.stderr) == (served.rating("site1.example"), "")
    assert not is_in_use(stored) and read_service_info(stored) is None


def test_several_commands_at_once_on_a_new_folder_all_count(tmp_path):
    def add(n):
        events = json_lines([link(f"https://s{n}.example/", "https://all.example/")])
        return run_cli("import", "-", "--data", tmp_path, input=events)

    with ThreadPoolExecutor(5) as pool:
        assert [(done.returncode, done.stderr) for done in pool.map(add, range(5))] == [(0, "")] * 5
    assert (
        json.loads(run_cli("lookup", "all.example", "--json", "--data", tmp_path).stdout)["ref_domains"] == 5
    )
    eventually(lambda: not is_in_use(tmp_path))


def test_a_private_service_is_closed_to_others_and_outlives_a_killed_starter_only_while_used(stored):
    with subprocess.Popen([*RIPPLERANK, "lookup", "-", "--data", stored], stdin=subprocess.PIPE) as starter:
        note = eventually(lambda: read_service_info(stored))
        with connect(stored) as api:
            starter.kill()
            starter.wait()
            stranger = Service(stored.parent)
            stranger.url, stranger.token = note.url, "guess"
            assert stranger.request("GET", "/v1/status").status == 401
            assert api.post("/v1/verify")["ok"]
    eventually(lambda: not is_in_use(stored))
    assert (stored / "view/stamp").exists()
