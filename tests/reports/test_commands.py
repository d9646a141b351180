"""The report commands, as tables, JSON Lines and CSV."""

import contextlib
import csv
import io
import json
import os
import pty
import subprocess

import pytest
from click.testing import CliRunner

from ripplerank_cli.main import main
from tests.reports.asking import rows_in
from tests.reports.webs import HOSTILE, SHOP
from tests.support.local import deleted
from tests.support.service import RIPPLERANK, json_lines

# A command's arguments, the same request's parameters, and a line of its table.
COMMANDS = {
    "top": (
        "shop.example --path /blog/ --min-depth 12",
        "site=shop.example&path=/blog/&min_depth=12",
        "blog/23",
    ),
    "sites": ("--crawled", "crawled=true", "70.0 70.0 0 2 news.example"),
    "backlinks": ("shop.example --site --all", "site=shop.example&kind=all", "2020-02-04 https://www.news"),
    "domains": ("unseen.example --site", "site=unseen.example", "base 1.000 + baseline's top-up 5,010.872"),
    "anchors": ("shop.example/blog/9 --external", "url=shop.example/blog/9", "200 200 1 1.000 cheap"),
    "changes": ("shop.example/deep --days 7", "url=shop.example/deep&days=7", "links won 1, lost 0"),
    "broken": (
        "shop.example --path /blog/",
        "site=shop.example&path=/blog/",
        "1 0 https://shop.example/blog/gone",
    ),
    "broken-links": ("shop.example --status gone", "site=shop.example&status=gone", "deep gone https://"),
    "redirects": ("shop.example", "site=shop.example", "example/three → https://shop.example/new"),
    "opportunities": ("shop.example/deep --path /blog/", "url=shop.example/deep&path=/blog/", "Gain New UR"),
}


@pytest.fixture
def run(api):
    def run(name, *args, status=0, **options):
        done = CliRunner().invoke(
            main, [name, "--data", str(api.data), *args], catch_exceptions=False, **options
        )
        assert done.exit_code == status, done.output
        return done

    return run


def words(done):
    return " ".join(done.output.split())


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_prints_the_rows_of_its_request_in_every_form(api, run, name):
    arguments, query, line = COMMANDS[name]
    assert line in words(run(name, *arguments.split()))
    for option, form in (("--json", "jsonl"), ("--csv", "csv")):
        body = api.request("GET", f"/v1/{name}?{query}&format={form}").body
        assert run(name, *arguments.split(), option).stdout_bytes == body


def test_a_table_says_where_depth_starts_shows_what_it_is_sorted_by_and_tells_of_more_rows(run):
    done = run("top", "shop.example", "--sort", "links", "--limit", "1")
    above, titles, row = done.stdout.splitlines()
    assert above.endswith(f"clicks from {SHOP}") and titles.split()[0] == "Links" and row.split()[0] == "7"
    assert done.stderr.startswith("1 of 40 rows")


def test_a_mistyped_address_is_said_to_be_unknown(run):
    assert run("backlinks", "shop.example/typo").output == "shop.example/typo is not in the index.\n"
    assert run("broken", "shops.example").output == "shops.example is not in the index.\n"
    assert "not in the index" in run("opportunities", "shop.example/typo").stdout.splitlines()[0]


def test_the_overview_is_sentences_one_object_or_one_flat_row(api, run):
    overview = api.get("/v1/overview", url="shop.example/old")
    assert f"Click depth 1. Redirects to {SHOP}new" in run("overview", "shop.example/old").output
    assert json.loads(run("overview", "shop.example/old", "--json").stdout) == overview
    (row,) = csv.DictReader(io.StringIO(run("overview", "shop.example/old", "--csv").output))
    assert (row["site_pages"], row["strength_base"], row["ur"]) == ("40", "1.0", str(overview["ur"]))


def test_compare_reads_a_pasted_list_and_notes_what_is_wrong_with_a_page(run):
    pasted = "shop.example\r\n\r\nshop.example/gone\nnowhere.example\nnot a url\n"
    _, *rows = run("compare", "-", input=pasted).stdout.splitlines()
    for row, end in zip(rows, ("shop.example", "deleted", "not in the index", "example.com/a"), strict=True):
        assert row.endswith(end)
    assert len(rows_in([run("compare", "-", "--json", input=pasted).stdout])) == 4


def test_gap_names_the_competitors_that_each_domain_links_to(run):
    assert "both.example rival.example, foe.example" in words(
        run("gap", SHOP, "rival.example", "foe.example")
    )


def test_what_if_tries_a_file_and_then_each_kind_of_option(api, run, tmp_path):
    (tmp_path / "events").write_bytes(json_lines([deleted(SHOP + "privacy")]))
    options = ["--add", SHOP, "shop.example/orphan", "--remove", SHOP, SHOP + "old", "--watch", SHOP + "new"]
    options += [
        "--redirect",
        SHOP + "gone",
        SHOP,
        "--delete",
        SHOP + "deep",
        "--events",
        str(tmp_path / "events"),
    ]
    rows = rows_in([run("what-if", *options, "--json").stdout])
    changes = {row["url"].removeprefix(SHOP): row["change"] for row in rows if row["group"] == "pages"}
    assert changes.keys() == {"", "orphan", "old", "new", "gone", "deep", "privacy"}
    assert changes["orphan"] > 0 > changes["old"]
    assert f"+{changes['orphan']} {SHOP}orphan" in words(run("what-if", *options))


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("what-if", 2, "say what to try"),
        ("what-if --events -", 1, "line 1 of --events"),
        ("backlinks a.example --all --internal", 2, "choose one of"),
        ("top a.example --sort title --csv", 1, "cannot be sorted by 'title'"),
        ("overview ftp://a.example", 1, "only http and https"),
    ],
)
def test_a_mistake_is_named(run, arguments, status, cause):
    assert cause in run(*arguments.split(), status=status, input="nonsense\n").stderr


@pytest.mark.parametrize("form", [(), ("--csv",), ("--json",)], ids=str)
def test_hostile_anchors_reach_a_terminal_as_text(api, form):
    ours, theirs = pty.openpty()
    command = [*RIPPLERANK, "backlinks", "--data", api.data, "victim.example", *form]
    with subprocess.Popen(command, stdout=theirs) as process, open(ours, "rb", buffering=0) as terminal:
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # How a terminal tells that its last user has gone.
            while part := terminal.read(1 << 16):
                shown += part
    text = shown.decode().replace("\x1b[1m", "", 1).replace("\x1b[0m", "", 1)
    assert process.returncode == 0 and not set("\x1b\x07\x9b\u202e") & set(text)
    assert text.count("spam.example") == len(HOSTILE) and "{0} %s [bold]" in text
