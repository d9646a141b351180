"""`lookup` and `verify`, and how any command reaches a running service and prints its rows."""

import csv
import io
import json
import socket

import pytest

from ripplerank_scorer.graph.published import ShownPage
from tests.support.sample import READ_TOKEN, one_line_error
from tests.support.service import Service, run_cli


def test_a_table_shows_the_ratings_and_what_is_not_in_the_index(served):
    rating = served.rating("site1.example")
    title, known, unknown = served.cli("lookup", "site1.example", "nowhere.example/a").stdout.splitlines()
    assert title.split()[:2] == ["UR", "DR"]
    assert known.split()[:3] == [str(rating[field]) for field in ("ur", "dr", "backlinks")]
    assert unknown.endswith("nowhere.example/a  not in the index")


def test_a_long_list_from_a_windows_file_comes_back_in_order(served):
    urls = [f"site{n % 25}.example/{'abc'[n % 3]}" for n in range(2500)]
    done = served.cli("lookup", "-", "--json", input="\ufeff" + "\r\n".join(urls) + "\r\n\r\n")
    assert list(map(json.loads, done.stdout.splitlines())) == served.ratings(urls)


def test_a_bad_address_fails_the_command_after_the_good_ones_are_printed(served):
    done = served.cli("lookup", "--csv", "=HYPERLINK(1) x", "site1.example")
    bad, good = csv.DictReader(io.StringIO(done.stdout))
    assert "not a valid URL" in one_line_error(done)
    assert (bad["url"], good["known"], good["error"]) == ("'=HYPERLINK(1) x", "true", "")


def test_control_characters_do_not_reach_the_terminal(served):
    done = served.cli("lookup", "a.example/\x1b[2J\u202e", "\x1b]0;title\x07")
    assert not set("\x1b\x07\u202e") & set(done.stdout + done.stderr)


def test_verify_prints_the_largest_error(served):
    assert "Largest error: 0.0" in served.cli("verify").stdout
    assert json.loads(served.cli("verify", "--json").stdout)["ok"]


def test_verify_fails_when_a_served_rating_is_wrong(stored):
    with Service(stored.parent) as service, (stored / "view/shown_pages").open("r+b") as view:
        view.seek(ShownPage.dtype.fields["rating"][1])
        view.write((999).to_bytes(2, "little"))
        view.flush()
        assert "off by more than 0.1" in one_line_error(service.cli("verify"))


def test_variables_name_the_server_token_and_form_and_what_is_typed_wins(locked, served):
    variables = {
        "RIPPLERANK_SERVER": locked.url,
        "RIPPLERANK_TOKEN": READ_TOKEN + "\n",
        "RIPPLERANK_JSON": "1",
    }
    assert json.loads(run_cli("lookup", "site1.example", env=variables).stdout) == locked.rating(
        "site1.example"
    )
    typed = served.cli("lookup", "site1.example", "--csv", env={**variables, "RIPPLERANK_TOKEN": "wrong"})
    assert typed.stdout.startswith("url,domain")


@pytest.mark.parametrize(
    ("token", "words"), [("wrong", "needs a valid token"), ("two\nlines", "copy it again")]
)
def test_a_wrong_token_is_one_line_that_does_not_repeat_it(locked, token, words):
    message = one_line_error(run_cli("lookup", "a.example", "--server", locked.url, "--token", token))
    assert words in message and token[:3] not in message


def test_a_server_that_is_not_there_or_not_an_address_is_one_line():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = run_cli("lookup", "a.example", "--server", f"127.0.0.1:{closed.getsockname()[1]}")
    assert "is `ripplerank serve` running" in one_line_error(done)
    assert "not a server's address" in one_line_error(run_cli("lookup", "a.example", "--server", "http://:x"))


@pytest.mark.parametrize("options", [("--json", "--csv"), ("--server", "127.0.0.1:1")])
def test_options_that_exclude_each_other_are_a_usage_error(served, options):
    done = served.cli("lookup", "a.example", *options)
    assert done.returncode == 2 and "choose one of" in done.stderr


@pytest.mark.parametrize("command", [("--help",), ("lookup", "site1.example")], ids=["help", "lookup"])
def test_quick_commands_load_nothing_heavy(served, command):
    done = run_cli(*command, env={"PYTHONPROFILEIMPORTTIME": "1", "RIPPLERANK_DATA": str(served.data)})
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "click" in loaded
    assert not loaded & {"aiohttp", "kafka", "numba", "numpy", "pyarrow", "rich", "rocksdict"}
