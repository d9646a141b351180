"""What follows from a report's declaration, and what no report may do."""

import random
import subprocess
import sys
from typing import Annotated

import msgspec
import pytest
from click.testing import CliRunner

from ripplerank_cli.reports.command import report_command
from ripplerank_scorer import reports
from ripplerank_scorer.errors import Refused
from ripplerank_scorer.reports.parts.declare import Listing, Report
from ripplerank_scorer.reports.parts.params import OfSite
from ripplerank_scorer.reports.parts.source import IndexReader
from ripplerank_scorer.reports.parts.subject import About, Subject
from ripplerank_scorer.reports.parts.table import RATING_FIELDS, Field, PageRows, Table
from ripplerank_scorer.runtime.query_runner import run_query
from tests.reports.test_tables import TABLES
from tests.reports.webs import SHOP, WEB, random_events
from tests.support.local import link, unlink


class Crowded(OfSite, kw_only=True):
    over: Annotated[int, msgspec.Meta(ge=0, le=500, description="Only pages with more links.")] = 100


FIELDS = RATING_FIELDS | {"links": Field(int, lambda rows: rows.pages.link_count, sort=True)}


@Report(Listing("links url", "No page has so many."), FIELDS, sort="links")
def crowded_pages(index: IndexReader, params: Crowded) -> Table[About]:
    """List the pages with the most links on them."""
    site = Subject(index, site=params.site)
    return Table(PageRows(index, site.pages[site.pages.link_count > params.over]), About(*site.about))


def test_one_declaration_gives_a_report_its_answer_its_schema_and_its_command(local):
    local.send(WEB)
    answer = crowded_pages.run(local.index, {"site": SHOP, "over": "4"})
    assert [(row["url"], row["links"]) for row in answer["rows"]] == [(SHOP, 7)]
    assert (answer["sort"], answer["known"]) == ("links", True)
    assert msgspec.to_builtins(msgspec.convert(answer, crowded_pages.answer_type)) == answer
    with pytest.raises(Refused, match="`over` must be a whole number from 0 to 500"):
        crowded_pages.run(local.index, {"site": SHOP, "over": 501})

    assert (crowded_pages.method, crowded_pages.path) == ("GET", "/v1/crowded-pages")
    help = " ".join(CliRunner().invoke(report_command(crowded_pages), ["--help"]).output.split())
    assert "crowded-pages [OPTIONS] SITE List the pages with the most links on them." in help
    assert "--over INTEGER RANGE Only pages with more links. [default: 100; 0<=x<=500]" in help


def test_the_command_line_reads_every_declaration_without_loading_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "ripplerank_cli", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(f"  {name.replace('_', '-')} " in done.stdout for name in reports.NAMES)
    assert "msgspec" in done.stderr and "numpy" not in done.stderr


def test_reading_leaves_every_byte_of_the_graph_as_it_was(local):
    local.send([*WEB, *random_events(random.Random(1), 300)])
    # This leaves removals in the sets of sources, which the write side compacts when it next goes through them.
    local.send([link(f"https://farm.example/{number}", SHOP + "deep") for number in range(9)])
    local.send([unlink("https://farm.example/3", SHOP + "deep"), unlink(SHOP + "blog/3", SHOP)])
    sources = local.graph.pages["sources"]
    assert (sources["length"] != sources["live"]).any()

    def every_byte():
        return local.graph.state.tobytes(), [column.all.tobytes() for column in local.graph.columns.values()]

    before = every_byte()
    for name, params in {**TABLES, "opportunities": {"url": "farm.example/7"}}.items():
        assert list(local.export(name.replace("-", "_"), **params))
    for site in (SHOP, "farm.example", "s1.example"):
        assert local.ask("overview", site=site)["known"]
        assert local.ask("anchors", site=site, kind="all")["total"]
        assert list(run_query(local.index, "export", {"site": site}))
    assert run_query(local.index, "verify", {}).work().ok
    assert every_byte() == before
